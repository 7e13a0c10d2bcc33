// The recurrence of an LSTM, over a run of steps. The input's share of the gates is a product that comes before.
//
// hidden       the units of one direction
// precision    of the recurrent matrix
//
// A workgroup takes one direction of one segment. A thread takes one unit, whose gates are one quad: input, forget,
// cell, output.
// The second direction runs from the last row to the first. A step needs every unit's last output, so these are
// in workgroup memory, twice over: a step writes the copy that it does not read, and needs only one barrier.

struct Params {
    directions: u32,
    first_step: u32,
    stop_step: u32,
    panel_size: u32,
    {{ views("gates", "output", "state") }}
}

@bind var<uniform> params: Params;
@bind var<storage, read> spans: array<vec4u>;  // each segment's first row, and its length
@bind var<storage, read> gates: array<vec4f>;
@bind var<storage, read_write> output: array<f32>;
@bind var<storage, read_write> state: array<f32>;  // for each direction: the outputs, then the cells
#include "lib/weights.wgsl"
#set activation = none
#include "lib/activation.wgsl"

var<workgroup> outputs: array<f32, {{ 2 * hidden }}>;

@compute @workgroup_size({{ hidden }})
fn main(@builtin(workgroup_id) place: vec3u, @builtin(local_invocation_index) unit: u32) {
    let direction = place.x;
    let span = spans[place.y];
    let quad = direction * {{ hidden }}u + unit;
    let column = column_start(quad);
    let saved = 4u * (params.state_start + (place.y * params.directions + direction) * params.state_stride) + unit;
    var own = state[saved];
    var cell = state[saved + {{ hidden }}u];

    for (var step = params.first_step; step < min(params.stop_step, span.y); step++) {
        let copy = (step % 2u) * {{ hidden }}u;
        outputs[copy + unit] = own;
        workgroupBarrier();

        // Four sums, so that each multiply-add need not wait for the one before.
        {% for k in range(4) %}var sum{{ k }} = vec4f(); {% endfor +%}
        for (var depth = 0u; depth < {{ hidden }}u; depth += 4u) {
#for k in range(4)
            sum{{ k }} += outputs[copy + depth + {{ k }}u] * weight_quad(column + 4u * depth + {{ 4 * k }}u);
#endfor
        }
        let row = span.x + select(step, span.y - 1u - step, direction == 1u);
        let total = rescale(sum0 + sum1 + sum2 + sum3, quad) + gates[params.gates_start + row * params.gates_stride + quad];
        let opened = sigmoid(total);
        cell = opened.y * cell + opened.x * safe_tanh(total).z;
        own = opened.w * safe_tanh(vec4f(cell)).x;
        output[4u * (params.output_start + row * params.output_stride) + quad] = own;
    }
    state[saved] = own;
    state[saved + {{ hidden }}u] = cell;
}
