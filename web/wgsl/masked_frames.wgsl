// Lists the frames in which each codebook is still masked, for a product with `picks`. One thread per codebook.

struct Params {
    frames: u32,
    codes_stride: u32,
    picked_stride: u32,
    mask_id: u32,
}

@bind var<uniform> params: Params;
@bind var<storage, read> codes: array<u32>;
@bind var<storage, read_write> picked: array<u32>;  // for each codebook: how many, and then which

@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) place: vec3u) {
    let first = 4u * place.x * params.picked_stride;
    var count = 0u;
    for (var frame = 0u; frame < params.frames; frame++) {
        if (codes[4u * frame * params.codes_stride + place.x] == params.mask_id) {
            count++;
            picked[first + count] = frame;
        }
    }
    picked[first] = count;
}
