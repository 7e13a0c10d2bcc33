"""The real voices that race in Chromium: their files, and what each engine is given."""

import asyncio
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from . import ours


class Feed(NamedTuple):
    """One input of an ONNX graph."""

    kind: str
    values: list[int] | list[float]
    shape: list[int]


@dataclass(frozen=True)
class Voice:
    title: str
    sentence: str
    folder: Path  # which our page is served, as a model of that name
    graph: Path
    feeds: dict[str, Feed]
    options: dict[str, object] = field(default_factory=dict)  # of our `speak`
    spectrum_rate: int | None = None  # see Contender


def starter(sentence: str, served: Path) -> Voice:
    folder = served / "noiseless"
    graph = ours.noiseless_starter_voice(folder)
    ids = asyncio.run(ours.phoneme_ids(folder, sentence))
    feeds = {
        "input": Feed("int64", ids, [1, len(ids)]),
        "input_lengths": Feed("int64", [len(ids)], [1]),
        "scales": Feed("float32", [0, 1, 0], [3]),  # no noise, and the natural pace
    }
    return Voice("Starter voice", sentence, folder, graph, feeds)


def kokoro(sentence: str, served: Path) -> Voice:
    """Raw speech is the graph's own: it has no noise, keeps its silences, and is computed in f32."""
    folder, preset = served / "kokoro", "af_heart"
    for path, file in ours.published_files("kokoro").items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, folder / path)
    ids, style = asyncio.run(ours.kokoro_inputs(folder, sentence, preset))
    feeds = {
        "input_ids": Feed("int64", ids, [1, len(ids)]),
        "style": Feed("float32", style, [1, len(style)]),
        "speed": Feed("float32", [1], [1]),
    }
    options: dict[str, object] = {"voice": preset, "raw": True}
    return Voice("Kokoro", sentence, folder, folder / ours.KOKORO_GRAPH, feeds, options, ours.KOKORO_SAMPLE_RATE)
