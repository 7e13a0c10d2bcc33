// WGSL promises sin only to 2^-11, and only within ±pi. These reduce to half a period and sum the series.

// The sine of x, but for its sign.
fn folded_sine(x: vec4f, half_turns: vec4f) -> vec4f {
    let r = fma(half_turns, vec4f(-9.676535897e-4), fma(half_turns, vec4f(-3.140625), x));
    let s = r * r;
    let tail = -1.984126984e-4 + s * (2.755731922e-6 - s * 2.505210839e-8);
    return r * (1.0 + s * (-0.1666666667 + s * (8.333333333e-3 + s * tail)));
}

fn sine_squared(x: vec4f) -> vec4f {
    let folded = folded_sine(x, round(x * 0.3183098862));
    return folded * folded;
}

fn sine(x: vec4f) -> vec4f {
    let half_turns = round(x * 0.3183098862);
    return folded_sine(x, half_turns) * (1.0 - 4.0 * fract(0.5 * half_turns));
}
