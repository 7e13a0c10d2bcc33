// One row times a matrix, for decoding token by token. Bandwidth is the limit, not arithmetic.
// The parameters and the epilogue are in lib/product.wgsl.
//
// A workgroup takes `across` column quads. `slices` threads share each quad: they stride through
// the depth side by side, so their reads are adjacent, and then add up their parts.
//
// norm    "layer" or "rms" puts the row through that norm first. Each workgroup repeats it, which costs
//         less than a dispatch. An RMSNorm only scales the row, so its divisor can wait for the finished sum.

#from "lib/reduce.wgsl" import reducer
#set threads = across * slices
#include "lib/product.wgsl"

#if norm
@bind var<storage, read> norm_weight: array<vec4f>;
#endif
#if norm == "layer"
@bind var<storage, read> norm_bias: array<vec4f>;
{{ reducer("total", "f32", "a + b", threads) }}

// The row's mean, and the inverse of its deviation.
fn statistics(thread: u32) -> vec2f {
    let count = f32(4u * params.input_quads);
    var sum = 0.0f;
    for (var quad = thread; quad < params.input_quads; quad += {{ threads }}u) {
        sum += dot(input[params.input_start + quad], vec4f(1.0));
    }
    let mean = total(sum, thread) / count;
    var squares = 0.0f;
    for (var quad = thread; quad < params.input_quads; quad += {{ threads }}u) {
        let x = input[params.input_start + quad] - mean;
        squares += dot(x, x);
    }
    return vec2f(mean, 1.0 / sqrt(total(squares, thread) / count + 1e-5));
}
#endif

#if slices > 1
var<workgroup> parts: array<vec4f, {{ threads }}>;
  #if norm == "rms"
var<workgroup> square_parts: array<f32, {{ threads }}>;
  #endif
#endif

@compute @workgroup_size({{ threads }})
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) thread: u32) {
    let quad = tile.x * {{ across }}u + thread % {{ across }}u;
    let column = column_start(min(quad, params.group_quads - 1u));

#if norm == "layer"
    let row = statistics(thread);
#elif norm == "rms"
    var squares = 0.0f;
#endif
    var sum = vec4f();
    for (var depth_quad = thread / {{ across }}u; depth_quad < params.input_quads; depth_quad += {{ slices }}u) {
        var x = input[params.input_start + depth_quad];
#if norm == "layer"
        x = (x - row.x) * row.y * norm_weight[depth_quad] + norm_bias[depth_quad];
#elif norm == "rms"
        squares += dot(x, x);
        x *= norm_weight[depth_quad];
#endif
#for k in range(4)
        sum = fma(vec4f(x[{{ k }}]), weight_quad(column + 16u * depth_quad + {{ 4 * k }}u), sum);
#endfor
    }

#if slices > 1
    parts[thread] = sum;
  #if norm == "rms"
    square_parts[thread] = squares;
  #endif
    workgroupBarrier();
    if (thread >= {{ across }}u) {
        return;
    }
  #for slice in range(1, slices)
    sum += parts[thread + {{ slice * across }}u];
    #if norm == "rms"
    squares += square_parts[thread + {{ slice * across }}u];
    #endif
  #endfor
#endif
#if norm == "rms"
    sum /= sqrt(squares / f32(4u * params.input_quads) + params.epsilon);
#endif
    finish(0u, 0u, quad, sum);
}
