// Draws one code for each codebook, with a temperature, top-k and top-p, into the row after the cursor's.
// One workgroup per codebook.
//
// vocabulary    the ids in a codebook
//
// Under the delay pattern, codebook c has nothing to say in the first c rows, and gets `filler`.
// Both filters keep an id if the ids better than it add up to no more than some goal. So neither
// needs a sort: each is a bisection on an id's gap below the best logit.

#from "lib/reduce.wgsl" import arg_reducer, reducer

struct Params {
    {{ views("rows") }}
    filler: u32,
}

struct Controls {
    first_row: u32,  // where the drawn rows begin
    seed: u32,
    top_k: u32,
    temperature: f32,
    top_p: f32,
}

@bind var<uniform> params: Params;
@bind var<storage, read> logits: array<f32>;
@bind var<storage, read> controls: Controls;
@bind var<storage, read> cursor: array<u32>;
@bind var<storage, read_write> rows: array<u32>;
#include "lib/gumbel.wgsl"
{{ reducer("total", "f32", "a + b", threads) }}
{{ arg_reducer(threads) }}

const VOCABULARY = {{ vocabulary }}u;
var<workgroup> gaps: array<f32, VOCABULARY>;  // a thread reads only those that it wrote

// The sum of exp(-sharpness x gap) over the gaps below `bound`. With a sharpness of 0 that is their number.
// Gaps are never negative, so their bits are in the same order as they are.
fn measure(bound: u32, sharpness: f32, thread: u32) -> f32 {
    var sum = 0.0f;
    for (var id = thread; id < VOCABULARY; id += {{ threads }}u) {
        let weight = select(exp(max(-sharpness * gaps[id], -80.0)), 1.0, sharpness == 0.0);
        sum += select(0.0, weight, bitcast<u32>(gaps[id]) < bound);
    }
    return total(sum, thread);
}

// The widest gap, up to `most`, below which the ids measure no more than `goal`.
fn widest(most: u32, goal: f32, sharpness: f32, thread: u32) -> u32 {
    var found = 0u;
    for (var bit = 1u << 30u; bit > 0u; bit >>= 1u) {
        found |= select(0u, bit, measure(found | bit, sharpness, thread) <= goal);
    }
    return min(found, most);
}

@compute @workgroup_size({{ threads }})
fn main(
    @builtin(workgroup_id) place: vec3u,
    @builtin(num_workgroups) codebooks: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let first = place.x * VOCABULARY;
    var peak = -3e38f;
    for (var id = thread; id < VOCABULARY; id += {{ threads }}u) {
        peak = max(peak, logits[first + id]);
    }
    peak = best(vec2f(peak, 0.0), thread).x;
    for (var id = thread; id < VOCABULARY; id += {{ threads }}u) {
        gaps[id] = abs(peak - logits[first + id]);
    }

    let sharpness = 1.0 / controls.temperature;
    let by_count = widest(0x7fffffffu, f32(controls.top_k - 1u), 0.0, thread);
    let by_mass = widest(by_count, controls.top_p * measure(by_count + 1u, sharpness, thread), sharpness, thread);

    let row = cursor[0] + 1u;
    let drawn = row - controls.first_row;
    var leader = vec2f(-3e38, 0.0);
    for (var id = thread; id < VOCABULARY; id += {{ threads }}u) {
        let score = gumbel(drawn * codebooks.x * VOCABULARY + first + id, controls.seed) - sharpness * gaps[id];
        if (bitcast<u32>(gaps[id]) <= by_mass && score > leader.x) {
            leader = vec2f(score, f32(id));
        }
    }
    let choice = u32(best(leader, thread).y);
    if (thread == 0u) {
        rows[4u * (params.rows_start + row * params.rows_stride) + place.x] = select(choice, params.filler, place.x > drawn);
    }
}
