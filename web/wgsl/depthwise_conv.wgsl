// A convolution of each channel by itself, one thread per quad.
// Channels do not mix, so there is no matrix product to tile.
//
// upsampling    this many rows, less one, of zeros follow each row of the input, as in a transposed convolution
// activation    see lib/activation.wgsl

struct Params {
    rows: u32,
    quads: u32,
    {{ views("output", "input") }}
    taps: u32,
    own_tap: u32,  // the one that reads the output's row: the middle one, or if causal the last
    dilation: u32,
}

@bind var<storage, read> input: array<vec4f>;
@bind var<storage, read> weight: array<vec4f>;  // [tap][channel]
@bind var<storage, read> bias: array<vec4f>;
#include "lib/activation.wgsl"

fn compute(row: u32, quad: u32) -> vec4f {
    var sum = bias[quad];
    for (var tap = 0u; tap < params.taps; tap++) {
        let source = row + (tap - params.own_tap) * params.dilation;  // wraps left of row 0
        if (source < params.rows && source % {{ upsampling }}u == 0u) {
            let x = input[params.input_start + source / {{ upsampling }}u * params.input_stride + quad];
            sum += weight[tap * params.quads + quad] * x;
        }
    }
    return activate(sum, quad);
}

#include "lib/each_quad.wgsl"
