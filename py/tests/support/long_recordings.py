"""Long recordings, put together from the speech clips by seeded code."""

from dataclasses import dataclass

import numpy as np

from .data import CLIPS
from .recordings import RATE, speech

ENGLISH = [name for name, row in CLIPS.items() if row["language"] == "en"]


@dataclass(frozen=True)
class Recording:
    samples: np.ndarray
    text: str
    silences: list  # (start, stop) in seconds


def hiss(seconds, level=0.002, seed=0):
    return (level * np.random.RandomState(seed).standard_normal(round(seconds * RATE))).astype(np.float32)


def music(seconds):
    """One bar of plucked chords and drums, over and over."""
    times = np.arange(RATE // 4) / RATE
    notes = []
    for beat, semitones in enumerate((0, 7, 12, 7, 3, 10, 15, 10)):
        partials = np.sin(2 * np.pi * 220 * 2 ** (semitones / 12) * np.outer((0.5, 1, 1.5, 2, 3), times))
        notes.append(0.04 * partials.sum(axis=0) * np.exp(-9 * times) + hiss(0.25, 0.1, beat) * np.exp(-50 * times))
    return np.resize(np.concatenate(notes), round(seconds * RATE)).astype(np.float32)


def levelled(name):
    return speech(name) * np.float32(0.05 / speech(name).std())


def assemble(*parts):
    """Each part is a clip's name, or samples without speech."""
    pieces = [levelled(part) if isinstance(part, str) else part for part in parts]
    edges = np.cumsum([0, *map(len, pieces)]) / RATE
    text = " ".join(CLIPS[part]["transcript"] for part in parts if isinstance(part, str))
    silences = [(edges[place], edges[place + 1]) for place, part in enumerate(parts) if not isinstance(part, str)]
    return Recording(np.concatenate(pieces), text, silences)


def interview():
    """Five and a half minutes: every English clip four times in a seeded order, with silence or hiss between rounds."""
    random, parts = np.random.RandomState(1), []
    for gap in (np.zeros(40 * RATE, np.float32), hiss(50), hiss(35, 0.02), hiss(8)):
        parts += [*map(str, random.permutation(ENGLISH)), gap]
    return assemble(*parts)
