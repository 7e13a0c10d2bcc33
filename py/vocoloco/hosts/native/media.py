"""Decodes audio files with FFmpeg's libraries. A file is known by its content, not by its name."""

from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np

from vocoloco.audio.clip import Audio, mix_down
from vocoloco.errors import InputError

# Without playlists and the like, so that a file cannot make FFmpeg open other files or URLs.
_FORMATS = "wav,w64,aiff,au,caf,flac,mp3,aac,ogg,mov,matroska,amr,asf,avi,mpegts"
# Before version 19, PyAV refused a file whose tags were not UTF-8, as Windows recorders write them.
_LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}


def read_audio(path: Path, max_seconds: float) -> Audio:
    """Stops just past `max_seconds`."""
    try:
        with path.open("rb") as file:
            return _decode(file, max_seconds)
    except (av.FFmpegError, LookupError) as error:
        raise InputError(
            f"{path} is not audio that can be read. Give a WAV, MP3, M4A, Ogg, FLAC or WebM file."
        ) from error
    except OSError as error:
        raise InputError(f"Could not read {path} ({error.strerror}). Check the path.") from error


def _decode(file: BinaryIO, max_seconds: float) -> Audio:
    pieces, seconds, rate = [], 0.0, 0
    with av.open(file, "r", options={"format_whitelist": _FORMATS}, **_LENIENT_TAGS) as container:
        to_planar = av.AudioResampler(format="fltp")
        for decoded in container.decode(container.streams.audio[0]):
            for frame in to_planar.resample(decoded):
                pieces.append(frame.to_ndarray())
                seconds, rate = seconds + frame.samples / frame.sample_rate, frame.sample_rate
            if seconds > max_seconds:
                break
    return mix_down(np.concatenate(pieces or [np.empty((1, 0))], axis=1, dtype=np.float32), rate)
