// Matrix product and convolution on a GPU's matrix units, through Chrome's draft of subgroup matrices.
// The parameters and the epilogue are in lib/product.wgsl.
//
// unit         the shape and the component type of one hardware product; sums are f32
// tile_rows, tile_quads, slab    as in gemm_staged.wgsl, whose staging this shares
//
// Four subgroups take a quarter of the tile each, as `down` x `across` fragments of the unit's
// shape. `threads` is four of the largest subgroup. If the driver picks smaller ones, the spare
// subgroups repeat the first four's work, which keeps control flow uniform.

enable subgroups;
enable chromium_experimental_subgroup_matrix;
#if unit.component == "f16"
enable f16;
#endif
// The offsets differ between subgroups but not within one, which is what the hardware needs.
diagnostic(off, chromium.subgroup_matrix_uniformity);

#include "lib/product.wgsl"
#include "lib/tile.wgsl"
#import "lib/slab.wgsl" as slabs with context

#set down = tile_rows // 2 // unit.rows
#set across = 2 * tile_quads // unit.columns
#set fragment_quads = unit.rows * unit.columns // 4
// Rows are padded by 16 bytes, against bank conflicts.
#set padding = 8 if unit.component == "f16" else 4
#set input_pitch = 4 * slab + padding
#set weight_pitch = 4 * tile_quads + padding

alias Left = subgroup_matrix_left<{{ unit.component }}, {{ unit.depth }}, {{ unit.rows }}>;
alias Right = subgroup_matrix_right<{{ unit.component }}, {{ unit.columns }}, {{ unit.depth }}>;
alias Sums = subgroup_matrix_result<f32, {{ unit.columns }}, {{ unit.rows }}>;

var<workgroup> input_tile: array<{{ unit.component }}, {{ tile_rows * input_pitch }}>;  // [row][depth]
var<workgroup> weight_tile: array<{{ unit.component }}, {{ 4 * slab * weight_pitch }}>;  // [depth][column]
var<workgroup> fragments: array<f32, {{ 16 * fragment_quads }}>;  // [quarter][row][column]

#macro stage(array, at, value)
        {
            let quad = vec4<{{ unit.component }}>({{ value }});
            {% for k in range(4) %}{{ array }}[{{ at }} + {{ k }}u] = quad[{{ k }}]; {% endfor +%}
        }
#endmacro

// A fragment's layout in registers is the driver's secret, so sums reach the epilogue through memory.
fn finish_fragments(tile: Tile, first_row: u32, first_quad: u32, thread: u32) {
    workgroupBarrier();
    for (var index = thread; index < {{ 4 * fragment_quads }}u; index += {{ threads }}u) {
        let quarter = index / {{ fragment_quads }}u;
        let row = quarter / 2u * {{ tile_rows // 2 }}u + index / {{ unit.columns // 4 }}u % {{ unit.rows }}u;
        let quad = quarter % 2u * {{ tile_quads // 2 }}u + index % {{ unit.columns // 4 }}u;
        let at = 4u * index;
        let sum = vec4f(fragments[at], fragments[at + 1u], fragments[at + 2u], fragments[at + 3u]);
        finish(tile.first_row + first_row + row, tile.group, tile.first_quad + first_quad + quad, sum);
    }
    workgroupBarrier();
}

@compute @workgroup_size({{ threads }})
fn main(
    @builtin(workgroup_id) place: vec3u,
    @builtin(num_workgroups) places: vec3u,
    @builtin(local_invocation_index) thread: u32,
    @builtin(subgroup_id) subgroup: u32,
) {
    let tile = tile_at(place, places);
    let quarter = subgroup % 4u;
    let left_start = quarter / 2u * {{ tile_rows // 2 * input_pitch }}u;
    let right_start = quarter % 2u * {{ 2 * tile_quads }}u;
    let input_at = thread / {{ slab }}u * {{ input_pitch }}u + thread % {{ slab }}u * 4u;
    let weight_at = thread / {{ tile_quads }}u * {{ weight_pitch }}u + thread % {{ tile_quads }}u * 4u;
#for r in range(down)
    {% for c in range(across) %}var sums{{ r }}_{{ c }} = Sums(); {% endfor +%}
#endfor
{{ slabs.fetch_first() }}

    for (var depth_quad = tile.first_depth; depth_quad < tile.stop_depth; depth_quad += {{ slab }}u) {
#for i in range(slabs.input_loads)
{{ stage("input_tile", "input_at + %du" % (i * threads // slab * input_pitch), slabs.narrowed(unit.component, "next_input%d" % i)) }}
#endfor
#for i in range(slabs.weight_loads)
{{ stage("weight_tile", "weight_at + %du" % (i * threads // tile_quads * weight_pitch), "next_weight%d" % i) }}
#endfor
        workgroupBarrier();
{{ slabs.fetch_next() }}

#for k in range(0, 4 * slab, unit.depth)
        {
  #for c in range(across)
            let b{{ c }} = subgroupMatrixLoad<Right, row_major>(&weight_tile, right_start + {{ k * weight_pitch + c * unit.columns }}u, {{ weight_pitch }}u);
  #endfor
  #for r in range(down)
            let a{{ r }} = subgroupMatrixLoad<Left, row_major>(&input_tile, left_start + {{ r * unit.rows * input_pitch + k }}u, {{ input_pitch }}u);
    #for c in range(across)
            sums{{ r }}_{{ c }} = subgroupMatrixMultiplyAccumulate(a{{ r }}, b{{ c }}, sums{{ r }}_{{ c }});
    #endfor
  #endfor
        }
#endfor
        workgroupBarrier();
    }

    // A loop, so that the epilogue is compiled once.
    for (var fragment = 0u; fragment < {{ down * across }}u; fragment++) {
#for index in range(down * across)
        if (fragment == {{ index }}u) {
            subgroupMatrixStore<row_major>(&fragments, quarter * {{ 4 * fragment_quads }}u, sums{{ index // across }}_{{ index % across }}, {{ unit.columns }}u);
        }
#endfor
        finish_fragments(tile, fragment / {{ across }}u * {{ unit.rows }}u, fragment % {{ across }}u * {{ unit.columns // 4 }}u, thread);
    }
}
