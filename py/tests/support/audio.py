"""Reads and writes audio files without the product's code."""

import wave

import av
import numpy as np


def read_wav(path):
    with wave.open(str(path)) as file:
        assert (file.getnchannels(), file.getsampwidth()) == (1, 2)
        return np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768, file.getframerate()


def write_wav(path, samples, rate):
    """`samples` is [samples] or [samples, channels]."""
    with wave.open(str(path), "wb") as file:
        file.setparams((samples.shape[1] if samples.ndim == 2 else 1, 2, rate, 0, "NONE", ""))
        file.writeframes(np.rint(samples * 32767).astype("<i2").tobytes())
    return path


# Container, codec, rate and layout, as phones and editors save them.
FORMATS = {
    "wav": ("wav", "pcm_s24le", 96000, "stereo"),
    "mulaw": ("wav", "pcm_mulaw", 8000, "mono"),
    "mp3": ("mp3", "libmp3lame", 44100, "stereo"),
    "m4a": ("ipod", "aac", 44100, "mono"),
    "ogg": ("ogg", "libopus", 48000, "mono"),
    "webm": ("webm", "libopus", 48000, "stereo"),
}


def transcode(source, target, kind):
    container, codec, rate, layout = (FORMATS | {"alac": ("ipod", "alac", 48000, "mono")})[kind]
    with av.open(str(source)) as reader, av.open(str(target), "w", format=container) as writer:
        stream = writer.add_stream(codec, rate=rate, layout=layout)
        for frame in [*reader.decode(audio=0), None]:
            writer.mux(stream.encode(frame))
    return target
