// One row times a deep matrix, as fast as memory can deliver the weights.
// The parameters and the epilogue are in lib/product.wgsl.
//
// A workgroup takes one panel, which is contiguous, and its threads read it side by side, 16 bytes
// each. A thread issues `loads` reads before it uses any, since only many reads in flight hide the
// memory's latency. A read is `quads` column quads at one depth, so `across` threads span the panel.
//
// norm    "rms" puts the row through an RMSNorm first, as in matvec.wgsl

#set quads = {"int8": 4, "f16": 2, "f32": 1}[precision]
#set across = 4 // quads
#set slices = threads // across
#set kept = [slices, 64] | min
#set reads_16_bytes = true
#include "lib/product.wgsl"

#if norm
@bind var<storage, read> norm_weight: array<f32>;
var<workgroup> square_parts: array<f32, {{ kept }}>;
#endif
// For each of the panel's 4 quads, `kept` partial sums.
var<workgroup> parts: array<vec4f, {{ 4 * kept }}>;

@compute @workgroup_size({{ threads }})
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) thread: u32) {
    let slice = thread / {{ across }}u;
    let panel = tile.x * (params.panel_size / {{ quads }}u) + thread % {{ across }}u;
    let inputs = 4u * params.input_quads;

    {% for q in range(quads) %}var sum{{ q }} = vec4f(); {% endfor +%}
    var squares = 0.0f;
    for (var first = slice; first < inputs; first += {{ loads * slices }}u) {
#for n in range(loads)
        let depth{{ n }} = min(first + {{ n * slices }}u, inputs - 1u);
        let words{{ n }} = weights[panel + depth{{ n }} * {{ across }}u];
#endfor
#for n in range(loads)
        var x{{ n }} = select(0.0, input[params.input_start + depth{{ n }} / 4u][depth{{ n }} % 4u], first + {{ n * slices }}u < inputs);
  #if norm
        squares += x{{ n }} * x{{ n }};
        x{{ n }} *= norm_weight[depth{{ n }}];
  #endif
  #for q in range(quads)
        sum{{ q }} = fma(vec4f(x{{ n }}), unpack(words{{ n }}, {{ q }}u), sum{{ q }});
  #endfor
#endfor
    }

    // The slices take turns, `kept` at a time, since all their sums would not fit workgroup memory.
    let first_part = (thread % {{ across }}u) * {{ kept * quads }}u + slice % {{ kept }}u;
#for turn in range(slices // kept)
    if (slice / {{ kept }}u == {{ turn }}u) {
  #for q in range(quads)
        parts[first_part + {{ kept * q }}u] {{ "+=" if turn else "=" }} sum{{ q }};
  #endfor
  #if norm
        if (thread % {{ across }}u == 0u) {
            square_parts[slice % {{ kept }}u] {{ "+=" if turn else "=" }} squares;
        }
  #endif
    }
    workgroupBarrier();
#endfor

    // Then 8 threads a quad add up its parts, and one thread a quad adds theirs.
    var sum = vec4f();
    squares = 0.0;
    let own = (thread / 8u) * {{ kept }}u + thread % 8u;
    if (thread < 32u) {
#for part in range(0, kept, 8)
        sum += parts[own + {{ part }}u];
#endfor
        parts[own] = sum;
    }
    workgroupBarrier();
    if (thread < 32u && thread % 8u == 0u) {
#for part in range(1, 8)
        sum += parts[own + {{ part }}u];
#endfor
#if norm
  #for part in range(kept)
        squares += square_parts[{{ part }}];
  #endfor
        sum /= sqrt(squares / f32(inputs) + params.epsilon);
#endif
        finish(0u, 0u, 4u * tile.x + thread / 8u, sum);
    }
}
