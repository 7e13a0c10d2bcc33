// One row times a matrix, for decoding token by token. Bandwidth is the limit, not arithmetic.
// The parameters and the epilogue are in lib/product.wgsl.
//
// A workgroup takes `across` column quads. `slices` threads share each quad: they stride through
// the depth side by side, so their reads are adjacent, and then add up their parts.
//
// norm    "rms" puts the row through an RMSNorm first. That only scales it, so the divisor can wait for the finished sum.

#set threads = across * slices
#include "lib/product.wgsl"

#if norm
@bind var<storage, read> norm_weight: array<vec4f>;
#endif

#if slices > 1
var<workgroup> parts: array<vec4f, {{ threads }}>;
  #if norm
var<workgroup> square_parts: array<f32, {{ threads }}>;
  #endif
#endif

@compute @workgroup_size({{ threads }})
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) thread: u32) {
    let quad = tile.x * {{ across }}u + thread % {{ across }}u;
    let column = column_start(min(quad, params.group_quads - 1u));

#if norm
    var squares = 0.0f;
#endif
    var sum = vec4f();
    for (var depth_quad = thread / {{ across }}u; depth_quad < params.input_quads; depth_quad += {{ slices }}u) {
        var x = input[params.input_start + depth_quad];
#if norm
        squares += dot(x, x);
        x *= norm_weight[depth_quad];
#endif
#for k in range(4)
        sum = fma(vec4f(x[{{ k }}]), weight_quad(column + 16u * depth_quad + {{ 4 * k }}u), sum);
#endfor
    }

#if slices > 1
    parts[thread] = sum;
  #if norm
    square_parts[thread] = squares;
  #endif
    workgroupBarrier();
    if (thread >= {{ across }}u) {
        return;
    }
  #for slice in range(1, slices)
    sum += parts[thread + {{ slice * across }}u];
    #if norm
    squares += square_parts[thread + {{ slice * across }}u];
    #endif
  #endfor
#endif
#if norm
    sum /= sqrt(squares / f32(4u * params.input_quads) + params.epsilon);
#endif
    finish(0u, 0u, quad, sum);
}
