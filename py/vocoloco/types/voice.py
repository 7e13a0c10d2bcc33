"""A voice, and its file (docs/reference/formats.md)."""

import io
import json
import os
import wave
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from vocoloco.types.arrays import Codes
from vocoloco.types.audio import Audio, from_pcm, write_wav
from vocoloco.types.errors import InputError

FORMAT_VERSION = 1
SUFFIX = ".voice"
MAX_CLIP_SECONDS = 20
MAX_FILE_BYTES = 20_000_000
MAX_TRANSCRIPT_CHARACTERS = 2000
_RECORD, _CLIP = "voice.json", "clip.wav"
# What a damaged archive, or a whole one with other contents, can raise.
UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, LookupError, ValueError, TypeError, OverflowError)


class UnknownVoiceError(InputError):
    pass


@dataclass(frozen=True, eq=False)
class Voice:
    """A cloned voice, to be passed to `speak`. `text` is what its clip says; the other fields are internal."""

    text: str
    clip: Audio = field(repr=False)
    name: str = ""
    # The attributes that it was designed from, "" if none were chosen, or None for a real person.
    design: str | None = None
    # The clip as each codec encodes it. A model adds its own when it first needs them.
    codes: dict[str, Codes] = field(default_factory=dict, repr=False)
    # What speaks with it unless another model is named.
    model: str | None = None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a voice file, which the page and the command line open too."""
        Path(path).write_bytes(pack_voice(self))

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Voice":
        try:
            with open(path, "rb") as file:
                return unpack_voice(file.read(MAX_FILE_BYTES + 1), str(path))
        except OSError as error:
            raise InputError(f"Could not read {path} ({error.strerror}). Check the path.") from error


def pack_voice(voice: Voice) -> bytes:
    record = {
        "format": FORMAT_VERSION,
        "name": voice.name,
        "text": voice.text,
        "design": voice.design,
        "model": voice.model,
        "codes": {codec: codes.tolist() for codec, codes in voice.codes.items()},
    }
    clip, packed = io.BytesIO(), io.BytesIO()
    write_wav(voice.clip, clip)
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_RECORD), json.dumps(record, ensure_ascii=False))
        archive.writestr(zipfile.ZipInfo(_CLIP), clip.getvalue())
    return packed.getvalue()


def unpack_voice(content: bytes, source: str) -> Voice:
    """`source` names the file in errors."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if max(len(content), *(member.file_size for member in archive.infolist())) > MAX_FILE_BYTES:
                raise ValueError("it is too large")
            record = json.loads(archive.read(_RECORD))
            is_newer = record["format"] > FORMAT_VERSION
            voice = None if is_newer else _voice(record, _read_clip(archive.read(_CLIP)))
    except (*UNREADABLE, AttributeError, wave.Error) as error:
        raise InputError(f"{source} is not a voice file, or is damaged. Export the voice again.") from error
    if voice is None:
        raise InputError(f"{source} was saved by a newer VocoLoco. Update this one to open it.")
    return voice


def _voice(record: dict[str, object], clip: Audio) -> Voice:
    match {"model": None} | record:
        case {
            "name": str(name),
            "text": str(text),
            "design": str() | None as design,
            "codes": dict(codes),
            "model": str() | None as model,
        }:
            if len((name + text).encode()) <= 5 * MAX_TRANSCRIPT_CHARACTERS:
                grids = {codec: _grid(rows) for codec, rows in codes.items()}
                if all(grid.ndim == 2 and grid.shape[1] <= 100 * clip.duration for grid in grids.values()):
                    return Voice(text, clip, name, design, grids, model)
    raise ValueError("a field is missing or out of range")


def _grid(rows: object) -> Codes:
    grid = np.array(rows)
    if grid.dtype.kind == "f" and np.abs(grid).max(initial=0) < np.finfo(np.float32).max:
        return grid.astype(np.float32)
    return np.array(rows, np.int32)


def _read_clip(content: bytes) -> Audio:
    with wave.open(io.BytesIO(content)) as reader:
        clip = from_pcm(reader.readframes(reader.getnframes()), reader.getframerate())
        is_plain = (reader.getnchannels(), reader.getsampwidth()) == (1, 2) and 4000 <= clip.sample_rate <= 384_000
    # A voice that a model made up can be a whole, slow segment.
    if not is_plain or not 0 < clip.duration <= 3 * MAX_CLIP_SECONDS:
        raise ValueError("the clip is not one of ours")
    return clip
