// What the matrix-product kernels share: their parameters, the loader that turns a
// convolution into a product, and the fused epilogue.
//
//   output = residual + gain * activate(gather(input) * weights + bias)
//
// gathers       the input is a convolution's: depth runs over taps, then channels
// leaks         it goes through a leaky ReLU first
// interleaves   the output is a transposed convolution's: each row holds `phases` output rows
// in_parts      each "group" takes a part of the depth, and writes its own rows for sum_parts.wgsl
// activation    see lib/activation.wgsl; "swiglu" and "wavenet" gate adjacent columns
// has_bias, has_residual, has_cursor

struct Params {
    rows: u32,
    depth_quads: u32,
    group_quads: u32,  // output quads in each group; an ordinary product has one group
    panel_size: u32,
    {{ views("input") }}
    input_quads: u32,  // input quads in each group
    {{ views("output") }}
    gain: f32,
#if has_residual
    {{ views("residual") }}
#endif
#if gathers
    input_rows: u32,
    taps: u32,
    step: u32,
    dilation: u32,
    padding: u32,
#endif
#if leaks
    leak: f32,
#endif
#if in_parts
    part_quads: u32,
#endif
#if norm is defined and norm == "rms"
    epsilon: f32,
#endif
#if interleaves
    phases: u32,
    crop: u32,
    output_rows: u32,
#endif
}

#set gated = activation in ("swiglu", "wavenet")
@bind var<uniform> params: Params;
@bind var<storage, read> input: array<vec4f>;
@bind var<storage, read_write> output: array<{{ "vec2f" if gated else "vec4f" }}>;
#if has_bias
@bind var<storage, read> bias: array<vec4f>;
#endif
#if has_residual
@bind var<storage, read> residual: array<vec4f>;
#endif
#if has_cursor
@bind var<storage, read> cursor: array<u32>;
#endif
#include "lib/weights.wgsl"
#include "lib/activation.wgsl"

// Where one depth quad lies, relative to an output row. It is the same for every row.
struct Tap {
    row_offset: u32,
    start: u32,
    exists: bool,
}

fn locate(depth_quad: u32, group: u32) -> Tap {
#if gathers
    let tap = depth_quad / params.input_quads;
    let quad = depth_quad + (group - tap) * params.input_quads;
    return Tap(tap * params.dilation - params.padding, params.input_start + quad, tap < params.taps);
#else
    let quad = min(depth_quad, params.input_quads - 1u);
    return Tap(0u, params.input_start + quad, depth_quad < params.input_quads);
#endif
}

// Reads past an edge are clamped and then discarded, so the inner loops hold no branch.
fn gather(row: u32, tap: Tap) -> vec4f {
#if gathers
    let source = row * params.step + tap.row_offset;  // wraps to a huge number left of row 0
    let x = input[tap.start + min(source, params.input_rows - 1u) * params.input_stride];
    return select(vec4f(), {{ "max(x, x * params.leak)" if leaks else "x" }}, tap.exists & (source < params.input_rows));
#else
    return select(vec4f(), input[tap.start + min(row, params.rows - 1u) * params.input_stride], tap.exists);
#endif
}

fn matrix_quad(group: u32, group_quad: u32) -> u32 {
    return {{ "group_quad" if in_parts else "group * params.group_quads + group_quad" }};
}

fn finish(row: u32, group: u32, group_quad: u32, sum: vec4f) {
    if (row >= params.rows || group_quad >= params.group_quads) {
        return;
    }
    var quad = matrix_quad(group, group_quad);
    var value = rescale(sum, quad);
    var output_row = {{ "group * params.rows + row" if in_parts else "row" }};
#if has_cursor
    output_row += cursor[0];
#endif
#if interleaves
    let phase_quads = params.group_quads / params.phases;
    output_row = row * params.phases + quad / phase_quads - params.crop;
    quad %= phase_quads;
    if (output_row >= params.output_rows) {
        return;
    }
#endif
#if has_bias
    value += bias[quad];
#endif
    let row_start = params.output_start + output_row * params.output_stride;
#if activation == "swiglu"
    output[2u * row_start + quad] = value.xz * sigmoid(value).xz * value.yw;
#elif activation == "wavenet"
    output[2u * row_start + quad] = safe_tanh(value).xz * sigmoid(value).yw;
#else
    value = params.gain * activate(value, quad);
  #if has_residual
    value += residual[params.residual_start + output_row * params.residual_stride + quad];
  #endif
    output[row_start + quad] = value;
#endif
}
