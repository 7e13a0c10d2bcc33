// The rotary embedding on every query and key head, in place.
//
// half_quads    the head size / 8
// normalises    each head first goes through Qwen3's RMSNorm
// has_cache     value heads follow the keys, and both go to a cache
// has_cursor    there is one row, which is row cursor[0] of the rotation and of the cache
//
// A thread holds a quad from the first half of a head and its partner from the second half, which
// rotate together. A workgroup takes `heads_each` heads. Sines and cosines come from the host,
// because WGSL's own are not accurate for large angles.

struct Params {
    {{ views("qk") }}
    rotation_start: u32,
    rows: u32,
    query_heads: u32,
    heads: u32,  // of all kinds together
#if normalises
    epsilon: f32,
#endif
#if has_cache
    {{ views("cache") }}
#endif
}

@bind var<uniform> params: Params;
@bind var<storage, read_write> qk: array<vec4f>;
@bind var<storage, read> rotation: array<vec4f>;  // per row: cosines, then sines
#if normalises
@bind var<storage, read> query_weight: array<vec4f>;
@bind var<storage, read> key_weight: array<vec4f>;
var<workgroup> squares: array<f32, {{ heads_each * half_quads }}>;
#endif
#if has_cache
@bind var<storage, read_write> cache: array<vec4f>;
#endif
#if has_cursor
@bind var<storage, read> cursor: array<u32>;
#endif

const HALF = {{ half_quads }}u;

@compute @workgroup_size({{ heads_each * half_quads }})
fn main(
    @builtin(workgroup_id) place: vec3u,
    @builtin(num_workgroups) places: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let index = (place.y + place.z * places.y) * {{ heads_each }}u + thread / HALF;
    let row = index / params.heads;
    let head = index % params.heads;
    let quad = thread % HALF;
    let at = params.qk_start + row * params.qk_stride + 2u * HALF * head + quad;
    let is_query = head < params.query_heads;

    var low = vec4f();
    var high = vec4f();
    if (row < params.rows) {
        low = qk[at];
        high = qk[at + HALF];
    }
#if normalises
    squares[thread] = dot(low, low) + dot(high, high);
    workgroupBarrier();
#endif
    if (row >= params.rows) {
        return;
    }

    let position = {{ "cursor[0]" if has_cursor else "row" }};
#if has_cache
    let cached_at = params.cache_start + position * params.cache_stride + 2u * HALF * (head - params.query_heads) + quad;
    if (2u * head >= params.heads + params.query_heads) {  // a value
        cache[cached_at] = low;
        cache[cached_at + HALF] = high;
        return;
    }
#endif

#if normalises
    var total = 0.0f;
  #for other in range(half_quads)
    total += squares[thread - quad + {{ other }}u];
  #endfor
    let scale = 1.0 / sqrt(total / f32(8u * HALF) + params.epsilon);
    low *= scale * select(key_weight[quad], query_weight[quad], is_query);
    high *= scale * select(key_weight[quad + HALF], query_weight[quad + HALF], is_query);
#endif

    let cosine = rotation[params.rotation_start + 2u * HALF * position + quad];
    let sine = rotation[params.rotation_start + 2u * HALF * position + quad + HALF];
    let turned_low = low * cosine - high * sine;
    let turned_high = high * cosine + low * sine;
#if has_cache
    if (!is_query) {
        cache[cached_at] = turned_low;
        cache[cached_at + HALF] = turned_high;
        return;
    }
#endif
    qk[at] = turned_low;
    qk[at + HALF] = turned_high;
}
