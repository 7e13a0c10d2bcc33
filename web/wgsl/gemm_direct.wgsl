// Matrix product and convolution without workgroup memory, for adapters where barriers are dear.
// The parameters and the epilogue are in lib/product.wgsl.
//
// A workgroup is one line of `across` threads, which all work on the same `rows` rows. Each thread
// keeps `rows` x `quads` vec4 sums. An input address is thus the same for the whole workgroup,
// which lets a compiler load the value once and broadcast it.
//
// lanes    above 1, we do that ourselves: this many lanes of a subgroup each load one row for all.
//          It must not exceed the smallest subgroup, and assumes nothing else about subgroups.

#if lanes > 1
enable subgroups;
#endif

#set tile_rows = rows
#set tile_quads = across * quads
#include "lib/product.wgsl"
#include "lib/tile.wgsl"

@compute @workgroup_size({{ across }})
fn main(
    @builtin(workgroup_id) place: vec3u,
    @builtin(num_workgroups) places: vec3u,
    @builtin(local_invocation_index) thread: u32,
#if lanes > 1
    @builtin(subgroup_invocation_id) lane: u32,
#endif
) {
    let tile = tile_at(place, places);
#for q in range(quads)
    let column{{ q }} = tile_column(tile, thread + {{ q * across }}u);
    {% for r in range(rows) %}var sum{{ r }}_{{ q }} = vec4f(); {% endfor +%}
#endfor

    for (var depth_quad = tile.first_depth; depth_quad < tile.stop_depth; depth_quad++) {
        let tap = locate(depth_quad, tile.group);
#for q in range(quads)
  #for k in range(4)
        let b{{ k }}_{{ q }} = weight_quad(column{{ q }} + 16u * depth_quad + {{ 4 * k }}u);
  #endfor
#endfor
#for r in range(rows)
  #if lanes == 1
        let a{{ r }} = gather(tile.first_row + {{ r }}u, tap);
  #else
    #if r % lanes == 0
        let loaded{{ r }} = gather(tile.first_row + {{ r }}u + lane % {{ lanes }}u, tap);
    #endif
        let a{{ r }} = subgroupBroadcast(loaded{{ r - r % lanes }}, {{ r % lanes }}u);
  #endif
  #for q in range(quads)
    #for k in range(4)
        sum{{ r }}_{{ q }} = fma(vec4f(a{{ r }}[{{ k }}]), b{{ k }}_{{ q }}, sum{{ r }}_{{ q }});
    #endfor
  #endfor
#endfor
    }

#for r in range(rows)
  #for q in range(quads)
    finish(tile.first_row + {{ r }}u, tile.group, tile.first_quad + thread + {{ q * across }}u, sum{{ r }}_{{ q }});
  #endfor
#endfor
}
