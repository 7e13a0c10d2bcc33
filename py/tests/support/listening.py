"""Runs a transcriber, and checks what must hold of every transcript."""

import asyncio
import json
import re
from itertools import pairwise

import jiwer

from vocoloco.audio.pcm_file import PcmFile
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.types.audio import Audio

from .data import DATA

TIMED = json.loads((DATA / "whisper" / "timed.json").read_bytes())


def pcm_file_of(samples):
    return PcmFile.of(Audio(samples, 16000))


async def collect(passages):
    return [passage async for passage in passages]


def listen(engine, pcm_file, model="whisper-tiny", **options):
    """The options go through JSON, as a stored job's do."""
    request = TranscriptionRequest(**json.loads(json.dumps(options)))
    passages = asyncio.run(collect(engine.passages(pcm_file, request, model)))
    assert_orderly(passages, pcm_file.duration)
    return passages


def words_of(passages):
    return [word for passage in passages for segment in passage.segments for word in segment.words]


def text_of(passages):
    return " ".join(segment.text for passage in passages for segment in passage.segments)


def assert_orderly(passages, duration):
    words = words_of(passages)
    assert all(0 <= word.start < word.end <= duration and 0 <= word.probability <= 1 for word in words)
    assert all(before.end <= after.start for before, after in pairwise(words))
    for segment in (segment for passage in passages for segment in passage.segments if segment.words):
        assert "".join(word.word for word in segment.words).strip() == segment.text
        assert (segment.start, segment.end) == (segment.words[0].start, segment.words[-1].end)


def word_errors(reference, heard):
    """As a share of the reference's words, whatever their case and punctuation."""
    return jiwer.wer(*(re.sub(r"[^\w' ]", " ", text.lower()) for text in (reference, heard)))
