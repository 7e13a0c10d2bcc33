// Tiled attention for GPUs, with a running softmax: scores never reach memory.
// The parameters are in lib/attention.wgsl.
//
// head_quads    the head size / 4
// key_lanes, query_lanes, keys_each, slab    the tile, as below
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
#set staged_rows = threads // slab

#include "lib/attention.wgsl"

const LOG2_E = 1.442695041;

// Nested as in gemm_staged.wgsl, to keep bounds checks out of the loops. The odd sizes avoid bank conflicts.
var<workgroup> query_tile: {{ nested("vec4f", 4, query_lanes, slab + 1) }};
var<workgroup> key_tile: {{ nested("vec4f", keys_each, key_lanes, slab + 1) }};
var<workgroup> weights: {{ nested("vec4f", tile_keys // 4, 4, query_lanes + 1) }};
var<workgroup> exchange: {{ nested("vec4f", query_lanes, key_lanes) }};

// Copies a slab into a tile of [outer][inner][quad]. `row` finds the source's row from the two indices.
#macro stage(tile, outers, inners, source, quad, row)
  #set at_once = staged_rows // inners
  #for n in range(0, outers, at_once)
            {
                let outer = {{ n }}u{{ " + thread / %du" % (slab * inners) if at_once > 1 }};
                let inner = thread / {{ slab }}u % {{ inners }}u;
                let row = {{ row }};
                if (outer < {{ outers }}u) {
                    {{ tile }}[outer][inner][thread % {{ slab }}u] = {{ source }}[row * params.{{ source }}_stride + {{ quad }} + first_quad];
                }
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
    let query_quad = params.queries_start + head + thread % {{ slab }}u;
    let key_quad = params.keys_start + key_head + thread % {{ slab }}u;
    let scale = params.scale * LOG2_E;  // so that the softmax can use exp2, which is one instruction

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
            workgroupBarrier();
{{ stage("query_tile", 4, query_lanes, "queries", "query_quad", "query_row(segment, first_query + 4u * inner + outer)") }}
{{ stage("key_tile", keys_each, key_lanes, "keys", "key_quad", "key_row(segment, first_key + %du * outer + inner)" % key_lanes) }}
            workgroupBarrier();
#for s in range(slab)
            {
  #for i in range(4)
                let q{{ i }} = query_tile[{{ i }}][team][{{ s }}];
  #endfor
  #for j in range(keys_each)
                let k{{ j }} = key_tile[{{ j }}][lane][{{ s }}];
    #for d in "xyzw"
                score{{ j }} = fma(vec4f(q0.{{ d }}, q1.{{ d }}, q2.{{ d }}, q3.{{ d }}), vec4f(k{{ j }}.{{ d }}), score{{ j }});
    #endfor
  #endfor
            }
#endfor
        }

        var highest = MASKED;
#for j in range(keys_each)
        score{{ j }} = select(MASKED, score{{ j }}, sees(segment, first_query + 4u * team, first_key + lane + {{ j * key_lanes }}u));
        highest = max(highest, score{{ j }});
#endfor
        exchange[team][lane] = highest * scale;
        workgroupBarrier();
        var new_peak = peak;
#for other in range(key_lanes)
        new_peak = max(new_peak, exchange[team][{{ other }}]);
#endfor
        let fade = exp2(peak - new_peak);
        peak = new_peak;
        mass *= fade;
#for j in range(keys_each)
        let weight{{ j }} = exp2(fma(score{{ j }}, vec4f(scale), -peak));
        mass += weight{{ j }};
        weights[lane / 4u + {{ j * key_lanes // 4 }}u][lane % 4u][team] = weight{{ j }};
#endfor
        workgroupBarrier();

#for c in range(shares)
        {% for i in range(4) %}sum{{ i }}_{{ c }} *= fade[{{ i }}]; {% endfor +%}
#endfor
        // Four keys at a time: eight would take a third more registers.
        for (var key = 0u; key < {{ tile_keys }}u; key += 4u) {
#for u in range(4)
            {
                let weight = weights[key / 4u][{{ u }}][team];
                let row = key_row(segment, first_key + key + {{ u }}u) * params.values_stride;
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

    exchange[team][lane] = mass;
    workgroupBarrier();
    var total = vec4f();
#for other in range(key_lanes)
    total += exchange[team][{{ other }}];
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
