// One Euler step of a flow under classifier-free guidance, one thread per quad.
//
// As in CFG-Zero*, the unconditional velocity is first scaled to be the conditional one's projection on it.
// A patch is a few hundred values, so each thread repeats both dot products, and none waits for another.

struct Params {
    rows: u32,
    quads: u32,
    {{ views("output", "input", "conditional", "unconditional") }}
    guidance: f32,
    size: f32,
}

@bind var<storage, read> input: array<vec4f>;
@bind var<storage, read> conditional: array<vec4f>;
@bind var<storage, read> unconditional: array<vec4f>;

fn velocities(row: u32, quad: u32) -> mat2x4f {
    return mat2x4f(
        conditional[params.conditional_start + row * params.conditional_stride + quad],
        unconditional[params.unconditional_start + row * params.unconditional_stride + quad],
    );
}

fn compute(row: u32, quad: u32) -> vec4f {
    var dots = vec2f();
    for (var index = 0u; index < params.rows * params.quads; index++) {
        let pair = velocities(index / params.quads, index % params.quads);
        dots += pair[1] * pair;
    }
    let own = velocities(row, quad);
    let base = own[1] * (dots.x / (dots.y + 1e-8));
    let velocity = base + params.guidance * (own[0] - base);
    return input[params.input_start + row * params.input_stride + quad] - params.size * velocity;
}

#include "lib/each_quad.wgsl"
