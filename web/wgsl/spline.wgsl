// One coupling of VITS's duration flow, in reverse: (a, b) becomes (spline^-1(b), a).
//
// The spline is rational-quadratic (Durkan et al., "Neural Spline Flows", 2019), with `bins` bins
// on [-bound, bound], and is the identity outside. One thread per row.

struct Params {
    rows: u32,
    quads: u32,
    {{ views("output", "knots") }}
    bound: f32,
    logit_scale: f32,
}

@bind var<storage, read> input: array<vec4f>;
@bind var<storage, read> knots: array<f32>;  // per row: widths, heights, inner slopes; all unnormalised

const BINS = {{ bins }}u;
const SMALLEST = 1e-3;

fn bin_edges(start: u32) -> array<f32, {{ bins + 1 }}> {
    var peak = knots[start];
    for (var i = 1u; i < BINS; i++) {
        peak = max(peak, knots[start + i]);
    }
    var edges: array<f32, {{ bins + 1 }}>;
    for (var i = 0u; i < BINS; i++) {
        edges[i + 1u] = edges[i] + exp((knots[start + i] - peak) * params.logit_scale);
    }
    let spread = (1.0 - SMALLEST * f32(BINS)) / edges[BINS];
    for (var i = 0u; i <= BINS; i++) {
        edges[i] = params.bound * (2.0 * (SMALLEST * f32(i) + spread * edges[i]) - 1.0);
    }
    return edges;
}

fn slope_at(start: u32, edge: u32) -> f32 {
    if (edge == 0u || edge == BINS) {
        return 1.0;
    }
    let x = knots[start + 2u * BINS + edge - 1u];
    return SMALLEST + max(x, 0.0) + log(1.0 + exp(-abs(x)));
}

fn compute(row: u32, quad: u32) -> vec4f {
    let pair = input[row];
    if (abs(pair.y) > params.bound) {
        return vec4f(pair.yx, 0.0, 0.0);
    }
    let start = 4u * (params.knots_start + row * params.knots_stride);
    var xs = bin_edges(start);
    var ys = bin_edges(start + BINS);
    var bin = 0u;
    for (var i = 1u; i < BINS; i++) {
        bin += u32(pair.y >= ys[i]);
    }

    let width = xs[bin + 1u] - xs[bin];
    let height = ys[bin + 1u] - ys[bin];
    let rise = pair.y - ys[bin];
    let chord = height / width;
    let left = slope_at(start, bin);
    let bend = rise * (left + slope_at(start, bin + 1u) - 2.0 * chord);
    let a = height * (chord - left) + bend;
    let b = height * left - bend;
    let c = -chord * rise;
    let root = 2.0 * c / (-b - sqrt(max(b * b - 4.0 * a * c, 0.0)));
    return vec4f(xs[bin] + root * width, pair.x, 0.0, 0.0);
}

#include "lib/each_quad.wgsl"
