"""A voice, and its file (docs/reference/formats.md)."""

import io
import json
import os
import wave
import zipfile
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from vocoloco.types.arrays import Codes
from vocoloco.types.audio import Audio, read_wav, write_wav
from vocoloco.types.errors import InputError, explaining
from vocoloco.types.safe_write import checked_path, replacing
from vocoloco.types.zip_file import UNREADABLE, open_zip, read_member

FORMAT_VERSION = 1
SUFFIX = ".voice"
MAX_CLIP_SECONDS = 20
MAX_FILE_BYTES = 20_000_000
MAX_TRANSCRIPT_CHARACTERS = 2000
_RECORD, _CLIP = "voice.json", "clip.wav"
# A minute of real-valued latents takes 2 MB.
_MAX_RECORD_BYTES = 5_000_000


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
        """Writes a voice file, which the page and the command line open too. A failure spares the old file."""
        try:
            unpack_voice(content := pack_voice(self), "It")
        except (*UNREADABLE, AttributeError) as error:
            raise InputError("This voice's clip or text would not open again. Make it with clone().") from error
        with replacing(checked_path(path)) as file:
            file.write(content)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Voice":
        with explaining(InputError, f"Could not read {path}", "Check the path."), checked_path(path).open("rb") as file:
            return unpack_voice(file.read(MAX_FILE_BYTES + 1), str(path))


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
        with open_zip(io.BytesIO(content)) as archive:
            record, clip = archive.getinfo(_RECORD), archive.getinfo(_CLIP)
            if max(len(content), clip.file_size) > MAX_FILE_BYTES or record.file_size > _MAX_RECORD_BYTES:
                raise InputError(f"{source} holds more than a voice file may. Export the voice again.")
            fields = json.loads(read_member(archive, record))
            if fields["format"] > FORMAT_VERSION:
                raise InputError(f"{source} was saved by a newer VocoLoco. Update this one to open it.")
            return _voice(fields, _read_clip(read_member(archive, clip)))
    except InputError:
        raise
    except (*UNREADABLE, AttributeError, wave.Error) as error:
        raise InputError(f"{source} is not a voice file, or is damaged. Export the voice again.") from error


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


def _grid(rows: Any) -> Codes:
    # NumPy would make every string as long as the longest.
    if not all(isinstance(value, int | float) for row in rows for value in row):
        raise ValueError("the codes are not numbers")
    grid = np.array(rows)
    if grid.dtype.kind == "f" and np.abs(grid).max(initial=0) < np.finfo(np.float32).max:
        return grid.astype(np.float32)
    return np.array(rows, np.int32)


def _read_clip(content: bytes) -> Audio:
    clip = read_wav(content)
    # A voice that a model made up can be a whole, slow segment.
    if not (4000 <= clip.sample_rate <= 384_000 and 0 < clip.duration <= 3 * MAX_CLIP_SECONDS):
        raise ValueError("the clip is not one of ours")
    return clip
