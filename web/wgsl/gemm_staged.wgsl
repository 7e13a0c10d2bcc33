// Matrix product and convolution for GPUs: register tiles fed from workgroup memory.
// The parameters and the epilogue are in lib/product.wgsl.
//
// A workgroup of `across` x `down` threads computes one tile of the output. Each thread keeps
// `rows` x `quads` vec4 sums in registers, `down` rows and `across` quads apart, so that
// neighbouring threads touch neighbouring addresses. Depth advances by `slab` quads. Weights are
// decoded once per workgroup, on their way into workgroup memory.
//
// component    f32, or f16: a slab is then staged and summed in f16, and the slabs' sums are added in f32

#set halves = component == "f16"
#if halves
enable f16;
#endif

#set threads = across * down
#set tile_rows = down * rows
#set tile_quads = across * quads
#include "lib/product.wgsl"
#include "lib/tile.wgsl"
#import "lib/slab.wgsl" as slabs with context

alias Quad = vec4<{{ component }}>;
// The arrays are nested so that each index is either a constant or fixed for the thread. Its bounds check then
// leaves the loop, whereas `tile[x + 48]` costs three instructions at every access.
#set row_sets = across // slab
#set depths = threads // tile_quads
var<workgroup> input_tile: {{ nested("Quad", slabs.input_loads, row_sets, down, slab) }};  // rows, then depth quads
var<workgroup> weight_tile: {{ nested("Quad", slabs.weight_loads, depths, quads, across) }};  // depths, then column quads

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
{{ slabs.fetch_first() }}

    for (var depth_quad = tile.first_depth; depth_quad < tile.stop_depth; depth_quad += {{ slab }}u) {
#for i in range(slabs.input_loads)
        input_tile[{{ i }}][thread / {{ down * slab }}u][thread / {{ slab }}u % {{ down }}u][thread % {{ slab }}u] = {{ slabs.narrowed(component, "next_input%d" % i) }};
#endfor
#for i in range(slabs.weight_loads)
        weight_tile[{{ i }}][thread / {{ tile_quads }}u][y % {{ quads }}u][x] = Quad(next_weight{{ i }});
#endfor
        workgroupBarrier();
{{ slabs.fetch_next() }}

#set into = "part" if halves else "sum"
#for r in range(rows) if halves
        {% for q in range(quads) %}var part{{ r }}_{{ q }} = Quad(); {% endfor +%}
#endfor
#for s in range(slab)
        {
  #for r in range(rows)
            let a{{ r }} = input_tile[{{ r // row_sets }}][{{ r % row_sets }}][y][{{ s }}];
  #endfor
  #for k in range(4)
    #for q in range(quads)
            let b{{ k }}_{{ q }} = weight_tile[{{ (4 * s + k) // depths }}][{{ (4 * s + k) % depths }}][{{ q }}][x];
      #for r in range(rows)
            {{ into }}{{ r }}_{{ q }} = fma(Quad(a{{ r }}[{{ k }}]), b{{ k }}_{{ q }}, {{ into }}{{ r }}_{{ q }});
      #endfor
    #endfor
  #endfor
        }
#endfor
#for r in range(rows) if halves
        {% for q in range(quads) %}sum{{ r }}_{{ q }} += vec4f(part{{ r }}_{{ q }}); {% endfor +%}
#endfor
        workgroupBarrier();
    }

#for r in range(rows)
  #for q in range(quads)
    finish(tile.first_row + y + {{ r * down }}u, tile.group, tile.first_quad + x + {{ q * across }}u, sum{{ r }}_{{ q }});
  #endfor
#endfor
}
