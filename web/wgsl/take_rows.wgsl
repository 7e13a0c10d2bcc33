// output[row] = input[sources[row]], one thread per quad. This is how symbols are stretched to frames.

struct Params {
    rows: u32,
    quads: u32,
    {{ views("output", "input") }}
}

@bind var<storage, read> input: array<vec4f>;
@bind var<storage, read> sources: array<vec4u>;

fn compute(row: u32, quad: u32) -> vec4f {
    return input[params.input_start + sources[row].x * params.input_stride + quad];
}

#include "lib/each_quad.wgsl"
