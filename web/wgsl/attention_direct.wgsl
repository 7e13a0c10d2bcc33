// Tiled attention without workgroup memory, for adapters where barriers are dear.
// The parameters are in lib/attention.wgsl.
//
// head_quads    the head size / 4
//
// The grid is (query tile, head, segment). Each of `query_lanes` threads owns 4 whole queries, held
// as the components of vec4s, and keeps a running softmax over `keys_each` keys at a time. All
// threads read the same keys and values, which lets a compiler load them once and broadcast them.

#include "lib/attention.wgsl"

@compute @workgroup_size({{ query_lanes }})
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) thread: u32) {
    let segment = segments[tile.z];
    if (tile.x * {{ 4 * query_lanes }}u >= segment.queries) {
        return;
    }
    let first_query = tile.x * {{ 4 * query_lanes }}u + 4u * thread;
    let head = tile.y * {{ head_quads }}u;
    let key_head = (tile.y / params.heads_per_key_head) * {{ head_quads }}u;

    let rows = segment.first_query + min(first_query + vec4u(0u, 1u, 2u, 3u), vec4u(segment.queries - 1u));
    let at = params.queries_start + rows * params.queries_stride + head;
#for c in range(head_quads)
    let q{{ c }} = transpose(mat4x4f(queries[at.x + {{ c }}u], queries[at.y + {{ c }}u], queries[at.z + {{ c }}u], queries[at.w + {{ c }}u]));
    {% for i in range(4) %}var sum{{ i }}_{{ c }} = vec4f(); {% endfor +%}
#endfor
    var peak = MASKED;
    var mass = vec4f();

    let seen_keys = reach(segment, (tile.x + 1u) * {{ 4 * query_lanes }}u - 1u);
    for (var first_key = 0u; first_key < seen_keys; first_key += {{ keys_each }}u) {
        var new_peak = peak;
#for j in range(keys_each)
        let row{{ j }} = key_row(segment, first_key + {{ j }}u);
        let key{{ j }} = params.keys_start + row{{ j }} * params.keys_stride + key_head;
        let value{{ j }} = params.values_start + row{{ j }} * params.values_stride + key_head;
        var score{{ j }} = vec4f();
  #for c in range(head_quads)
        score{{ j }} += q{{ c }} * keys[key{{ j }} + {{ c }}u];
  #endfor
        score{{ j }} = select(MASKED, score{{ j }} * params.scale, sees(segment, first_query, first_key + {{ j }}u));
        new_peak = max(new_peak, score{{ j }});
#endfor

        let fade = exp(max(peak - new_peak, vec4f(-80.0)));
        peak = new_peak;
        mass *= fade;
#for j in range(keys_each)
        let weight{{ j }} = exp(max(score{{ j }} - peak, vec4f(-80.0)));
        mass += weight{{ j }};
#endfor

#for c in range(head_quads)
        {% for j in range(keys_each) %}let v{{ j }}_{{ c }} = values[value{{ j }} + {{ c }}u]; {% endfor +%}
  #for i in range(4)
        sum{{ i }}_{{ c }} = sum{{ i }}_{{ c }} * fade[{{ i }}]{% for j in range(keys_each) %} + v{{ j }}_{{ c }} * weight{{ j }}[{{ i }}]{% endfor %};
  #endfor
#endfor
    }

#for i in range(4)
    if (first_query + {{ i }}u < segment.queries) {
  #for c in range(head_quads)
        output[params.output_start + rows[{{ i }}] * params.output_stride + head + {{ c }}u] = sum{{ i }}_{{ c }} / mass[{{ i }}];
  #endfor
    }
#endfor
}
