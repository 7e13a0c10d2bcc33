// What the matrix-product kernels share: their parameters, the loader that turns a
// convolution into a product, and the fused epilogue.
//
//   output = residual + gain * activate(gather(input) * weights + bias)
//
// gathers       the input is a convolution's: depth runs over taps, then channels
// in_images     its rows are the pixels of images, line by line, and its taps a rectangle
// leaks         it goes through a leaky ReLU first
// interleaves   the output is a transposed convolution's: each row holds `phases` output rows
// in_parts      each "group" takes a part of the depth, and writes its own rows for sum_parts.wgsl
// activation    see lib/activation.wgsl; "swiglu" and "wavenet" gate adjacent columns
// picks         each group is `group_columns` columns, and is computed only for the rows that `picked` lists for it
// has_cursors   each row is written to the output row that its cursor names
// f16_input, f16_output    how those are stored
// has_bias, has_residual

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
#if in_images
    height: u32,
    width: u32,
    output_width: u32,
    taps_across: u32,
    padding_above: u32,
#endif
#if leaks
    leak: f32,
#endif
#if in_parts
    part_quads: u32,
#endif
#if picks
    picked_stride: u32,
    group_columns: u32,
    last_quad: u32,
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
@bind var<storage, read> input: array<{{ "vec2u" if f16_input else "vec4f" }}>;
@bind var<storage, read_write> output: array<{{ (("vec4f", "vec2f"), ("vec2u", "u32"))[f16_output][gated] }}>;
#if has_bias
@bind var<storage, read> bias: array<vec4f>;
#endif
#if has_residual
@bind var<storage, read> residual: array<vec4f>;
#endif
#if has_cursors
@bind var<storage, read> cursors: array<vec4u>;
#endif
#if picks
@bind var<storage, read> picked: array<u32>;  // for each group: how many rows, and then which
#endif
#if f16_input or f16_output
#include "lib/halves.wgsl"
#endif
#include "lib/segments.wgsl"
#include "lib/weights.wgsl"
#include "lib/activation.wgsl"

// Where one depth quad lies, relative to an output row. It is the same for every row.
struct Tap {
    row_offset: u32,
    start: u32,
    exists: bool,
#if in_images
    line_offset: u32,
#endif
}

fn locate(depth_quad: u32, group: u32) -> Tap {
#if gathers
    let tap = depth_quad / params.input_quads;
    let quad = depth_quad + (group - tap) * params.input_quads;
  #if in_images
    let across = tap % params.taps_across * params.dilation - params.padding;
    return Tap(across, params.input_start + quad, tap < params.taps, tap / params.taps_across - params.padding_above);
  #else
    return Tap(tap * params.dilation - params.padding, params.input_start + quad, tap < params.taps);
  #endif
#else
    let quad = min(depth_quad, params.input_quads - 1u);
    return Tap({{ "4u * group * params.picked_stride + 1u" if picks else "0u" }}, params.input_start + quad, depth_quad < params.input_quads);
#endif
}

fn input_quad(index: u32) -> vec4f {
    return {{ "unpack_quad(input[index])" if f16_input else "input[index]" }};
}

// Reads past an edge are clamped and then discarded, so the inner loops hold no branch.
fn gather(row: u32, tap: Tap) -> vec4f {
#if in_images
    let line = row / params.output_width;
    let across = row % params.output_width * params.step + tap.row_offset;
    let is_inside = (across < params.width) & (line % params.height + tap.line_offset < params.height);
    let source = min((line + tap.line_offset) * params.width + across, params.input_rows - 1u);
    return select(vec4f(), input_quad(tap.start + source * params.input_stride), tap.exists & is_inside);
#elif gathers
    let source = row * params.step + tap.row_offset;  // wraps to a huge number left of row 0
    let x = input_quad(tap.start + min(source, params.input_rows - 1u) * params.input_stride);
    return select(vec4f(), {{ "max(x, x * params.leak)" if leaks else "x" }}, tap.exists & (source < params.input_rows));
#else
    let source = min({{ "picked[tap.row_offset + row]" if picks else "row" }}, params.rows - 1u);
    return select(vec4f(), input_quad(tap.start + source * params.input_stride), tap.exists);
#endif
}

fn row_count(group: u32) -> u32 {
    return {{ "picked[4u * group * params.picked_stride]" if picks else "params.rows" }};
}

fn matrix_quad(group: u32, group_quad: u32) -> u32 {
#if picks
    return min(group * params.group_columns / 4u + group_quad, params.last_quad);  // neighbours may share a quad
#else
    return {{ "group_quad" if in_parts else "group * params.group_quads + group_quad" }};
#endif
}

fn finish(row: u32, group: u32, group_quad: u32, sum: vec4f) {
    if (row >= row_count(group) || group_quad >= params.group_quads) {
        return;
    }
    var quad = matrix_quad(group, group_quad);
    var value = rescale(sum, quad);
    var output_row = {{ "group * params.rows + row" if in_parts else "row" }};
#if has_cursors
    output_row = cursors[row].x;
#elif picks
    output_row = picked[4u * group * params.picked_stride + 1u + row];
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
#if gated
    var pair = {{ "value.xz * sigmoid(value).xz * value.yw" if activation == "swiglu" else "safe_tanh(value).xz * sigmoid(value).yw" }};
    pair = select(pair, vec2f(), is_gap(output_row));
    output[2u * row_start + quad] = {{ "pack_pair(pair)" if f16_output else "pair" }};
#else
    value = params.gain * activate(value, quad);
  #if has_residual
    value += residual[params.residual_start + output_row * params.residual_stride + quad];
  #endif
    value = select(value, vec4f(), is_gap(output_row));
    output[row_start + quad] = {{ "pack_quad(value)" if f16_output else "value" }};
#endif
}
