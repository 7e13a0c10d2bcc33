// The sum of the embeddings that a row of ids names, one thread per quad.
//
// An embedding is a column of a packed matrix, so a tied output layer shares its buffer.
// has_cursors     read the ids of the row that this row's cursor names, for a decoder's step
// has_positions   add a row of a table of position embeddings

struct Params {
    rows: u32,
    quads: u32,
    {{ views("output", "ids") }}
    first_id: u32,
    id_count: u32,
    vocabulary: u32,  // the n-th id of a row counts from n * vocabulary
    panel_size: u32,
    gain: f32,
    position_count: u32,
}

@bind var<storage, read> ids: array<u32>;
#if has_cursors
@bind var<storage, read> cursors: array<vec4u>;
#elif has_positions
@bind var<storage, read> spans: array<vec4u>;  // each segment's first row
#endif
#if has_positions
@bind var<storage, read> positions: array<vec4f>;
#endif
#include "lib/weights.wgsl"

fn compute(row: u32, quad: u32) -> vec4f {
    let source = {{ "cursors[row].x" if has_cursors else "row" }};
    let first = 4u * (params.ids_start + source * params.ids_stride) + params.first_id;
    var sum = vec4f();
    for (var n = 0u; n < params.id_count; n++) {
        let id = ids[first + n] + n * params.vocabulary;
        let at = column_start(id / 4u) + 16u * quad;
#for k in range(4)
        sum[{{ k }}] += rescale(weight_quad(at + {{ 4 * k }}u), id / 4u)[id % 4u];
#endfor
    }
    sum *= params.gain;
#if has_positions
    let position = {{ "source % params.position_count" if has_cursors else "row - spans[segment_of(row)].x" }};
    sum += positions[position * params.quads + quad];
#endif
    return sum;
}

#include "lib/each_quad.wgsl"
