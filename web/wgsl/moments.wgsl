// The mean and the variance of each channel, over each run of a segment's rows. One thread per quad of each run.
// Every segment has room for `most_runs` of them.
//
// merges    the input is itself the moments of runs, which become those of whole segments
//
// Sums are taken about the run's first value, because the one-pass formula cancels when the mean is large.

struct Params {
    rows: u32,
    quads: u32,
    {{ views("output", "input") }}
    most_runs: u32,
}

struct Span {
    first: u32,
    rows: u32,
    @size(8) run: u32,  // rows in each but the last
}

@bind var<storage, read> spans: array<Span>;
@bind var<storage, read> input: array<vec4f>;
#if merges
@bind var<storage, read> input_variances: array<vec4f>;
#endif
@bind var<storage, read_write> variances: array<vec4f>;

fn compute(row: u32, quad: u32) -> vec4f {
#if merges
    let span = spans[row];
    let first = row * params.most_runs;
    let count = span.rows;
#else
    let span = spans[row / params.most_runs];
    let skipped = min(row % params.most_runs * span.run, span.rows - 1u);
    let first = span.first + skipped;
    let count = min(span.run, span.rows - skipped);
#endif
    let start = params.input_start + first * params.input_stride + quad;
    let origin = input[start];
    var sum = vec4f();
    var squares = vec4f();
#if merges
    for (var i = 0u; i * span.run < count; i++) {
        let weight = f32(min(span.run, count - i * span.run));
        let x = input[start + i * params.input_stride] - origin;
        sum += weight * x;
        squares += weight * fma(x, x, input_variances[(first + i) * params.quads + quad]);
    }
#else
    for (var i = 0u; i < count; i++) {
        let x = input[start + i * params.input_stride] - origin;
        sum += x;
        squares = fma(x, x, squares);
    }
#endif
    let shift = sum / f32(count);
    variances[row * params.quads + quad] = max(squares / f32(count) - shift * shift, vec4f());
    return origin + shift;
}

#include "lib/each_quad.wgsl"
