"""Writes compressed audio with FFmpeg's libraries."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import BinaryIO

import av

from vocoloco.audio.encoding import Encoder
from vocoloco.audio.formats import FORMATS, AudioFormat
from vocoloco.types.arrays import Floats

# A listener is waiting, so nothing is held back to fill a buffer, and an Ogg page lasts 0.1 s.
_STREAMING_OPTIONS = {"flush_packets": "1", "page_duration": "100000"}


async def open_encoder(
    file: BinaryIO, audio_format: str, sample_rate: int, comments: Mapping[str, str], bit_rate: int | None = None
) -> Encoder:
    known = FORMATS[audio_format]
    return FfmpegEncoder(file, replace(known, bits_per_second=bit_rate or known.bits_per_second), sample_rate, comments)


class FfmpegEncoder:
    """A file that cannot seek gets a stream, whose header does not state its length."""

    def __init__(self, file: BinaryIO, known: AudioFormat, sample_rate: int, comments: Mapping[str, str]) -> None:
        rates = av.Codec(known.codec, "w").audio_rates or [sample_rate]
        rate = min((rate for rate in rates if rate >= sample_rate), default=max(rates))
        options = {} if file.seekable() else dict(_STREAMING_OPTIONS)
        options |= {"id3v2_version": "0"} if known.container == "mp3" else {}  # the file already has its tag
        self._container = av.open(file, "w", format=known.container, container_options=options)
        self._container.metadata.update(comments)
        stream = self._container.add_stream(known.codec, rate=rate, layout="mono")
        assert isinstance(stream, av.AudioStream)
        if known.bits_per_second:
            stream.bit_rate = known.bits_per_second
        self._stream = stream
        self._rate = sample_rate
        self._written = 0

    async def write(self, samples: Floats) -> None:
        if len(samples):
            frame = av.AudioFrame.from_ndarray(samples[None].clip(-1, 1), format="flt", layout="mono")
            frame.sample_rate, frame.time_base, frame.pts = self._rate, Fraction(1, self._rate), self._written
            self._written += len(samples)
            self._container.mux(self._stream.encode(frame))

    async def finish(self) -> None:
        self._container.mux(self._stream.encode(None))
        self._container.close()

    def close(self) -> None:
        self._container.close()
