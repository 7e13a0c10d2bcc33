// A running median along the channels, which are mirrored at both ends. One thread per quad.
//
// taps    how many values each median takes: an odd number

struct Params {
    rows: u32,
    quads: u32,
    {{ views("output", "input") }}
    channels: u32,
}

@bind var<storage, read> input: array<f32>;

fn gather(row: u32, places: vec4i) -> vec4f {
    let last = i32(params.channels) - 1;
    let mirrored = max(last - abs(last - abs(places)), vec4i());
    let at = 4u * (params.input_start + row * params.input_stride) + vec4u(mirrored);
    return vec4f(input[at.x], input[at.y], input[at.z], input[at.w]);
}

fn compute(row: u32, quad: u32) -> vec4f {
    let first = i32(4u * quad) + vec4i(0, 1, 2, 3) - {{ taps // 2 }};
#for tap in range(taps)
    var x{{ tap }} = gather(row, first + {{ tap }});
#endfor
    // A selection sort, as far as the middle.
#for low in range(taps // 2 + 1)
  #for high in range(low + 1, taps)
    {
        let larger = max(x{{ low }}, x{{ high }});
        x{{ low }} = min(x{{ low }}, x{{ high }});
        x{{ high }} = larger;
    }
  #endfor
#endfor
    return select(vec4f(), x{{ taps // 2 }}, 4u * quad + vec4u(0u, 1u, 2u, 3u) < vec4u(params.channels));
}

#include "lib/each_quad.wgsl"
