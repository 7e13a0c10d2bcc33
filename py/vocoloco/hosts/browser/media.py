"""Decodes what a page passes as a recording: a Blob, or { samples, sampleRate }. See web/worker/decode-audio.js."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import js
import numpy as np
import vocoloco_bridge as bridge

from vocoloco.audio.containers import ogg
from vocoloco.audio.downmix import Downmixer, joined
from vocoloco.audio.formats import not_audio
from vocoloco.audio.pcm_file import AudioStream, Track
from vocoloco.hosts.browser.files import BlobFile
from vocoloco.hosts.browser.interop import is_blob, translated
from vocoloco.types.arrays import Floats
from vocoloco.types.audio import Audio
from vocoloco.types.errors import InputError

_BLOCK_FRAMES = 1 << 17


@asynccontextmanager
async def decoding(given: Any, track: int | None = None) -> AsyncIterator[AudioStream]:
    """`track` counts the file's audio tracks from 1."""
    if not is_blob(given):
        yield _of_samples(given)
        return
    (first, *later), mixer = ogg.links(BlobFile(given)), Downmixer()

    async def pieces() -> AsyncIterator[Audio]:
        async for piece in _decoded_pieces(decoder, mixer, is_timed=True):
            yield piece
        for link in later:
            with suppress(InputError):  # it may be cut short
                async with _decoder(given, link, track) as following:
                    async for piece in _decoded_pieces(following, mixer, is_timed=False):
                        yield piece
        for piece in mixer.flush():
            yield piece

    async with _decoder(given, first, track) as decoder:
        tracks = tuple(Track(one.title, one.isRead) for one in decoder.tracks)
        yield AudioStream(pieces(), None if later else decoder.seconds or None, tracks, mixer.channels)


@asynccontextmanager
async def _decoder(blob: Any, part: range, track: int | None) -> AsyncIterator[Any]:
    with translated(_unreadable):
        decoder = await bridge.decodeAudio(blob.slice(part.start, part.stop), track)
    try:
        yield decoder
    finally:
        decoder.close()


async def read_audio(given: Any, max_seconds: float) -> Audio:
    """Stops just past `max_seconds`."""
    kept, seconds = [], 0.0
    async with decoding(given) as opened:
        async for piece in opened.pieces:
            kept.append(piece)
            if (seconds := seconds + piece.duration) > max_seconds:
                break
    return joined(kept)


async def _decoded_pieces(decoder: Any, mixer: Downmixer, *, is_timed: bool) -> AsyncIterator[Audio]:
    while True:
        with translated(_unreadable):
            block = await decoder.read()
        if block is None:
            break
        for piece in mixer.push(frames_of(block), block.sampleRate, block.start if is_timed else None):
            yield piece


def frames_of(block: Any) -> Floats:
    return np.frombuffer(block.samples.to_bytes(), np.float32).reshape(-1, block.channels)


def _of_samples(given: Any) -> AudioStream:
    samples, rate = getattr(given, "samples", None), getattr(given, "sampleRate", None)
    if not (js.Float32Array.prototype.isPrototypeOf(samples) and isinstance(rate, int | float) and 1 <= rate < 1e9):
        raise InputError("That is not a recording. Pass a Blob, or { samples, sampleRate } with a Float32Array.")

    async def pieces() -> AsyncIterator[Audio]:
        mixer = Downmixer()
        for first in range(0, given.samples.length, _BLOCK_FRAMES):
            block = np.frombuffer(given.samples.subarray(first, first + _BLOCK_FRAMES).to_bytes(), np.float32)
            for piece in mixer.push(block[:, None], int(given.sampleRate)):
                yield piece
            await asyncio.sleep(0)
        for piece in mixer.flush():
            yield piece

    return AudioStream(pieces(), given.samples.length / rate)


def _unreadable(error: Any) -> InputError:
    if "decode alac" in str(error.message).lower():
        return InputError(
            "That recording is lossless (ALAC), which browsers cannot decode here. Use Record in this page, or record "
            "it again after choosing Compressed in Settings, under Apps, Voice Memos and Audio Quality."
        )
    return not_audio("That file", str(error.message).rstrip("."))
