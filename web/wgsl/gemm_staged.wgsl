// Matrix product and convolution for GPUs: register tiles fed from workgroup memory.
// The parameters and the epilogue are in lib/product.wgsl.
//
// A workgroup of `across` x `down` threads computes one tile of the output. Each thread keeps
// `rows` x `quads` vec4 sums in registers, `down` rows and `across` quads apart, so that
// neighbouring threads touch neighbouring addresses. Depth advances by `slab` quads: the next
// slab is fetched into registers while the current one is multiplied. Weights are decoded once
// per workgroup, on their way into workgroup memory.

#include "lib/product.wgsl"

#set threads = across * down
#set tile_rows = down * rows
#set tile_quads = across * quads
#set input_loads = tile_rows * slab // threads
#set weight_loads = tile_quads * slab * 4 // threads

var<workgroup> input_tile: array<vec4f, {{ tile_rows * slab }}>;  // [row][depth quad]
var<workgroup> weight_tile: array<vec4f, {{ tile_quads * slab * 4 }}>;  // [depth][column quad]

#macro fetch(first_quad)
        let tap = locate({{ first_quad }} + thread % {{ slab }}u, group);
  #for i in range(input_loads)
        next_input{{ i }} = gather(loaded_row + {{ i * threads // slab }}u, tap);
  #endfor
  #for i in range(weight_loads)
        next_weight{{ i }} = weight_quad(loaded_weight + 16u * {{ first_quad }} + {{ 4 * i * threads // tile_quads }}u);
  #endfor
#endmacro

@compute @workgroup_size({{ threads }})
fn main(
    @builtin(workgroup_id) tile: vec3u,
    @builtin(num_workgroups) tiles: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let tiles_per_group = (params.group_quads + {{ tile_quads - 1 }}u) / {{ tile_quads }}u;
    let group = tile.x / tiles_per_group;
    let first_quad = (tile.x % tiles_per_group) * {{ tile_quads }}u;
    let first_row = (tile.y + tile.z * tiles.y) * {{ tile_rows }}u;
    let x = thread % {{ across }}u;
    let y = thread / {{ across }}u;
#if in_parts
    let first_depth = group * params.part_quads;
    let stop_depth = min(first_depth + params.part_quads, params.depth_quads);
#else
    let first_depth = 0u;
    let stop_depth = params.depth_quads;
#endif

    let loaded_row = first_row + thread / {{ slab }}u;
    let loaded_quad = min(first_quad + thread % {{ tile_quads }}u, params.group_quads - 1u);
    let loaded_weight = column_start(matrix_quad(group, loaded_quad)) + 4u * (thread / {{ tile_quads }}u);

#for r in range(rows)
    {% for q in range(quads) %}var sum{{ r }}_{{ q }} = vec4f(); {% endfor +%}
#endfor
    {% for i in range(input_loads) %}var next_input{{ i }}: vec4f; {% endfor +%}
    {% for i in range(weight_loads) %}var next_weight{{ i }}: vec4f; {% endfor +%}
    {
{{ fetch("first_depth") }}
    }

    for (var depth_quad = first_depth; depth_quad < stop_depth; depth_quad += {{ slab }}u) {
#for i in range(input_loads)
        input_tile[thread + {{ i * threads }}u] = next_input{{ i }};
#endfor
#for i in range(weight_loads)
        weight_tile[thread + {{ i * threads }}u] = next_weight{{ i }};
#endfor
        workgroupBarrier();

        let ahead = min(depth_quad + {{ slab }}u, stop_depth - {{ slab }}u);
{{ fetch("ahead") }}

#for s in range(slab)
        {
  #for r in range(rows)
            let a{{ r }} = input_tile[y * {{ slab }}u + {{ r * down * slab + s }}u];
  #endfor
  #for k in range(4)
    #for q in range(quads)
            let b{{ k }}_{{ q }} = weight_tile[x + {{ (4 * s + k) * tile_quads + q * across }}u];
      #for r in range(rows)
            sum{{ r }}_{{ q }} = fma(vec4f(a{{ r }}[{{ k }}]), b{{ k }}_{{ q }}, sum{{ r }}_{{ q }});
      #endfor
    #endfor
  #endfor
        }
#endfor
        workgroupBarrier();
    }

#for r in range(rows)
  #for q in range(quads)
    finish(first_row + y + {{ r * down }}u, group, first_quad + x + {{ q * across }}u, sum{{ r }}_{{ q }});
  #endfor
#endfor
}
