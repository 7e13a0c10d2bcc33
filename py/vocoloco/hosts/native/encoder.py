"""Writes compressed audio with FFmpeg's libraries."""

from fractions import Fraction
from typing import BinaryIO

import av

from vocoloco.audio.encoding import Encoder, PcmEncoder, Tags, WavEncoder
from vocoloco.audio.formats import FORMATS
from vocoloco.types.arrays import Floats

# A listener is waiting, so nothing is held back to fill a buffer, and an Ogg page lasts 0.1 s.
_STREAMING_OPTIONS = {"flush_packets": "1", "page_duration": "100000"}


async def open_encoder(file: BinaryIO, audio_format: str, sample_rate: int, tags: Tags) -> Encoder:
    if audio_format == "pcm":
        return PcmEncoder(file)
    if audio_format == "wav":
        return WavEncoder(file, sample_rate, tags)
    return FfmpegEncoder(file, audio_format, sample_rate, tags)


class FfmpegEncoder:
    """A file that cannot seek gets a stream, whose header does not state its length."""

    def __init__(self, file: BinaryIO, audio_format: str, sample_rate: int, tags: Tags) -> None:
        known = FORMATS[audio_format]
        rates = av.Codec(known.codec, "w").audio_rates or [sample_rate]
        rate = min((rate for rate in rates if rate >= sample_rate), default=max(rates))
        options = {} if file.seekable() else dict(_STREAMING_OPTIONS)
        self._container = av.open(file, "w", format=known.container, container_options=options)
        self._container.metadata.update({name: text for name, text in vars(tags).items() if text})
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
