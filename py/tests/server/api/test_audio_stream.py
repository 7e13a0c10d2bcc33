"""Every compressed format at every rate that the server offers."""

import asyncio
import io

import av
import numpy as np
import pytest

from vocoloco_server.api.audio_stream import encoded
from vocoloco_server.cli.serve import SAMPLE_RATES


@pytest.mark.parametrize("rate", SAMPLE_RATES)
@pytest.mark.parametrize("name", ["mp3", "opus", "aac", "flac"])
def test_a_streamed_tone_keeps_its_pitch_and_its_length(name, rate):
    async def halves():
        for half in np.split(0.5 * np.sin(2 * np.pi * 440 * np.arange(2 * rate, dtype=np.float32) / rate), 2):
            yield half

    async def chunks():
        return [chunk async for chunk in encoded(halves(), name, rate, is_streamed=True)]

    with av.open(io.BytesIO(b"".join(asyncio.run(chunks())))) as file:
        frames = list(file.decode(audio=0))
    samples = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    seconds = len(samples) / frames[0].sample_rate
    assert frames[0].sample_rate == (48000 if name == "opus" else rate)
    assert 1.999 < seconds < 2 + 2500 / rate  # MP3 and AAC add a frame or two, which only a header could take back
    assert np.argmax(abs(np.fft.rfft(samples))) / seconds == pytest.approx(440, abs=1)
