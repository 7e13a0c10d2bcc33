// Nothing but multiply-adds, for the benchmark: the f32 rate that no kernel on this adapter can pass.
//
// Each thread advances `chains` independent vec4s. The operands are parameters and the result is
// stored, so that a compiler can fold nothing away.

struct Params {
    rounds: u32,
    factor: f32,
    term: f32,
}

@bind var<uniform> params: Params;
@bind var<storage, read_write> output: array<vec4f>;

@compute @workgroup_size({{ threads }})
fn main(@builtin(global_invocation_id) place: vec3u) {
    let factor = vec4f(params.factor);
    let term = vec4f(params.term);
#for c in range(chains)
    var x{{ c }} = f32(place.x) + vec4f(0.0, 1.0, 2.0, 3.0) + {{ 4 * c }}.0;
#endfor
    for (var round = 0u; round < params.rounds; round++) {
#for _ in range(unrolled)
        {% for c in range(chains) %}x{{ c }} = fma(x{{ c }}, factor, term); {% endfor +%}
#endfor
    }
    output[place.x] = x0{% for c in range(1, chains) %} + x{{ c }}{% endfor %};
}
