"""What checking a take found."""

from dataclasses import dataclass
from typing import Literal

from vocoloco.text.pronunciations.overrides import without_overrides
from vocoloco.types.transcript import Word

FaultKind = Literal["missing", "extra", "different", "doubled", "cut off", "no speech", "pitch"]


@dataclass(frozen=True)
class Fault:
    """`start` and `stop` mark characters of the spoken form, and `at` is a time in the take, in seconds."""

    kind: FaultKind
    start: int
    stop: int
    at: float
    heard: str = ""

    def describe(self, spoken: str) -> str:
        words = without_overrides(spoken[self.start : self.stop])
        return {
            "missing": f"“{words}” was not heard",
            "extra": f"an extra “{self.heard}” was heard",
            "different": f"“{words}” was heard as “{self.heard}”",
            "doubled": f"“{words}” seems to be said twice",
            "cut off": "the ending is cut off",
            "no speech": "no words were heard",
            "pitch": "the pitch is far from the voice's own",
        }[self.kind]


@dataclass(frozen=True)
class Verdict:
    """`words` is what was heard. In a language that the transcriber lacks, only the sound is checked."""

    faults: tuple[Fault, ...]
    words: tuple[Word, ...] = ()
    is_transcribed: bool = True

    @property
    def cost(self) -> float:
        """For choosing between takes: about how many characters are wrong."""
        return sum(5 + max(fault.stop - fault.start, len(fault.heard)) for fault in self.faults)

    @property
    def is_cut_off(self) -> bool:
        return any(fault.kind == "cut off" for fault in self.faults)
