// Finishes a product whose depth was split between workgroups, one thread per quad:
// output = residual + gain * (the sum of the parts + bias)

struct Params {
    rows: u32,
    quads: u32,
    {{ views("output") }}
    part_count: u32,
    gain: f32,
#if has_residual
    {{ views("residual") }}
#endif
}

@bind var<storage, read> parts: array<vec4f>;  // [part][row][quad]
#if has_bias
@bind var<storage, read> bias: array<vec4f>;
#endif
#if has_residual
@bind var<storage, read> residual: array<vec4f>;
#endif

fn compute(row: u32, quad: u32) -> vec4f {
    var sum = {{ "bias[quad]" if has_bias else "vec4f()" }};
    for (var part = 0u; part < params.part_count; part++) {
        sum += parts[(part * params.rows + row) * params.quads + quad];
    }
    return params.gain * sum{{ " + residual[params.residual_start + row * params.residual_stride + quad]" if has_residual }};
}

#include "lib/each_quad.wgsl"
