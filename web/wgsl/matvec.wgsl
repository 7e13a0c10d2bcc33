// One row times a matrix, for decoding token by token. Bandwidth is the limit, not arithmetic.
// The parameters and the epilogue are in lib/product.wgsl.
//
// A workgroup takes `across` column quads. `slices` threads share each quad: they stride through
// the depth side by side, so their reads are adjacent, and then add up their parts.

#include "lib/product.wgsl"

#if slices > 1
var<workgroup> parts: array<vec4f, {{ across * slices }}>;
#endif

@compute @workgroup_size({{ across * slices }})
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) thread: u32) {
    let quad = tile.x * {{ across }}u + thread % {{ across }}u;
    let column = column_start(min(quad, params.group_quads - 1u));

    var sum = vec4f();
    for (var depth_quad = thread / {{ across }}u; depth_quad < params.input_quads; depth_quad += {{ slices }}u) {
        let x = input[params.input_start + depth_quad];
#for k in range(4)
        sum = fma(vec4f(x[{{ k }}]), weight_quad(column + 16u * depth_quad + {{ 4 * k }}u), sum);
#endfor
    }

#if slices > 1
    parts[thread] = sum;
    workgroupBarrier();
    if (thread >= {{ across }}u) {
        return;
    }
  #for slice in range(1, slices)
    sum += parts[thread + {{ slice * across }}u];
  #endfor
#endif
    finish(0u, 0u, quad, sum);
}
