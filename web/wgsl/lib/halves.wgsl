// Activations that are stored as f16, which needs no optional feature.

// A value beyond the range of f16 would be packed as an indeterminate one.
fn pack_pair(x: vec2f) -> u32 {
    return pack2x16float(clamp(x, vec2f(-65504.0), vec2f(65504.0)));
}

fn pack_quad(x: vec4f) -> vec2u {
    return vec2u(pack_pair(x.xy), pack_pair(x.zw));
}

fn unpack_quad(words: vec2u) -> vec4f {
    return vec4f(unpack2x16float(words.x), unpack2x16float(words.y));
}
