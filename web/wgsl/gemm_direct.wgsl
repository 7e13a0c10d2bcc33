// Matrix product and convolution without workgroup memory, for adapters where barriers are dear.
// The parameters and the epilogue are in lib/product.wgsl.
//
// A workgroup is one line of `across` threads, which all work on the same `rows` rows. Each thread
// keeps `rows` x `quads` vec4 sums. An input address is thus the same for the whole workgroup,
// which lets a compiler load the value once and broadcast it.

#include "lib/product.wgsl"

#set tile_quads = across * quads

@compute @workgroup_size({{ across }})
fn main(
    @builtin(workgroup_id) tile: vec3u,
    @builtin(num_workgroups) tiles: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let tiles_per_group = (params.group_quads + {{ tile_quads - 1 }}u) / {{ tile_quads }}u;
    let group = tile.x / tiles_per_group;
    let first_quad = (tile.x % tiles_per_group) * {{ tile_quads }}u + thread;
    let first_row = (tile.y + tile.z * tiles.y) * {{ rows }}u;

#for q in range(quads)
    let column{{ q }} = column_start(matrix_quad(group, min(first_quad + {{ q * across }}u, params.group_quads - 1u)));
    {% for r in range(rows) %}var sum{{ r }}_{{ q }} = vec4f(); {% endfor +%}
#endfor

    for (var depth_quad = 0u; depth_quad < params.depth_quads; depth_quad++) {
        let tap = locate(depth_quad, group);
#for q in range(quads)
  #for k in range(4)
        let b{{ k }}_{{ q }} = weight_quad(column{{ q }} + 16u * depth_quad + {{ 4 * k }}u);
  #endfor
#endfor
#for r in range(rows)
        let a{{ r }} = gather(first_row + {{ r }}u, tap);
  #for q in range(quads)
    #for k in range(4)
        sum{{ r }}_{{ q }} = fma(vec4f(a{{ r }}[{{ k }}]), b{{ k }}_{{ q }}, sum{{ r }}_{{ q }});
    #endfor
  #endfor
#endfor
    }

#for r in range(rows)
  #for q in range(quads)
    finish(first_row + {{ r }}u, group, first_quad + {{ q * across }}u, sum{{ r }}_{{ q }});
  #endfor
#endfor
}
