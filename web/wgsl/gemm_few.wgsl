// A few rows times a matrix, where a tile of 64 rows would be mostly idle and too few tiles would fill the GPU.
// The parameters and the epilogue are in lib/product.wgsl.
//
// As in matvec.wgsl, a workgroup takes `across` column quads, and `slices` threads share each quad's depth.
// A thread keeps a sum for each of the `rows` rows, so every weight is read once.
// The slices' sums then meet in workgroup memory, `batch` rows at a time, to stay within 16 KiB.

#set threads = across * slices
#set batch = [rows, slices, 896 // threads] | min
#include "lib/product.wgsl"

var<workgroup> parts: array<vec4f, {{ batch * threads }}>;  // [row][slice][column quad]

// Each of a batch's results gets a thread to add it up.
fn finish_batch(first_row: u32, quad: u32, thread: u32) {
    workgroupBarrier();
    let row = thread / {{ across }}u;
    if (row < {{ batch }}u) {
        let first = row * {{ threads }}u + thread % {{ across }}u;
        var sum = parts[first];
#for slice in range(1, slices)
        sum += parts[first + {{ slice * across }}u];
#endfor
        finish(first_row + row, 0u, quad, sum);
    }
    workgroupBarrier();
}

@compute @workgroup_size({{ threads }})
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) thread: u32) {
    let quad = tile.x * {{ across }}u + thread % {{ across }}u;
    let column = column_start(min(quad, params.group_quads - 1u));
    {% for r in range(rows) %}var sum{{ r }} = vec4f(); {% endfor +%}

    for (var depth_quad = thread / {{ across }}u; depth_quad < params.input_quads; depth_quad += {{ slices }}u) {
        let at = column + 16u * depth_quad;
#for k in range(4)
        let b{{ k }} = weight_quad(at + {{ 4 * k }}u);
#endfor
#for r in range(rows)
        let a{{ r }} = input[params.input_start + {{ r }}u * params.input_stride + depth_quad];
  #for k in range(4)
        sum{{ r }} = fma(vec4f(a{{ r }}[{{ k }}]), b{{ k }}, sum{{ r }});
  #endfor
#endfor
    }

#for r in range(rows)
    parts[{{ r % batch * threads }}u + thread] = sum{{ r }};
  #if (r + 1) % batch == 0 or r + 1 == rows
    finish_batch({{ r - r % batch }}u, quad, thread);
  #endif
#endfor
}
