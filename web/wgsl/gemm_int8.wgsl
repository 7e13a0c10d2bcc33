// Matrix product and convolution of int8 weights by packed dot products, four multiplications at a time.
// The parameters and the epilogue are in lib/product.wgsl.
//
// The threads and their sums are laid out as in gemm_staged.wgsl. Depth advances by 32. On the way
// into workgroup memory, each run of 32 inputs is rounded to int8 with a scale of its own, and the
// weights, stored as 4 columns to a word, are transposed to 4 depths to a word.

#set threads = across * down
#set tile_rows = down * rows
#set tile_quads = across * quads
#include "lib/product.wgsl"
#include "lib/tile.wgsl"

var<workgroup> input_tile: array<vec4u, {{ 2 * tile_rows }}>;  // [half of the run][row]
var<workgroup> scales: array<f32, {{ tile_rows }}>;
var<workgroup> weight_tile: array<vec4u, {{ 8 * tile_quads }}>;  // [depth quad][column quad]

fn stage_inputs(tile: Tile, row: u32, depth_quad: u32) {
    var peaks = vec4f(1e-30);
#for s in range(8)
    let x{{ s }} = gather(tile.first_row + row, locate(depth_quad + {{ s }}u, tile.group));
    peaks = max(peaks, abs(x{{ s }}));
#endfor
    let peak = max(max(peaks.x, peaks.y), max(peaks.z, peaks.w));
    let shrink = 1.0 / peak;
#for half in range(2)
    input_tile[row + {{ half * tile_rows }}u] = vec4u({% for s in range(4) %}pack4x8snorm(x{{ 4 * half + s }} * shrink), {% endfor %});
#endfor
    scales[row] = peak / (127.0 * 127.0);
}

fn stage_weights(tile: Tile, index: u32, depth_quad: u32) {
    let at = tile_column(tile, index % {{ tile_quads }}u) + 16u * (depth_quad + index / {{ tile_quads }}u);
    let words = vec4u(weights[at], weights[at + 4u], weights[at + 8u], weights[at + 12u]);
    weight_tile[index] = vec4u({% for c in range(4) %}pack4xU8(words >> vec4u({{ 8 * c }}u)), {% endfor %});
}

fn dots(a: u32, b: vec4u) -> vec4i {
    return vec4i(dot4I8Packed(a, b.x), dot4I8Packed(a, b.y), dot4I8Packed(a, b.z), dot4I8Packed(a, b.w));
}

@compute @workgroup_size({{ threads }})
fn main(
    @builtin(workgroup_id) place: vec3u,
    @builtin(num_workgroups) places: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let tile = tile_at(place, places);
    let x = thread % {{ across }}u;
    let y = thread / {{ across }}u;
#for r in range(rows)
    {% for q in range(quads) %}var sum{{ r }}_{{ q }} = vec4f(); {% endfor +%}
#endfor

    for (var depth_quad = tile.first_depth; depth_quad < tile.stop_depth; depth_quad += 8u) {
        for (var row = thread; row < {{ tile_rows }}u; row += {{ threads }}u) {
            stage_inputs(tile, row, depth_quad);
        }
        for (var index = thread; index < {{ 8 * tile_quads }}u; index += {{ threads }}u) {
            stage_weights(tile, index, depth_quad);
        }
        workgroupBarrier();

#for q in range(quads)
  #for s in range(8)
        let b{{ s }}_{{ q }} = weight_tile[x + {{ s * tile_quads + q * across }}u];
  #endfor
  #for r in range(rows)
        {
            let row = y + {{ r * down }}u;
            let a0 = input_tile[row];
            let a1 = input_tile[row + {{ tile_rows }}u];
            var whole = vec4i();
    #for s in range(8)
            whole += dots(a{{ s // 4 }}[{{ s % 4 }}], b{{ s }}_{{ q }});
    #endfor
            sum{{ r }}_{{ q }} = fma(vec4f(whole), vec4f(scales[row]), sum{{ r }}_{{ q }});
        }
  #endfor
#endfor
        workgroupBarrier();
    }

#for r in range(rows)
  #for q in range(quads)
    finish(tile.first_row + y + {{ r * down }}u, tile.group, tile.first_quad + x + {{ q * across }}u, sum{{ r }}_{{ q }});
  #endfor
#endfor
}
