// Qwen3's RMSNorm on every query and key head, then the rotary embedding, in place.
//
// half_quads    the head size / 8
//
// A thread holds a quad from the first half of a head and its partner from the second half, which
// rotate together. A workgroup takes `heads_each` heads. Sines and cosines come from the host,
// because WGSL's own are not accurate for large angles.

struct Params {
    qk_start: u32,
    qk_stride: u32,
    rows: u32,
    query_heads: u32,
    heads: u32,  // query heads and key heads together
    epsilon: f32,
}

@bind var<uniform> params: Params;
@bind var<storage, read_write> qk: array<vec4f>;
@bind var<storage, read> query_weight: array<vec4f>;
@bind var<storage, read> key_weight: array<vec4f>;
@bind var<storage, read> rotation: array<vec4f>;  // per row: cosines, then sines

const HALF = {{ half_quads }}u;
var<workgroup> squares: array<f32, {{ heads_each * half_quads }}>;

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

    var low = vec4f();
    var high = vec4f();
    if (row < params.rows) {
        low = qk[at];
        high = qk[at + HALF];
    }
    squares[thread] = dot(low, low) + dot(high, high);
    workgroupBarrier();
    if (row >= params.rows) {
        return;
    }

    var total = 0.0f;
#for other in range(half_quads)
    total += squares[thread - quad + {{ other }}u];
#endfor
    let scale = 1.0 / sqrt(total / f32(8u * HALF) + params.epsilon);
    let is_query = head < params.query_heads;
    low *= scale * select(key_weight[quad], query_weight[quad], is_query);
    high *= scale * select(key_weight[quad + HALF], query_weight[quad + HALF], is_query);

    let cosine = rotation[2u * HALF * row + quad];
    let sine = rotation[2u * HALF * row + quad + HALF];
    qk[at] = low * cosine - high * sine;
    qk[at + HALF] = high * cosine + low * sine;
}
