// The entry point of a kernel with one thread per output quad. The kernel defines
// compute(row, quad), and Params with rows, quads, output_start and output_stride.

@bind var<uniform> params: Params;
@bind var<storage, read_write> output: array<{{ "vec2u" if f16_output else "vec4f" }}>;
#include "lib/segments.wgsl"
#if f16_output
#include "lib/halves.wgsl"
#endif

@compute @workgroup_size({{ threads }})
fn main(
    @builtin(workgroup_id) place: vec3u,
    @builtin(num_workgroups) places: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let index = (place.y + place.z * places.y) * {{ threads }}u + thread;
    let row = index / params.quads;
    let quad = index % params.quads;
    if (row < params.rows) {
        var value = vec4f();
        if (!is_gap(row)) {
            value = compute(row, quad);
        }
        output[params.output_start + row * params.output_stride + quad] = {{ "pack_quad(value)" if f16_output else "value" }};
    }
}
