// Joins the runs of attention_runs.wgsl under one softmax, with one thread per quad.
//
// head_quads, run    as there
//
// It takes several runs a round, so that their reads wait for memory together.

#set each = 8

struct Params {
    rows: u32,
    quads: u32,
    {{ views("output") }}
    runs_stride: u32,
}

@bind var<storage, read> runs: array<vec4f>;
@bind var<storage, read> cursor: array<u32>;

const HEAD = {{ head_quads }}u;

fn compute(row: u32, quad: u32) -> vec4f {
    let last = cursor[0] / {{ run }}u;
    var peak = -1e30f;
    var mass = 0.0f;
    var sum = vec4f();
    for (var first = 0u; first <= last; first += {{ each }}u) {
        var new_peak = peak;
#for n in range(each)
        let at{{ n }} = min(first + {{ n }}u, last) * params.runs_stride + quad / HEAD * (HEAD + 1u);
        let softmax{{ n }} = runs[at{{ n }} + HEAD];
        new_peak = max(new_peak, softmax{{ n }}.x);
#endfor
        let fade = exp(max(peak - new_peak, -80.0));
        peak = new_peak;
        mass *= fade;
        sum *= fade;
#for n in range(each)
        let weight{{ n }} = select(0.0, exp(max(softmax{{ n }}.x - peak, -80.0)), first + {{ n }}u <= last);
        mass += weight{{ n }} * softmax{{ n }}.y;
        sum += weight{{ n }} * runs[at{{ n }} + quad % HEAD];
#endfor
    }
    return sum / mass;
}

#include "lib/each_quad.wgsl"
