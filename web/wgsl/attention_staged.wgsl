// Tiled attention for GPUs, with a running softmax: scores never reach memory.
// The parameters are in lib/attention.wgsl.
//
// head_quads    the head size / 4
// key_lanes, query_lanes, keys_each    the tile, as below
//
// The grid is (query tile, head, segment). A thread owns 4 queries, held as the components of a
// vec4, and shares them with `key_lanes` threads. Each tile of keys takes three phases:
//   1. Scores: each thread scores `keys_each` keys, from queries and keys staged in slabs.
//   2. Softmax: the threads agree on each query's running maximum, and publish their weights.
//   3. Values: each thread weighs all the tile's keys into its own share of the head's channels.

#set threads = key_lanes * query_lanes
#set tile_queries = 4 * query_lanes
#set tile_keys = key_lanes * keys_each
#set shares = (head_quads + key_lanes - 1) // key_lanes
#set pitch = slab + 1

#include "lib/attention.wgsl"

// Phases 1 and 3 take turns in one array, to fit 16 KiB. Odd pitches avoid bank conflicts.
var<workgroup> stage: array<vec4f, {{ [(tile_queries + tile_keys) * pitch, tile_keys * (query_lanes + 1)] | max }}>;
var<workgroup> exchange: array<vec4f, {{ threads }}>;

#macro stage_rows(source, start, first, count, offset)
  #for i in range(0, count, threads // slab)
            if (staged_row < {{ count - i }}u) {
                let row = segment.{{ first }} + min({{ first }} + staged_row + {{ i }}u, segment.{{ source }} - 1u);
                stage[staged_at + {{ (offset + i) * pitch }}u] = {{ source }}[{{ start }} + row * params.{{ source }}_stride + staged_quad];
            }
  #endfor
#endmacro

@compute @workgroup_size({{ threads }})
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) thread: u32) {
    let segment = segments[tile.z];
    let first_query = tile.x * {{ tile_queries }}u;
    if (first_query >= segment.queries) {
        return;
    }
    let lane = thread % {{ key_lanes }}u;
    let team = thread / {{ key_lanes }}u;
    let head = tile.y * {{ head_quads }}u;
    let key_head = (tile.y / params.heads_per_key_head) * {{ head_quads }}u;
    let staged_row = thread / {{ slab }}u;
    let staged_at = staged_row * {{ pitch }}u + thread % {{ slab }}u;

    var peak = MASKED;
    var mass = vec4f();
#for c in range(shares)
    let share{{ c }} = params.values_start + key_head + min(lane + {{ c * key_lanes }}u, {{ head_quads - 1 }}u);
    {% for i in range(4) %}var sum{{ i }}_{{ c }} = vec4f(); {% endfor +%}
#endfor

    let seen_keys = reach(segment, first_query + {{ tile_queries - 1 }}u);
    for (var first_key = 0u; first_key < seen_keys; first_key += {{ tile_keys }}u) {
        {% for j in range(keys_each) %}var score{{ j }} = vec4f(); {% endfor +%}
        for (var first_quad = 0u; first_quad < {{ head_quads }}u; first_quad += {{ slab }}u) {
            let staged_quad = first_quad + thread % {{ slab }}u;
            workgroupBarrier();
{{ stage_rows("queries", "params.queries_start + head", "first_query", tile_queries, 0) }}
{{ stage_rows("keys", "params.keys_start + key_head", "first_key", tile_keys, tile_queries) }}
            workgroupBarrier();
#for s in range(slab)
            {
  #for i in range(4)
                let q{{ i }} = stage[team * {{ 4 * pitch }}u + {{ i * pitch + s }}u];
  #endfor
  #for j in range(keys_each)
                let k{{ j }} = stage[lane * {{ pitch }}u + {{ (tile_queries + j * key_lanes) * pitch + s }}u];
    #for d in "xyzw"
                score{{ j }} = fma(vec4f(q0.{{ d }}, q1.{{ d }}, q2.{{ d }}, q3.{{ d }}), vec4f(k{{ j }}.{{ d }}), score{{ j }});
    #endfor
  #endfor
            }
#endfor
        }

        var new_peak = peak;
#for j in range(keys_each)
        score{{ j }} = select(MASKED, score{{ j }} * params.scale, sees(segment, first_query + 4u * team, first_key + lane + {{ j * key_lanes }}u));
        new_peak = max(new_peak, score{{ j }});
#endfor
        exchange[thread] = new_peak;
        workgroupBarrier();
#for other in range(key_lanes)
        new_peak = max(new_peak, exchange[thread - lane + {{ other }}u]);
#endfor
        let fade = exp(max(peak - new_peak, vec4f(-80.0)));
        peak = new_peak;
        mass *= fade;
#for j in range(keys_each)
        let weight{{ j }} = exp(max(score{{ j }} - peak, vec4f(-80.0)));
        mass += weight{{ j }};
        stage[(lane + {{ j * key_lanes }}u) * {{ query_lanes + 1 }}u + team] = weight{{ j }};
#endfor
        workgroupBarrier();

#for c in range(shares)
        {% for i in range(4) %}sum{{ i }}_{{ c }} *= fade[{{ i }}]; {% endfor +%}
#endfor
        for (var key = 0u; key < {{ tile_keys }}u; key += 4u) {
#for u in range(4)
            {
                let weight = stage[(key + {{ u }}u) * {{ query_lanes + 1 }}u + team];
                let row = (segment.first_key + min(first_key + key + {{ u }}u, segment.keys - 1u)) * params.values_stride;
  #for c in range(shares)
                let v{{ c }} = values[row + share{{ c }}];
    #for i in range(4)
                sum{{ i }}_{{ c }} = fma(vec4f(weight[{{ i }}]), v{{ c }}, sum{{ i }}_{{ c }});
    #endfor
  #endfor
            }
#endfor
        }
    }

    exchange[thread] = mass;
    workgroupBarrier();
    var total = vec4f();
#for other in range(key_lanes)
    total += exchange[thread - lane + {{ other }}u];
#endfor
#for i in range(4)
    if (first_query + 4u * team + {{ i }}u < segment.queries) {
        let row = params.output_start + (segment.first_query + first_query + 4u * team + {{ i }}u) * params.output_stride + head;
  #for c in range(shares)
        if (lane + {{ c * key_lanes }}u < {{ head_quads }}u) {
            output[row + lane + {{ c * key_lanes }}u] = sum{{ i }}_{{ c }} / total[{{ i }}];
        }
  #endfor
    }
#endfor
}
