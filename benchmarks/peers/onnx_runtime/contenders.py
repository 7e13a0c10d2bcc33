"""ONNX Runtime as a contender: each workload under each of the settings that might be its best."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..contest import Contender, Search, stopwatch
from ..workloads import CodecDecoder, OmniVoiceStep, WhisperEncoder, WhisperToken, Workload
from . import codec, omnivoice, whisper
from .graph import Graph, Settings
from .session import Session

NAME = "ONNX Runtime WebGPU"

Job = tuple[Callable[[], float], Callable[[], np.ndarray]]  # a contender's `run` and `output`


def at_its_best(work: Workload, expected: np.ndarray) -> Contender:
    """Changes one setting at a time, and keeps each change that makes it faster."""
    search, best = Search(expected), Settings()

    def try_each(*changes: dict[str, Any]) -> None:
        nonlocal best
        for change in changes:
            settings = replace(best, **change)
            if search.offer(str(settings), partial(start, work, settings)):
                best = settings

    if isinstance(work, CodecDecoder):
        try_each({"layout": "NHWC"}, {"layout": "NCHW"})
    else:
        try_each({"attention": "fused attention"}, {"attention": "plain attention"})
    search.winner()  # the graph must be right in f32, before rounding can hide a fault
    if isinstance(work, WhisperEncoder | WhisperToken):
        try_each({"matrices": "int8 weights"}, {"matrices": "int8 arithmetic"})
    try_each({"precision": "f16"})
    return search.winner()


def start(work: Workload, settings: Settings) -> Contender:
    graph = Graph(work.checkpoint, settings)
    match work:
        case OmniVoiceStep():
            job = _omnivoice_step(graph, work)
        case WhisperEncoder():
            job = _whisper_encoder(graph, work)
        case WhisperToken():
            job = _whisper_token(graph, work)
        case CodecDecoder():
            job = _codec_decoder(graph, work)
    return Contender(NAME, f"{settings}, graph capture", *job, settings.rounds)


def _omnivoice_step(graph: Graph, work: OmniVoiceStep) -> Job:
    logits = omnivoice.guided_logits(graph, work)
    session = Session(graph)
    return stopwatch(session.run), lambda: session.read(logits)[0]


def _whisper_encoder(graph: Graph, work: WhisperEncoder) -> Job:
    memory = whisper.encoder(graph, work)
    session = Session(graph)

    def output() -> np.ndarray:
        arrays = np.stack([session.read(name) for name in memory])
        return np.concatenate([arrays[0::2], arrays[1::2]], axis=-1)

    return stopwatch(session.run), output


def _whisper_token(graph: Graph, work: WhisperToken) -> Job:
    step = whisper.decoder_step(graph, work)
    session = Session(graph, shared=step.caches)

    def decode() -> None:
        for position in range(len(work.tokens)):
            session.write("position", np.array([position], np.int32))
            session.submit()
            if (position + 1) % work.tokens_per_readback == 0:
                session.read(step.best)

    return stopwatch(decode, len(work.tokens)), lambda: session.read(step.logits)[0, 0]


def _codec_decoder(graph: Graph, work: CodecDecoder) -> Job:
    waveform = codec.waveform(graph, work)
    session, codes = Session(graph), graph.inputs["codes"]

    def decode() -> None:
        session.write("codes", codes)
        session.submit()
        session.read(waveform)

    return stopwatch(decode), lambda: session.read(waveform).ravel()
