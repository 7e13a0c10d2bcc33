// The index of each row's largest value among its first `count`. One workgroup per row.

#from "lib/reduce.wgsl" import arg_reducer

struct Params {
    {{ views("input") }}
    count: u32,
}

@bind var<uniform> params: Params;
@bind var<storage, read> input: array<vec4f>;
@bind var<storage, read_write> output: array<vec4i>;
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
        output[place.x] = choice;
    }
}
