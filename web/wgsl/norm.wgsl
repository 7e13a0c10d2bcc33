// output = activate(normalise(input) * weight + bias)
//
// centred      subtract the mean and add a bias (LayerNorm), or do neither (RMSNorm)
// in_parts     the input is a split product's, as in sum_parts.wgsl, and is also written to `sums`
//
// A workgroup takes one line, which is a row. The variance has a pass of its own, because the
// one-pass formula cancels when the mean is large.

#from "lib/reduce.wgsl" import reducer

struct Params {
    {{ views("input", "output") }}
    lines: u32,
    length: u32,  // vec4s in a line
    epsilon: f32,
    {{ views("weight") }}
#if centred
    {{ views("bias") }}
#endif
#if in_parts
    part_count: u32,
    {{ views("residual") }}
#endif
}

@bind var<uniform> params: Params;
@bind var<storage, read> input: array<vec4f>;
@bind var<storage, read> weight: array<vec4f>;
#if centred
@bind var<storage, read> bias: array<vec4f>;
#endif
@bind var<storage, read_write> output: array<vec4f>;
#if in_parts
@bind var<storage, read> residual: array<vec4f>;
@bind var<storage, read_write> sums: array<vec4f>;
#endif
#include "lib/activation.wgsl"
#include "lib/segments.wgsl"
{{ reducer("total", "vec4f", "a + b", threads) }}

fn element(line: u32, i: u32) -> vec4f {
#if in_parts
    return sums[line * params.length + i];
#else
    return input[params.input_start + line * params.input_stride + i];
#endif
}

fn average(part: vec4f, thread: u32) -> vec4f {
    return vec4f(dot(total(part, thread) / f32(params.length), vec4f(0.25)));
}

@compute @workgroup_size({{ threads }})
fn main(
    @builtin(workgroup_id) place: vec3u,
    @builtin(num_workgroups) places: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let line = place.y + place.z * places.y;
    if (line >= params.lines) {
        return;
    }

#if in_parts
    // A thread reads back only the sums that it wrote, so this needs no barrier.
    for (var i = thread; i < params.length; i += {{ threads }}u) {
        var sum = vec4f();
        for (var part = 0u; part < params.part_count; part++) {
            sum += input[(part * params.lines + line) * params.length + i];
        }
        sums[line * params.length + i] = sum + residual[params.residual_start + line * params.residual_stride + i];
    }
#endif

    var mean = vec4f();
#if centred
    for (var i = thread; i < params.length; i += {{ threads }}u) {
        mean += element(line, i);
    }
    mean = average(mean, thread);
#endif

    var squares = vec4f();
    for (var i = thread; i < params.length; i += {{ threads }}u) {
        let x = element(line, i) - mean;
        squares = fma(x, x, squares);
    }
    let scale = 1.0 / sqrt(average(squares, thread) + params.epsilon);

    let segment = select(segment_of(line), 0u, is_gap(line));
    for (var i = thread; i < params.length; i += {{ threads }}u) {
        var x = (element(line, i) - mean) * scale * weight[params.weight_start + segment * params.weight_stride + i];
#if centred
        x += bias[params.bias_start + segment * params.bias_stride + i];
#endif
        output[params.output_start + line * params.output_stride + i] = select(activate(x, i), vec4f(), is_gap(line));
    }
}
