"""VoxCPM 1.5: two language models steer a flow through the latents of an audio VAE, one patch at a time."""
