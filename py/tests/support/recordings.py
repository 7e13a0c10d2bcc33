"""One clip as people really save it, and the check that a decoder has given it back. Both hosts face the same files."""

from fractions import Fraction
from functools import cache

import av
import numpy as np

from .data import clip_path

CLIP = "en-librispeech-6930-75918-0000"
RATE = 16_000


@cache
def speech(name=CLIP):
    """At 16 kHz, by FFmpeg's resampler."""
    converter = av.AudioResampler("flt", "mono", RATE)
    with av.open(str(clip_path(name))) as file:
        frames = [converted for frame in (*file.decode(audio=0), None) for converted in converter.resample(frame)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def encode(path, container, codec, rate, gains=(1,), *, samples=None, starts=(0,), video=False, options=None):
    """The clip once for each of `starts`, in seconds, with no packets between. Each channel has its gain."""
    samples = speech() if samples is None else samples
    layout = {1: "mono", 2: "stereo", 6: "5.1"}[len(gains)]
    with av.open(str(path), "w", format=container, options=options) as writer:
        pictures = writer.add_stream("mpeg4", rate=2, width=32, height=32) if video else None
        sound = writer.add_stream(codec, rate=rate, layout=layout)
        for index in range(round(2 * (starts[-1] + len(samples) / RATE)) if video else 0):
            picture = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
            picture.pts = index
            writer.mux(pictures.encode(picture))
        for start in starts:
            frame = av.AudioFrame.from_ndarray(np.outer(samples, gains).astype("f4").reshape(1, -1), "flt", layout)
            frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), round(start * RATE)
            converter = av.AudioResampler(sound.format, layout, rate, frame_size=rate // 50)
            for converted in (*converter.resample(frame), *converter.resample(None)):
                writer.mux(sound.encode(converted))
        writer.mux(sound.encode(None))
    return path


def _changing(path):
    bare = {"id3v2_version": "0", "write_xing": "0"}
    parts = [
        encode(path, "mp3", "libmp3lame", *form, options=bare).read_bytes() for form in ((44100, (1, 1)), (32000,))
    ]
    path.write_bytes(b"".join(parts))


def _truncated(path, *form):
    data = encode(path, *form, starts=(0, len(speech()) / RATE)).read_bytes()
    path.write_bytes(data[: round(0.8 * len(data)) | 1])


def _damaged(path):
    """Packets after the first saying are overwritten, and the index at the end of the file is left whole."""
    data = bytearray(encode(path, "mp4", "aac", 44100, samples=np.tile(speech(), 3)).read_bytes())
    data[len(data) // 2 : len(data) // 2 + 1500] = b"\x55" * 1500
    path.write_bytes(data)


def _chained(path, *forms):
    path.write_bytes(b"".join(encode(path, "ogg", *form).read_bytes() for form in forms))


FORMATS = {
    "8 kHz mu-law": lambda path: encode(path, "wav", "pcm_mulaw", 8000),
    "96 kHz 24-bit": lambda path: encode(path, "wav", "pcm_s24le", 96000, (1, 1)),
    "one-sided stereo": lambda path: encode(path, "wav", "pcm_s16le", 44100, (0, 1)),
    "MP3": lambda path: encode(path, "mp3", "libmp3lame", 44100, (1, 1)),
    "M4A": lambda path: encode(path, "ipod", "aac", 44100),
    "Opus": lambda path: encode(path, "ogg", "libopus", 48000),
    "WebM without a duration": lambda path: encode(path, "webm", "libopus", 48000, options={"live": "1"}),
    "MP4 video": lambda path: encode(path, "mp4", "aac", 48000, (1, 1), video=True),
}
_SECONDS = 3.505
# How each file is written, and the times at which the clip must be heard in it.
RECORDINGS = {name: (write, [0]) for name, write in FORMATS.items()} | {
    "opposite phase": (lambda path: encode(path, "flac", "flac", 48000, (1, -1)), [0]),
    "opposite phase in 5.1": (lambda path: encode(path, "flac", "flac", 48000, (1, -1, -1, 0, 0, 0)), [0]),
    "5.1": (lambda path: encode(path, "mp4", "aac", 48000, (0, 0, 1, 0, 0, 0)), [0]),
    "late sound": (lambda path: encode(path, "mp4", "aac", 48000, starts=[2], video=True), [2]),
    "gap": (lambda path: encode(path, "matroska", "libopus", 48000, starts=[1, 9], video=True), [1, 9]),
    "change of rate and layout": (_changing, [0, _SECONDS + 0.07]),
    "chained Ogg": (lambda path: _chained(path, ("libopus", 48000), ("libopus", 16000, (1, 1))), [0, _SECONDS]),
    "truncated WAV": (lambda path: _truncated(path, "wav", "pcm_s24le", 48000, (1, 1)), [0]),
    "truncated WebM": (lambda path: _truncated(path, "webm", "libopus", 48000), [0]),
    "damaged packets": (_damaged, [0, 2 * _SECONDS]),
}


def assert_heard(samples, times):
    """The clip is in 16 kHz `samples` within 50 ms of each time, at no less than 0.4 of its level."""
    # Smoothed, because the two may lie half a sample apart.
    samples, clip = (np.convolve(sound, np.hanning(7), "same") for sound in (samples, speech()[4000:-4000]))
    slack = RATE // 20
    for time in times:
        first = round(time * RATE) + 4000 - slack
        near = samples[first : first + len(clip) + 2 * slack]
        found = near[np.correlate(near, clip).argmax() :][: len(clip)]
        assert np.corrcoef(found, clip)[0, 1] > 0.9, time
        assert 0.4 < found.std() / clip.std() < 1.1
