// A few rows times a matrix, where a tile of 64 rows would be mostly idle and too few tiles would fill the GPU.
// The parameters and the epilogue are in lib/product.wgsl.
//
// As in matvec.wgsl, a workgroup takes `across` column quads, and `slices` threads share each quad's depth.
// A thread keeps a sum for each of `rows` rows, so a weight is read once for them all.
// The slices' sums then meet in workgroup memory, `batch` rows at a time, to stay within 16 KiB.
//
// norm    "layer" puts the rows through a LayerNorm first. Each workgroup repeats it, which costs less than a dispatch.

#from "lib/reduce.wgsl" import reducer
#set threads = across * slices
#set batch = [rows, slices, (512 if norm else 896) // threads] | min
#include "lib/product.wgsl"

// Past the last row, that one is read again.
fn row_start(row: u32) -> u32 {
    return params.input_start + min(row, params.rows - 1u) * params.input_stride;
}

#if norm
@bind var<storage, read> norm_weight: array<vec4f>;
@bind var<storage, read> norm_bias: array<vec4f>;
{{ reducer("total", "vec4f", "a + b", threads) }}

// For up to 4 rows side by side: the scale, and then the shift, that standardise each.
fn statistics(first_row: u32, thread: u32) -> mat2x4f {
    let count = f32(4u * params.input_quads);
    var sums = vec4f();
    for (var quad = thread; quad < params.input_quads; quad += {{ threads }}u) {
  #for r in range([rows, 4] | min)
        sums[{{ r }}] += dot(input[row_start(first_row + {{ r }}u) + quad], vec4f(1.0));
  #endfor
    }
    let means = total(sums, thread) / count;
    var squares = vec4f();
    for (var quad = thread; quad < params.input_quads; quad += {{ threads }}u) {
  #for r in range([rows, 4] | min)
        let x{{ r }} = input[row_start(first_row + {{ r }}u) + quad] - means[{{ r }}];
        squares[{{ r }}] += dot(x{{ r }}, x{{ r }});
  #endfor
    }
    let scales = 1.0 / sqrt(total(squares, thread) / count + 1e-5);
    return mat2x4f(scales, -means * scales);
}
#endif

#if slices > 1
var<workgroup> parts: array<vec4f, {{ batch * threads }}>;  // [row][slice][column quad]

// Each of a batch's results gets a thread to add it up.
fn finish_batch(first_row: u32, count: u32, quad: u32, thread: u32) {
    workgroupBarrier();
    let row = thread / {{ across }}u;
    if (row < count) {
        let first = row * {{ threads }}u + thread % {{ across }}u;
        var sum = parts[first];
  #for slice in range(1, slices)
        sum += parts[first + {{ slice * across }}u];
  #endfor
        finish(first_row + row, 0u, quad, sum);
    }
    workgroupBarrier();
}
#endif

@compute @workgroup_size({{ threads }})
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) thread: u32) {
    let quad = tile.x * {{ across }}u + thread % {{ across }}u;
    let column = column_start(min(quad, params.group_quads - 1u));
    let first_row = tile.y * {{ rows }}u;
#for r in range(rows)
    let start{{ r }} = row_start(first_row + {{ r }}u);
    var sum{{ r }} = vec4f();
  #if norm and r % 4 == 0
    let standard{{ r // 4 }} = statistics(first_row + {{ r }}u, thread);
  #endif
#endfor

    for (var depth_quad = thread / {{ across }}u; depth_quad < params.input_quads; depth_quad += {{ slices }}u) {
        let at = column + 16u * depth_quad;
#for k in range(4)
        let b{{ k }} = weight_quad(at + {{ 4 * k }}u);
#endfor
#if norm
        let scale = norm_weight[depth_quad];
        let shift = norm_bias[depth_quad];
#endif
#for r in range(rows)
        var a{{ r }} = input[start{{ r }} + depth_quad];
  #if norm
        a{{ r }} = fma(a{{ r }} * standard{{ r // 4 }}[0][{{ r % 4 }}] + standard{{ r // 4 }}[1][{{ r % 4 }}], scale, shift);
  #endif
  #for k in range(4)
        sum{{ r }} = fma(vec4f(a{{ r }}[{{ k }}]), b{{ k }}, sum{{ r }});
  #endfor
#endfor
    }

#for r in range(rows)
  #if slices == 1
    finish(first_row + {{ r }}u, 0u, quad, sum{{ r }});
  #else
    parts[{{ r % batch * threads }}u + thread] = sum{{ r }};
    #if (r + 1) % batch == 0 or r + 1 == rows
    finish_batch(first_row + {{ r - r % batch }}u, {{ r % batch + 1 }}u, quad, thread);
    #endif
  #endif
#endfor
}
