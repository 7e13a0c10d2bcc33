// Nothing but a copy, for the benchmark: the memory rate that no kernel on this adapter can pass.

struct Params {
    quads: u32,
}

@bind var<uniform> params: Params;
@bind var<storage, read> input: array<vec4f>;
@bind var<storage, read_write> output: array<vec4f>;

@compute @workgroup_size({{ threads }})
fn main(@builtin(global_invocation_id) place: vec3u) {
    if (place.x < params.quads) {
        output[place.x] = input[place.x];
    }
}
