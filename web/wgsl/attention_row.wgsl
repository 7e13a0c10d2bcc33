// Attention for one query at a time: a decoder's step, or VITS's short sequences.
//
// head_quads    the head size / 4
// max_keys      how many scores workgroup memory holds
// has_cursor    the query is row cursor[0]
// causal        a query sees the keys up to and including its own row
// window        if not 0, keys this near the query gain learned relative keys and values
//
// The grid is (head, query). Threads first take one key each, and then one channel quad each of a
// slice of the keys.

#from "lib/reduce.wgsl" import reducer
#set slices = threads // head_quads

struct Params {
    {{ views("queries", "keys", "values", "output") }}
    key_count: u32,
    scale: f32,
}

@bind var<uniform> params: Params;
@bind var<storage, read> queries: array<vec4f>;
@bind var<storage, read> keys: array<vec4f>;
@bind var<storage, read> values: array<vec4f>;
@bind var<storage, read_write> output: array<vec4f>;
#if has_cursor
@bind var<storage, read> cursor: array<u32>;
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
    let query = {{ "cursor[0]" if has_cursor else "place.y" }};
    let key_count = {{ "query + 1u" if causal else "params.key_count" }};
#for quad in range(head_quads)
    let q{{ quad }} = queries[params.queries_start + query * params.queries_stride + head + {{ quad }}u];
#endfor

    var peak = -1e30f;
    for (var key = thread; key < key_count; key += {{ threads }}u) {
        let row = params.keys_start + key * params.keys_stride + head;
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
            var v = values[params.values_start + key * params.values_stride + head + quad];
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
        output[params.output_start + place.y * params.output_stride + head + quad] = sum / mass;
    }
}
