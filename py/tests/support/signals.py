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


def syllables(seconds, rate, random, hertz=140):
    """A buzz that swells and fades about four times a second, each time at another pitch, and ends quietly."""
    count = round(seconds * rate)
    beats = np.linspace(0, max(1, round(4 * seconds)), count, endpoint=False)
    pitches = hertz * random.uniform(0.85, 1.15, int(beats[-1]) + 1)[beats.astype(int)]
    phase = 2 * np.pi * np.cumsum(pitches) / rate
    buzz = sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 6))
    swell = np.abs(np.sin(np.pi * beats)) * np.minimum(1, (beats[-1] - beats) / 0.6) ** 3
    return (0.2 * swell * buzz).astype(np.float32)
