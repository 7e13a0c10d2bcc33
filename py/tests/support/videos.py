"""Small videos, and what other programs find in a dubbed one. Both hosts face the same checks."""

import hashlib
import json
import shutil
import subprocess
from bisect import bisect_right
from fractions import Fraction

import av
import numpy as np
import pysubs2
import pytest

from .data import DATA
from .listening import word_errors
from .speakers import conversation

SUBTITLED = DATA / "videos"
RATE = 48_000
# The original sound has this tone in it. No voice reaches so high, so its level can be measured under speech.
TONE_HERTZ, TONE_LEVEL = 14_000, 0.1
CODECS = {"mp4": ("libx264", "aac", 44_100), "webm": ("libvpx", "libopus", RATE), "mkv": ("libx264", "flac", 44_100)}


def film(path, seconds=8, *, sound_from=0, speech=(), gains=(1, 1), tone=TONE_LEVEL, picture=None, options=None):
    """`speech` is at 16 kHz, and each channel has its gain. Without any, there is no sound track."""
    usual, codec, rate = CODECS[path.suffix[1:]]
    with av.open(str(path), "w", options=options) as writer:
        pictures = writer.add_stream(
            picture or usual, rate=25, width=96, height=64, options={"x265-params": "log-level=0"}
        )
        pictures.gop_size = 25
        packets, layout = [], {0: None, 1: "mono", 2: "stereo", 6: "5.1"}[len(gains)]
        sound = layout and writer.add_stream(codec, rate=rate, layout=layout)
        for index in range(round(25 * seconds)):
            stripes = np.broadcast_to((np.arange(96)[:, None] * (1, 2, 3) + 3 * index) % 256, (64, 96, 3))
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(stripes, np.uint8))
            frame.pts = index
            packets += pictures.encode(frame)
        packets += pictures.encode(None)
        if sound:
            sound.metadata["language"], sound.bit_rate = "deu", 96_000 * len(gains)
            times = np.arange(round(sound_from * rate), round(seconds * rate)) / rate
            samples = tone * np.sin(2 * np.pi * TONE_HERTZ * times)
            samples += np.interp(times * 16_000, np.arange(len(speech)), speech, right=0) if len(speech) else 0
            frame = av.AudioFrame.from_ndarray(np.outer(samples, gains).astype("f4").reshape(1, -1), "flt", layout)
            frame.sample_rate, frame.time_base, frame.pts = rate, Fraction(1, rate), round(sound_from * rate)
            packets += [*sound.encode(frame), *sound.encode(None)]
        writer.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def heavy_film(path, seconds):
    """At 60 Mbit/s: a second of film again and again, with filler in each picture."""
    filler = b"\x0c" + b"\xff" * 300_000
    with (
        av.open(str(film(path.with_stem("second").with_suffix(".mp4"), 1))) as source,
        av.open(str(path), "w") as writer,
    ):
        streams = {stream: writer.add_stream_from_template(stream) for stream in source.streams}
        packets = [one for one in source.demux() if one.size and 0 <= one.pts * one.time_base < 0.99]
        for second in range(seconds):
            for one in packets:
                copy = av.Packet(bytes(one) + (len(filler).to_bytes(4) + filler) * (one.stream.type == "video"))
                shift = round(second / one.time_base)
                copy.pts, copy.dts, copy.duration, copy.time_base = (
                    one.pts + shift,
                    one.dts + shift,
                    one.duration,
                    one.time_base,
                )
                copy.stream, copy.is_keyframe = streams[one.stream], one.is_keyframe
                writer.mux(copy)
    return path


def two_speakers(path, **options):
    """A woman, a man and the woman again, and each one's turn."""
    speech, turns = conversation("en-lj-0008", "en-librispeech-6930-75918-0000", "en-lj-0001", gap=2.5)
    return film(path, round(len(speech) / 16_000), speech=speech, **options), turns


def probed(path):
    """The length, each track's codec and language, and each picture's time and hash."""
    if not shutil.which("ffprobe"):
        return _probed_by_pyav(path)

    def show(*options):
        command = ["ffprobe", "-v", "error", "-of", "json", *options, path]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    found = show("-show_format", "-show_streams")
    packets = show("-select_streams", "v", "-show_packets", "-show_data_hash", "md5")["packets"]
    return (
        float(found["format"]["duration"]),
        [(one["codec_name"], one.get("tags", {}).get("language", "und")) for one in found["streams"]],
        [(float(packet["pts_time"]), packet["data_hash"]) for packet in packets],
    )


def _probed_by_pyav(path):
    with av.open(str(path)) as file:
        tracks = [(one.codec_context.codec.canonical_name, one.language or "und") for one in file.streams]
        packets = [
            (float(one.pts * one.time_base), hashlib.md5(one).digest()) for one in file.demux(video=0) if one.size
        ]
        return file.duration / av.time_base, tracks, packets


def assert_same_picture(dubbed, original):
    (seconds, _, packets), (original_seconds, _, original_packets) = probed(dubbed), probed(original)
    assert [content for _, content in packets] == [content for _, content in original_packets]
    assert [time for time, _ in packets] == pytest.approx([time for time, _ in original_packets], abs=0.001)
    assert seconds == pytest.approx(original_seconds, abs=0.02), (seconds, original_seconds)


def sound_of(path, track=0):
    """[channels, samples] on the picture's clock."""
    converter = av.AudioResampler("fltp", rate=RATE)
    with av.open(str(path)) as file:
        frames = list(file.decode(audio=track))
    sound = np.hstack([one.to_ndarray() for frame in (*frames, None) for one in converter.resample(frame)])
    lead = round(frames[0].time * RATE)
    return np.pad(sound, ((0, 0), (max(0, lead), 0)))[:, max(0, -lead) :]


def tone_db(sound, start, stop):
    """In each channel, beside the level that `film` gives it."""
    part = sound[:, round(start * RATE) : round(stop * RATE)]
    spectrum = np.fft.rfft(part * np.hanning(part.shape[1])) / part.shape[1]
    near = np.abs(np.fft.rfftfreq(part.shape[1], 1 / RATE) - TONE_HERTZ) < 100
    return 10 * np.log10(np.square(np.abs(spectrum[:, near])).sum(axis=1) / (TONE_LEVEL**2 * 3 / 32) + 1e-12)


def voices_of(sound):
    """At 16 kHz, and so without the tone."""
    count = sound.shape[1] // 3
    return (np.fft.irfft(np.fft.rfft(sound.mean(axis=0)[: 3 * count])[: count // 2 + 1], count) / 3).astype(np.float32)


def onset(sound, after):
    """When a voice first sounds."""
    return after + np.argmax(np.abs(voices_of(sound)[round(after * 16_000) :]) > 0.01) / 16_000


def subtitles_of(path):
    """The start, the end and the text of each cue of its subtitle track, as FFmpeg decodes them."""
    with av.open(str(path)) as file:
        stream = file.streams.subtitles[0]
        decoded = [(packet, text) for packet in file.demux(stream) if packet.size for text in packet.decode()]
        return [
            (
                float(packet.pts * stream.time_base),
                float((packet.pts + packet.duration) * stream.time_base),
                pysubs2.SSAEvent(text=text.ass.decode().split(",", 8)[-1]).plaintext,
            )
            for packet, text in decoded
            if text.dialogue
        ]


def assert_heard_on_time(words, cues):
    """Whisper's words, against the subtitles. It may start a first word in the silence before it."""
    assert word_errors(" ".join(text for *_, text in cues), "".join(word.word for word in words)) < 0.1
    # Whisper's times are a tenth of a second early.
    places = [bisect_right([start for start, *_ in cues], (word.start + word.end) / 2 + 0.1) - 1 for word in words]
    for place, (start, end, text) in enumerate(cues):
        said = [word for word, own in zip(words, places, strict=True) if own == place and word.start < end]
        assert word_errors(text, "".join(word.word for word in said)) <= 0.25, (text, said)
        assert abs(said[0].start - start) < 0.3, (text, said)
