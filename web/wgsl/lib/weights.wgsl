// Reads a packed matrix (gpu/runtime/packing.py) in the `precision` f32, f16 or int8.
//
// A quad is 4 adjacent output columns at one depth. A panel is 4 quads wide and stored depth by
// depth, so the quad at depth k is weight_quad(column_start(quad) + 4 * k).

#if reads_16_bytes is defined
@bind var<storage, read> weights: array<vec4u>;

// The n-th quad of one read.
fn unpack(words: vec4u, n: u32) -> vec4f {
  #if precision == "f32"
    return bitcast<vec4f>(words);
  #elif precision == "f16"
    return vec4f(unpack2x16float(words[2u * n]), unpack2x16float(words[2u * n + 1u]));
  #else
    return unpack4x8snorm(words[n]);
  #endif
}
#else
  #if precision == "f32"
@bind var<storage, read> weights: array<vec4f>;
  #elif precision == "f16"
@bind var<storage, read> weights: array<vec2u>;
  #else
@bind var<storage, read> weights: array<u32>;
  #endif

fn column_start(quad: u32) -> u32 {
    return (quad / 4u) * params.panel_size + quad % 4u;
}

fn weight_quad(index: u32) -> vec4f {
    let packed = weights[index];
  #if precision == "f32"
    return packed;
  #elif precision == "f16"
    return vec4f(unpack2x16float(packed.x), unpack2x16float(packed.y));
  #else
    return unpack4x8snorm(packed);
  #endif
}
#endif

// An int8 panel ends with its 16 column scales, which are applied once, to the finished sum.
fn rescale(sum: vec4f, quad: u32) -> vec4f {
#if precision == "int8"
    let at = (quad / 4u + 1u) * params.panel_size - 16u + 4u * (quad % 4u);
  #if reads_16_bytes is defined
    return sum * bitcast<vec4f>(weights[at / 4u]);
  #else
    return sum * bitcast<vec4f>(vec4u(weights[at], weights[at + 1u], weights[at + 2u], weights[at + 3u]));
  #endif
#else
    return sum;
#endif
}
