// output[row] = mean[source] + noise[row] * exp(log_deviation[source]), where source = sources[row].
// This is how VITS stretches phonemes to frames. One thread per quad.

struct Params {
    rows: u32,
    quads: u32,
    {{ views("output", "statistics") }}
}

@bind var<storage, read> statistics: array<vec4f>;  // per row: means, then log deviations
@bind var<storage, read> sources: array<vec4u>;
@bind var<storage, read> noise: array<vec4f>;

fn compute(row: u32, quad: u32) -> vec4f {
    let at = params.statistics_start + sources[row].x * params.statistics_stride + quad;
    return statistics[at] + noise[row * params.quads + quad] * exp(statistics[at + params.quads]);
}

#include "lib/each_quad.wgsl"
