// One row of queries on a cache, a run of keys at a time. attention_merge.wgsl then joins the runs.
//
// head_quads    the head size / 4
// group         how many query heads share a key head
// run           keys in a run
//
// The grid is (key head, run), so a long cache fills the GPU, and a group reads its keys and values
// from memory once. Threads first take a (query head, key) each, and then a (query head, quad).

struct Params {
    queries_start: u32,
    {{ views("cache") }}
    key_heads: u32,
    scale: f32,
}

@bind var<uniform> params: Params;
@bind var<storage, read> queries: array<vec4f>;
@bind var<storage, read> cache: array<vec4f>;  // per row: keys, then values
@bind var<storage, read> cursor: array<u32>;
// Per run and query head: the weighted values, and then a quad with the largest score and the sum of the weights.
@bind var<storage, read_write> runs: array<vec4f>;

const HEAD = {{ head_quads }}u;
const RUN = {{ run }}u;
var<workgroup> scores: array<f32, {{ group * run }}>;

@compute @workgroup_size({{ threads }})
fn main(@builtin(workgroup_id) place: vec3u, @builtin(local_invocation_index) thread: u32) {
    let last = cursor[0];
    let first = place.y * RUN;
    if (first > last) {
        return;
    }
    let first_head = place.x * {{ group }}u;
    let keys = params.cache_start + place.x * HEAD;

    for (var pair = thread; pair < {{ group * run }}u; pair += {{ threads }}u) {
        let key = first + pair % RUN;
        let q = params.queries_start + (first_head + pair / RUN) * HEAD;
        let k = keys + min(key, last) * params.cache_stride;
        var products = vec4f();
#for quad in range(head_quads)
        products = fma(queries[q + {{ quad }}u], cache[k + {{ quad }}u], products);
#endfor
        scores[pair] = select(-1e30, dot(products, vec4f(params.scale)), key <= last);
    }
    workgroupBarrier();

    for (var pair = thread; pair < {{ group * head_quads }}u; pair += {{ threads }}u) {
        let head = pair / HEAD;
        let quad = pair % HEAD;
        let values = keys + params.key_heads * HEAD + quad;
        var peak = -1e30f;
#for key in range(run)
        peak = max(peak, scores[head * RUN + {{ key }}u]);
#endfor
        var mass = 0.0f;
        var sum = vec4f();
#for key in range(run)
        let weight{{ key }} = exp(max(scores[head * RUN + {{ key }}u] - peak, -80.0));
        mass += weight{{ key }};
        sum = fma(vec4f(weight{{ key }}), cache[values + min(first + {{ key }}u, last) * params.cache_stride], sum);
#endfor
        let at = (place.y * params.key_heads * {{ group }}u + first_head + head) * (HEAD + 1u);
        runs[at + quad] = sum;
        if (quad == 0u) {
            runs[at + HEAD] = vec4f(peak, mass, 0.0, 0.0);
        }
    }
}
