"""Writes compressed audio with Mediabunny. See web/worker/encode-audio.js."""

from collections.abc import Mapping
from typing import Any, BinaryIO

import numpy as np
import vocoloco_bridge as bridge

from vocoloco.audio.encoding import Encoder
from vocoloco.audio.formats import FORMATS
from vocoloco.audio.resample import Resampler
from vocoloco.hosts.browser.interop import to_javascript, translated
from vocoloco.types.arrays import Floats
from vocoloco.types.errors import VocoLocoError


async def open_encoder(
    file: BinaryIO, audio_format: str, sample_rate: int, comments: Mapping[str, str], bit_rate: int | None = None
) -> Encoder:
    known = FORMATS[audio_format]
    rate = next((rate for rate in known.sample_rates if rate >= sample_rate), known.sample_rates[-1])
    with translated(encoding_failure):
        encoder = await bridge.encodeAudio(
            audio_format, rate, bit_rate or known.bits_per_second, to_javascript(comments), file.seekable()
        )
    return MediabunnyEncoder(file, encoder, Resampler(sample_rate, rate))


class MediabunnyEncoder:
    def __init__(self, file: BinaryIO, encoder: Any, resampler: Resampler) -> None:
        self._file = file
        self._encoder = encoder
        self._resampler = resampler

    async def write(self, samples: Floats) -> None:
        await self._encode(self._resampler.push(samples))

    async def finish(self) -> None:
        await self._encode(self._resampler.flush())
        with translated(encoding_failure):
            self._store(await self._encoder.finish())

    def close(self) -> None:
        self._encoder.close()

    async def _encode(self, samples: Floats) -> None:
        if len(samples):
            with translated(encoding_failure):
                self._store(
                    await self._encoder.write(np.clip(samples, -1, 1).astype(np.float32, order="C").data.cast("B"))
                )

    def _store(self, chunks: Any) -> None:
        for chunk in chunks:
            if self._file.seekable():
                self._file.seek(chunk.position)
            self._file.write(chunk.data.to_bytes())


def encoding_failure(error: Any) -> VocoLocoError:
    return VocoLocoError(f"This browser could not write the file ({error.message}). Export another format.")
