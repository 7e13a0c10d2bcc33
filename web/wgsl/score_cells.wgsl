// A token and a confidence for each masked (frame, codebook) cell, so that logits never leave the GPU.
//
// The confidence is the largest log-probability. The `banned` id, which is the mask's, counts in the
// softmax and is then dropped, as in OmniVoice's _predict_tokens_with_scoring.
// vocabulary    ids in a codebook
// samples       draw the token from the `top` likeliest by Gumbel noise, rather than take the best
//
// The grid is (codebook, frame, segment).

#from "lib/reduce.wgsl" import arg_reducer, reducer

struct Params {
    {{ views("logits") }}
    output_stride: u32,
    codes_stride: u32,
    banned: u32,
#if samples
    top: u32,
    temperature: f32,
#endif
}

@bind var<uniform> params: Params;
@bind var<storage, read> logits: array<f32>;
@bind var<storage, read> codes: array<u32>;
@bind var<storage, read> spans: array<vec4u>;  // each segment's first frame, and its length
@bind var<storage, read_write> output: array<vec2f>;  // token, confidence

const VOCABULARY = {{ vocabulary }}u;
const LOWEST = -1e30;
var<workgroup> allowed: array<f32, VOCABULARY>;
{{ arg_reducer(threads) }}
{{ reducer("total", "f32", "a + b", threads) }}

#if samples
@bind var<storage, read> seeds: array<vec4u>;
#include "lib/gumbel.wgsl"
#endif

@compute @workgroup_size({{ threads }})
fn main(
    @builtin(workgroup_id) cell: vec3u,
    @builtin(num_workgroups) cells: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let frame = spans[cell.z].x + cell.y;
    if (cell.y >= spans[cell.z].y || codes[4u * frame * params.codes_stride + cell.x] != params.banned) {
        return;
    }
    let start = 4u * (params.logits_start + frame * params.logits_stride) + cell.x * VOCABULARY;
    var leader = vec2f(LOWEST, 0.0);
    for (var id = thread; id < VOCABULARY; id += {{ threads }}u) {
        allowed[id] = select(logits[start + id], LOWEST, id == params.banned);
        leader = best_pair(leader, vec2f(allowed[id], f32(id)));
    }
    leader = best(leader, thread);

    let peak = max(leader.x, logits[start + params.banned]);
    var mass = 0.0f;
    for (var id = thread; id < VOCABULARY; id += {{ threads }}u) {
        mass += exp(max(logits[start + id] - peak, -80.0));
    }
    let confidence = leader.x - peak - log(total(mass, thread));

#if samples
    var drawn = vec2f(LOWEST, 0.0);
    for (var id = thread; id < VOCABULARY; id += {{ threads }}u) {
        var likelier = 0u;
        for (var other = 0u; other < VOCABULARY; other++) {
            likelier += u32(allowed[other] > allowed[id]);
        }
        if (likelier < params.top && id != params.banned) {
            let noise = gumbel((cell.y * cells.x + cell.x) * VOCABULARY + id, seeds[cell.z].x);
            drawn = best_pair(drawn, vec2f((allowed[id] - peak) / params.temperature + noise, f32(id)));
        }
    }
    leader = best(drawn, thread);
#endif
    if (thread == 0u) {
        output[2u * frame * params.output_stride + cell.x] = vec2f(leader.y, confidence);
    }
}
