// Turns a spectrum between its two forms, one thread per quad. The two halves of a row hold the two parts of each bin.
//
// to_polar    [real | imaginary] to [magnitude | angle]. Otherwise it is iSTFTNet's head, which takes [a | b] to the
//             [real | imaginary] of a magnitude exp(a) and an angle sin(b).

struct Params {
    rows: u32,
    quads: u32,
    {{ views("output", "input") }}
}

@bind var<storage, read> input: array<vec4f>;
#include "lib/sine.wgsl"

const PI = 3.141592654;

// A real bin below zero has the angle +pi, whatever the sign of its zero: networks are trained on that.
fn angle(x: vec4f, y: vec4f) -> vec4f {
    let shallow = atan(min(abs(x), abs(y)) / max(max(abs(x), abs(y)), vec4f(1e-30)));
    let acute = select(shallow, 0.5 * PI - shallow, abs(y) > abs(x));
    let upper = select(acute, PI - acute, x < vec4f());
    return select(upper, -upper, y < vec4f());
}

fn compute(row: u32, quad: u32) -> vec4f {
    let half = params.quads / 2u;
    let at = params.input_start + row * params.input_stride + quad % half;
    let a = input[at];
    let b = input[at + half];
#if to_polar
    return select(angle(a, b), sqrt(a * a + b * b), quad < half);
#else
    return exp(min(a, vec4f(80.0))) * sine(sine(b) + select(0.0, 0.5 * PI, quad < half));
#endif
}

#include "lib/each_quad.wgsl"
