// Where one head looks: `gain` times the softmax of each query's scores over the keys.
// One workgroup per query; its threads stride through the keys.

#from "lib/reduce.wgsl" import reducer

struct Params {
    {{ views("queries", "keys") }}
    output_stride: u32,
    key_count: u32,
    head_quads: u32,
    scale: f32,
    gain: f32,
}

@bind var<uniform> params: Params;
@bind var<storage, read> queries: array<vec4f>;
@bind var<storage, read> keys: array<vec4f>;
@bind var<storage, read_write> output: array<f32>;
{{ reducer("largest", "f32", "max(a, b)", threads) }}
{{ reducer("total", "f32", "a + b", threads) }}

@compute @workgroup_size({{ threads }})
fn main(@builtin(workgroup_id) place: vec3u, @builtin(local_invocation_index) thread: u32) {
    let query = params.queries_start + place.x * params.queries_stride;
    let row = 4u * place.x * params.output_stride;
    var peak = -1e30f;
    for (var key = thread; key < params.key_count; key += {{ threads }}u) {
        var products = vec4f();
        for (var quad = 0u; quad < params.head_quads; quad++) {
            products = fma(queries[query + quad], keys[params.keys_start + key * params.keys_stride + quad], products);
        }
        output[row + key] = dot(products, vec4f(params.scale));
        peak = max(peak, output[row + key]);
    }
    peak = largest(peak, thread);

    var mass = 0.0f;
    for (var key = thread; key < params.key_count; key += {{ threads }}u) {
        output[row + key] = exp(max(output[row + key] - peak, -80.0));
        mass += output[row + key];
    }
    mass = total(mass, thread);
    for (var key = thread; key < params.key_count; key += {{ threads }}u) {
        output[row + key] *= params.gain / mass;
    }
}
