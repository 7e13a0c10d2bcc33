"""Progress reports."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal


@dataclass(frozen=True)
class Progress:
    """How far one stage of a job is. "download" and "load" count bytes; the others run from 0 to 1.

    "read" is the decoding of a recording. In a page, "wait" has the figures of another tab's job, which must end first.
    """

    stage: Literal["read", "download", "load", "compute", "wait"]
    model: str
    done: float
    total: float


OnProgress = Callable[[Progress], None]
OnFraction = Callable[[float], None]


def ignore(_report: object) -> None:
    """A progress callback for callers that want none."""


def portion(report: OnFraction, start: float, stop: float) -> OnFraction:
    """A callback for the part of a job that lies between two fractions of the whole."""
    return lambda fraction: report(start + (stop - start) * fraction)


def boundaries(sizes: Iterable[float]) -> list[float]:
    """The fractions, from 0 to 1, at which consecutive parts of these sizes begin and end."""
    edges = list(accumulate(sizes, initial=0.0))
    return [edge / edges[-1] for edge in edges]
