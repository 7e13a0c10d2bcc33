"""VocoLoco: speech synthesis, voice cloning and transcription on WebGPU.

The names in `__all__` are the public interface. Every submodule is internal, and may change.
"""

from typing import TYPE_CHECKING

from vocoloco.types.audio import Audio
from vocoloco.types.errors import InputError, VocoLocoError
from vocoloco.types.progress import Progress
from vocoloco.types.transcript import Notice, Transcript, TranscriptSegment, Word
from vocoloco.types.voice import Voice

if TYPE_CHECKING:
    from vocoloco.hosts.native.library import Engine

__all__ = [
    "Audio",
    "Engine",
    "InputError",
    "Notice",
    "Progress",
    "Transcript",
    "TranscriptSegment",
    "VocoLocoError",
    "Voice",
    "Word",
]


def __getattr__(name: str) -> object:
    # On demand, because Pyodide imports this package too and has no wgpu.
    if name == "Engine":
        from vocoloco.hosts.native.library import Engine  # noqa: PLC0415

        return Engine
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
