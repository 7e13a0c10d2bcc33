// The index of each row's largest value among its first `count`. One workgroup per row.
//
// has_cursor    for a decoder's step: the index goes to the row after cursor[0], unless the host
//               has put a token there, and the cursor moves on. Steps can thus be queued in bulk.

#from "lib/reduce.wgsl" import arg_reducer

struct Params {
    input_start: u32,
    input_stride: u32,
    count: u32,
}

@bind var<uniform> params: Params;
@bind var<storage, read> input: array<vec4f>;
@bind var<storage, read_write> output: array<vec4i>;
#if has_cursor
@bind var<storage, read_write> cursor: array<u32>;
#endif
{{ arg_reducer(threads) }}

@compute @workgroup_size({{ threads }})
fn main(@builtin(workgroup_id) place: vec3u, @builtin(local_invocation_index) thread: u32) {
    var leader = vec2f(-3e38, 0.0);
    for (var quad = thread; 4u * quad < params.count; quad += {{ threads }}u) {
        let x = input[params.input_start + place.x * params.input_stride + quad];
#for k in range(4)
        if (4u * quad + {{ k }}u < params.count && x[{{ k }}] > leader.x) {
            leader = vec2f(x[{{ k }}], f32(4u * quad + {{ k }}u));
        }
#endfor
    }
    let choice = vec4i(i32(best(leader, thread).y), 0, 0, 0);
    if (thread == 0u) {
#if has_cursor
        cursor[0] += 1u;
        if (output[cursor[0]].x < 0) {
            output[cursor[0]] = choice;
        }
#else
        output[place.x] = choice;
#endif
    }
}
