// output[row] = input[row] * scales[row / run], one thread per quad.

struct Params {
    rows: u32,
    quads: u32,
    {{ views("output", "input", "scales") }}
    run: u32,
}

@bind var<storage, read> input: array<vec4f>;
@bind var<storage, read> scales: array<vec4f>;

fn compute(row: u32, quad: u32) -> vec4f {
    let scale = scales[params.scales_start + row / params.run * params.scales_stride + quad];
    return scale * input[params.input_start + row * params.input_stride + quad];
}

#include "lib/each_quad.wgsl"
