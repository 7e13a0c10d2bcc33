// The mean and the variance of each channel, over each run of rows. One thread per quad of each run.
//
// merges    the input is itself the moments of runs, which become those of all `length` rows
//
// Sums are taken about the run's first value, because the one-pass formula cancels when the mean is large.

struct Params {
    rows: u32,
    quads: u32,
    {{ views("output", "input") }}
    length: u32,
    run: u32,  // rows in each but the last
}

@bind var<storage, read> input: array<vec4f>;
#if merges
@bind var<storage, read> input_variances: array<vec4f>;
#endif
@bind var<storage, read_write> variances: array<vec4f>;

fn compute(row: u32, quad: u32) -> vec4f {
    let first = row * params.run;
    let count = {{ "params.length" if merges else "min(params.run, params.length - first)" }};
    let start = params.input_start + first * params.input_stride + quad;
    let origin = input[start];
    var sum = vec4f();
    var squares = vec4f();
#if merges
    for (var i = 0u; i * params.run < count; i++) {
        let weight = f32(min(params.run, count - i * params.run));
        let x = input[start + i * params.input_stride] - origin;
        sum += weight * x;
        squares += weight * fma(x, x, input_variances[i * params.quads + quad]);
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
