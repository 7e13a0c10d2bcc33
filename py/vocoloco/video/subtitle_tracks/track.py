"""What the readers of subtitle tracks share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from vocoloco.text.subtitles import Cue

# Far more than a cue may have. The rest of a larger one is not read.
MAX_SAMPLE_BYTES = 30_000


@dataclass(frozen=True)
class SubtitleTrack:
    language: str
    name: str
    is_forced: bool
    # Gives the cues with their markup, and in between, the share of the file that it has been through.
    read: Callable[[], Iterator[Cue | float]]

    @property
    def title(self) -> str:
        parts = (" ".join(self.name.split())[:60], self.language[:12], "forced" * self.is_forced)
        return ", ".join(part for part in parts if part and part != "und")
