// output = activate((input - mean) / sqrt(variance + epsilon) * weight + bias), one thread per quad.
// All but the input have one value for each channel of each segment.
//
// activation    see lib/activation.wgsl

struct Params {
    rows: u32,
    quads: u32,
    {{ views("output", "input", "weight", "bias") }}
    epsilon: f32,
}

@bind var<storage, read> input: array<vec4f>;
@bind var<storage, read> mean: array<vec4f>;
@bind var<storage, read> variance: array<vec4f>;
@bind var<storage, read> weight: array<vec4f>;
@bind var<storage, read> bias: array<vec4f>;
#include "lib/activation.wgsl"

fn compute(row: u32, quad: u32) -> vec4f {
    let segment = segment_of(row);
    let own = segment * params.quads + quad;
    let x = input[params.input_start + row * params.input_stride + quad] - mean[own];
    let scale = weight[params.weight_start + segment * params.weight_stride + quad] / sqrt(variance[own] + params.epsilon);
    return activate(fma(x, scale, bias[params.bias_start + segment * params.bias_stride + quad]), quad);
}

#include "lib/each_quad.wgsl"
