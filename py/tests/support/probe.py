"""What FFmpeg makes of a file that we wrote."""

import json
import re
import shutil
import subprocess

import av
import numpy as np


def probe(path):
    """From ffprobe where it is installed, as in CI, and otherwise from the same libraries in PyAV."""
    if shutil.which("ffprobe"):
        command = ["ffprobe", "-v", "warning", "-show_format", "-show_streams", "-of", "json", path]
        result = subprocess.run(command, capture_output=True, check=True, encoding="utf-8")
        assert not re.search("invalid|error|corrupt", result.stderr, re.IGNORECASE), result.stderr
        found = json.loads(result.stdout)
        container, (stream,) = found["format"], found["streams"]
        facts = container["format_name"], stream["codec_name"], int(stream["sample_rate"]), stream["channels"]
        seconds, tags = float(container.get("duration", "nan")), container.get("tags", {}) | stream.get("tags", {})
    else:
        with av.open(str(path)) as container:
            (stream,) = container.streams
            facts = container.format.name, stream.codec_context.codec.canonical_name, stream.rate, stream.channels
            seconds, tags = (container.duration or np.nan) / av.time_base, container.metadata | stream.metadata
    described = dict(zip(("format", "codec", "sample_rate", "channels"), facts, strict=True))
    return described | {"seconds": seconds, "tags": {name.lower(): text for name, text in tags.items()}}


def loudness(path):
    """The integrated loudness in LUFS and the true peak in decibels, from FFmpeg's ebur128 filter."""
    with av.open(str(path)) as container:
        graph = av.filter.Graph()
        source = graph.add_abuffer(template=container.streams.audio[0])
        graph.link_nodes(source, graph.add("ebur128", "metadata=1:peak=true"), graph.add("abuffersink")).configure()
        measured = {}
        for frame in [*container.decode(audio=0), None]:
            graph.push(frame)
            try:
                while True:
                    measured = graph.pull().metadata or measured
            except (av.BlockingIOError, av.EOFError):
                continue
    return float(measured["lavfi.r128.I"]), 20 * np.log10(float(measured["lavfi.r128.true_peak"]))
