"""Seeded signals and texts that both upstream and our code are given."""

import numpy as np

RESAMPLINGS = [(44100, 24000), (24000, 16000), (8000, 24000), (22050, 24000)]
SCHEDULES = [(frames, steps) for frames in range(1, 751) for steps in (16, 32)]


def noise(count, seed=0):
    return np.random.RandomState(seed).uniform(-0.5, 0.5, count).astype(np.float32)


def bursts():
    """Noise with silences of several lengths, at 24 kHz: (milliseconds, level) in turn."""
    plan = [(730, 0), (400, 1), (150, 0), (300, 0.3), (330, 0), (500, 1), (1420, 0.001), (600, 0.5), (900, 0)]
    return np.concatenate([level * noise(24 * length, seed) for seed, (length, level) in enumerate(plan)])


def in_runs(is_assigned):
    """The assigned characters, in runs of 512 code points, so that a wrong weight shows where it is."""
    return ["".join(map(chr, 512 * run + np.flatnonzero(row))) for run, row in enumerate(is_assigned.reshape(-1, 512))]
