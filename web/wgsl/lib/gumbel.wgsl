// Adding this noise to logits and taking the largest draws from their softmax.

// The PCG hash of Jarzynski and Olano, "Hash Functions for GPU Rendering", 2020.
fn hash(x: u32) -> u32 {
    let state = x * 747796405u + 2891336453u;
    let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return (word >> 22u) ^ word;
}

fn gumbel(counter: u32, key: u32) -> f32 {
    let chance = (f32(hash(hash(counter) ^ key) >> 9u) + 0.5) / 8388608.0;
    return -log(max(-log(chance), 1e-10));
}
