"""Finds the words of a take that are missing, extra or wrong."""

from collections.abc import Sequence

from vocoloco.audio.clip import Audio
from vocoloco.studio.checking.verdict import Fault, FaultKind
from vocoloco.text import script
from vocoloco.text.compare import matcher, tokens
from vocoloco.transcript import Word

_KINDS: dict[str, FaultKind] = {"delete": "missing", "insert": "extra", "replace": "different"}


def word_faults(spoken: str, words: Sequence[Word], reading: script.Reading, audio: Audio) -> list[Fault]:
    wanted, heard = (
        tokens(spoken),
        [token.key for token in tokens(script.spoken("".join(w.word for w in words), reading))],
    )
    edges = [token.start for token in wanted] + [len(spoken)]
    return [
        Fault(_KINDS[kind], edges[a], edges[b], audio.duration * a / len(edges), " ".join(heard[c:d]))
        for kind, a, b, c, d in matcher([token.key for token in wanted], heard).get_opcodes()
        if kind != "equal"
    ]
