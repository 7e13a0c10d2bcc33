"""What FFmpeg makes of a file that we wrote."""

import json
import re
import shutil
import subprocess
from contextlib import suppress

import av
import numpy as np


def probe(path):
    """From ffprobe where it is installed, as in CI, and otherwise from the same libraries in PyAV."""
    if shutil.which("ffprobe"):
        command = [
            "ffprobe",
            "-v",
            "warning",
            "-show_format",
            "-show_streams",
            "-select_streams",
            "a",
            "-of",
            "json",
            path,
        ]
        result = subprocess.run(command, capture_output=True, check=True, encoding="utf-8")
        assert not re.search("invalid|error|corrupt", result.stderr, re.IGNORECASE), result.stderr
        found = json.loads(result.stdout)
        container, (stream,) = found["format"], found["streams"]
        facts = container["format_name"], stream["codec_name"], int(stream["sample_rate"]), stream["channels"]
        seconds, tags = float(container.get("duration", "nan")), container.get("tags", {}) | stream.get("tags", {})
    else:
        with av.open(str(path)) as container:
            (stream,) = container.streams.audio
            facts = container.format.name, stream.codec_context.codec.canonical_name, stream.rate, stream.channels
            seconds, tags = (container.duration or np.nan) / av.time_base, container.metadata | stream.metadata
    described = dict(zip(("format", "codec", "sample_rate", "channels"), facts, strict=True))
    return described | {"seconds": seconds, "tags": {name.lower(): text for name, text in tags.items()}}


def book_of(path):
    """Its tags, its cover, and each chapter's title, start and end."""
    with av.open(str(path)) as container:
        tags = container.metadata | container.streams.audio[0].metadata
        cover = bytes(next(container.demux(video=0))) if container.streams.video else None
        chapters = [
            (one["metadata"]["title"], *(float(one[edge] * one["time_base"]) for edge in ("start", "end")))
            for one in container.chapters()
        ]
    if shutil.which("ffprobe"):
        command = ["ffprobe", "-v", "error", "-show_chapters", "-of", "json", path]
        result = subprocess.run(command, capture_output=True, check=True, encoding="utf-8")
        assert not result.stderr
        listed = json.loads(result.stdout)["chapters"]
        chapters = [(one["tags"]["title"], float(one["start_time"]), float(one["end_time"])) for one in listed]
    return {"tags": {name.lower(): text for name, text in tags.items()}, "cover": cover, "chapters": chapters}


def loudness(path):
    """The integrated loudness in LUFS and the true peak in decibels, from FFmpeg's ebur128 filter."""
    measured = dict(_metered(path, "ebur128", "metadata=1:peak=true"))
    return float(measured["lavfi.r128.I"]), 20 * np.log10(float(measured["lavfi.r128.true_peak"]))


def statistics(path):
    """The RMS and the peak in decibels from its astats, and the seconds of quiet at each end from silencedetect."""
    levels, quiet = dict(_metered(path, "astats", "metadata=1")), list(_metered(path, "silencedetect", "n=-50dB:d=0.3"))
    with av.open(str(path)) as container:
        seconds = sum(frame.samples / frame.rate for frame in container.decode(audio=0))
    return {
        "rms": float(levels["lavfi.astats.Overall.RMS_level"]),
        "peak": float(levels["lavfi.astats.Overall.Peak_level"]),
        "before": float(dict(reversed(quiet))["lavfi.silence_duration"]),
        "after": seconds - float(dict(quiet)["lavfi.silence_start"]),
    }


def _metered(path, *meter):
    with av.open(str(path)) as container:
        graph = av.filter.Graph()
        source = graph.add_abuffer(template=container.streams.audio[0])
        graph.link_nodes(source, graph.add(*meter), graph.add("abuffersink")).configure()
        for frame in [*container.decode(audio=0), None]:
            graph.push(frame)
            with suppress(av.BlockingIOError, av.EOFError):
                while True:
                    yield from graph.pull().metadata.items()
