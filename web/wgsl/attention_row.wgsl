// Attention for one query at a time: a decoder's step, or VITS's short sequences.
//
// head_quads    the head size / 4
// max_keys      how many scores workgroup memory holds
// has_cursors   the query is the row that its cursor names, and its keys are those of the slot that it lies in
// causal        a query sees the keys up to and including its own row
// window        if not 0, keys this near the query gain learned relative keys and values
//
// The grid is (head, query, segment). Threads first take one key each, and then one channel quad each
// of a slice of the keys.

#from "lib/reduce.wgsl" import reducer
#set slices = threads // head_quads

struct Params {
    {{ views("queries", "keys", "values", "output") }}
    scale: f32,
#if has_cursors
    slot_queries: u32,
    slot_keys: u32,
#endif
}

@bind var<uniform> params: Params;
@bind var<storage, read> queries: array<vec4f>;
@bind var<storage, read> keys: array<vec4f>;
@bind var<storage, read> values: array<vec4f>;
@bind var<storage, read_write> output: array<vec4f>;
#if has_cursors
@bind var<storage, read> cursors: array<vec4u>;  // a row; and, unless causal, how many keys to leave out at each end
#else
@bind var<storage, read> spans: array<vec4u>;  // each segment's first row, and its length
#endif
#if window
@bind var<storage, read> relative_keys: array<vec4f>;
@bind var<storage, read> relative_values: array<vec4f>;
#endif

var<workgroup> scores: array<f32, {{ max_keys }}>;
var<workgroup> parts: array<vec4f, {{ threads }}>;
{{ reducer("largest", "f32", "max(a, b)", threads) }}
{{ reducer("total", "f32", "a + b", threads) }}

#macro add_relative(vector, table, quad)
  #if window
            let distance = key + {{ window }}u - query;
            if (distance <= {{ 2 * window }}u) {
                {{ vector }} += {{ table }}[distance * {{ head_quads }}u + {{ quad }}];
            }
  #endif
#endmacro

@compute @workgroup_size({{ threads }})
fn main(@builtin(workgroup_id) place: vec3u, @builtin(local_invocation_index) thread: u32) {
    let head = place.x * {{ head_quads }}u;
#if has_cursors
    let query_row = cursors[place.y].x;
    let query = query_row % params.slot_queries;
    let left_out = {{ "vec2u(0u, params.slot_keys - query - 1u)" if causal else "cursors[place.y].yz" }};
    let first_key = query_row / params.slot_queries * params.slot_keys + left_out.x;
    let key_count = params.slot_keys - left_out.x - left_out.y;
    let output_row = place.y;
#else
    let first_key = spans[place.z].x;
    let key_count = spans[place.z].y;
    let query = place.y;
    if (query >= key_count) {
        return;
    }
    let query_row = first_key + query;
    let output_row = query_row;
#endif
#for quad in range(head_quads)
    let q{{ quad }} = queries[params.queries_start + query_row * params.queries_stride + head + {{ quad }}u];
#endfor

    var peak = -1e30f;
    for (var key = thread; key < key_count; key += {{ threads }}u) {
        let row = params.keys_start + (first_key + key) * params.keys_stride + head;
        var products = vec4f();
#for quad in range(head_quads)
        {
            var k = keys[row + {{ quad }}u];
{{ add_relative("k", "relative_keys", quad ~ "u") }}
            products = fma(q{{ quad }}, k, products);
        }
#endfor
        scores[key] = dot(products, vec4f(params.scale));
        peak = max(peak, scores[key]);
    }
    peak = largest(peak, thread);

    var mass = 0.0f;
    for (var key = thread; key < key_count; key += {{ threads }}u) {
        scores[key] = exp(max(scores[key] - peak, -80.0));
        mass += scores[key];
    }
    mass = total(mass, thread);

    let quad = thread % {{ head_quads }}u;
    var sum = vec4f();
    if (thread < {{ slices * head_quads }}u) {
        for (var key = thread / {{ head_quads }}u; key < key_count; key += {{ slices }}u) {
            var v = values[params.values_start + (first_key + key) * params.values_stride + head + quad];
{{ add_relative("v", "relative_values", "quad") }}
            sum = fma(vec4f(scores[key]), v, sum);
        }
    }
    parts[thread] = sum;
    workgroupBarrier();
    if (thread < {{ head_quads }}u) {
#for slice in range(1, slices)
        sum += parts[thread + {{ slice * head_quads }}u];
#endfor
        output[params.output_start + output_row * params.output_stride + head + quad] = sum / mass;
    }
}
