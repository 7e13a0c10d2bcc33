// One step of unmasking, in place: in each segment, its count of masked cells with the highest priority take their token.
//
// It runs in two passes, because threads cannot rank cells while others unmask them.
// ranks    false: write each cell's priority, which is its confidence plus its bias, or LOWEST if it is not masked
//          true: count the cells that come before this one. Ties go to the lower codebook, then the lower frame.
//
// A thread takes one cell. The grid is (cells, segment).

struct Params {
    codebooks: u32,
    codes_stride: u32,
    scores_stride: u32,
    mask_id: u32,
}

@bind var<uniform> params: Params;
@bind var<storage, read_write> codes: array<u32>;
@bind var<storage, read> spans: array<vec4u>;  // each segment's first frame, and its length
@bind var<storage, read> scores: array<vec2f>;  // token, confidence
#if ranks
@bind var<storage, read> priorities: array<f32>;  // [segment][codebook][frame]
@bind var<storage, read> counts: array<vec4u>;
#else
@bind var<storage, read_write> priorities: array<f32>;
@bind var<storage, read> bias: array<f32>;
#endif

const LOWEST = -3e38;

@compute @workgroup_size({{ threads }})
fn main(@builtin(global_invocation_id) place: vec3u) {
    let cell = place.x;
    let span = spans[place.y];
    let first_cell = span.x * params.codebooks;
    let cells = span.y * params.codebooks;
    if (cell >= cells) {
        return;
    }
    let frame = span.x + cell % span.y;
    let codebook = cell / span.y;
    let at = 4u * frame * params.codes_stride + codebook;
    let score = scores[2u * frame * params.scores_stride + codebook];
    let is_masked = codes[at] == params.mask_id;
#if ranks
    if (!is_masked) {
        return;
    }
    let own = priorities[first_cell + cell];
    var rank = 0u;
    for (var other = 0u; other < cells; other++) {
        let priority = priorities[first_cell + other];
        rank += u32((priority > own) | ((priority == own) & (other < cell)));
    }
    if (rank < counts[place.y].x) {
        codes[at] = u32(score.x);
    }
#else
    priorities[first_cell + cell] = select(LOWEST, score.y + bias[at], is_masked);
#endif
}
