"""What the command line decides."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    api_key: str | None = field(repr=False)
    max_queue: int
    max_seconds: float
    output_sample_rate: int
    # Names or folders. Without one, the engine picks as it does for `vocoloco say`.
    speech_model: str | None
    transcriber: str | None
    default_voice: str | None
    voice_dir: Path | None
