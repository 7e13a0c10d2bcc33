// activate(x, quad): the function named by `activation`, on channels 4 * quad to 4 * quad + 3.

// Metal's own tanh gives NaN above about 44.
fn safe_tanh(x: vec4f) -> vec4f {
    return 1.0 - 2.0 / (exp(2.0 * clamp(x, vec4f(-15.0), vec4f(15.0))) + 1.0);
}

fn sigmoid(x: vec4f) -> vec4f {
    return 1.0 / (1.0 + exp(min(-x, vec4f(80.0))));
}

#if activation == "snake"
@bind var<storage, read> alpha: array<vec4f>;
#include "lib/sine.wgsl"
#endif

fn activate(x: vec4f, quad: u32) -> vec4f {
#if activation == "gelu"
    // WGSL has no erf: Abramowitz and Stegun 7.1.26, good to 1.5e-7.
    let z = min(abs(x) * 0.7071067812, vec4f(9.0));
    let t = 1.0 / (1.0 + 0.3275911 * z);
    let series = 0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429)));
    let tail = 0.5 * t * series * exp(-z * z);
    return x * select(tail, 1.0 - tail, x > vec4f());
#elif activation == "tanh_gelu"
    return x * sigmoid(1.595769122 * x * (1.0 + 0.044715 * x * x));
#elif activation.slope is defined
    return max(x, {{ activation.slope }} * x);
#elif activation == "sigmoid"
    return sigmoid(x);
#elif activation == "relu"
    return max(x, vec4f());
#elif activation == "sqrt"
    return sqrt(max(x, vec4f()));
#elif activation == "elu"
    return select(exp(min(x, vec4f())) - 1.0, x, x > vec4f());
#elif activation == "silu"
    return x * sigmoid(x);
#elif activation == "tanh"
    return safe_tanh(x);
#elif activation == "snake"
    return x + sine_squared(alpha[quad] * x) / (alpha[quad] + 1e-9);
#else
    return x;
#endif
}
