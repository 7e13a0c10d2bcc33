"""The method: check that contenders agree, find a peer's best settings, and time them all in turns."""

import statistics
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from time import perf_counter

import numpy as np

# Limits on the error's RMS, as a share of the output's. Every contender's output is held against ours in f32.
EXACT_TOLERANCE = 1e-3
# With f16 or int8 arithmetic. It catches overflow and broken kernels; the same graph in f32 catches the rest.
ROUNDED_TOLERANCE = 0.05
# Settings are ranked by up to this many runs, or as many as begin within this time.
_TRIAL_RUNS, _TRIAL_SECONDS = 9, 1.0


class ContestError(Exception):
    """A contender cannot be timed fairly."""


@dataclass(frozen=True)
class Contender:
    name: str
    settings: str
    run: Callable[[], float]  # does the work once, waits for it, and gives the seconds that it took
    output: Callable[[], np.ndarray]  # of the last run
    rounds: bool = False
    trials: list[str] = field(default_factory=list)  # how each of the settings that were tried did


@dataclass(frozen=True)
class Timing:
    name: str
    settings: str
    trials: list[str]
    error: float
    seconds: list[float]


def stopwatch(work: Callable[[], object], items: int = 1) -> Callable[[], float]:
    def run() -> float:
        started = perf_counter()
        work()
        return (perf_counter() - started) / items

    return run


def warmed_output(contender: Contender) -> np.ndarray:
    """A first run compiles the kernels, so it is never timed."""
    contender.run()
    return contender.output()


def require_agreement(contender: Contender, expected: np.ndarray) -> float:
    """The error of the contender's last output."""
    actual, who = contender.output().astype(np.float64), contender.name
    if actual.shape != expected.shape:
        raise ContestError(f"{who} gave an output of shape {actual.shape}, and ours is {expected.shape}.")
    error = float(np.linalg.norm(actual - expected) / np.linalg.norm(expected.astype(np.float64)))
    limit = ROUNDED_TOLERANCE if contender.rounds else EXACT_TOLERANCE
    if not error <= limit:  # which is also true of NaN
        raise ContestError(f"{who} differs from ours in f32 by {error:.2g} of the output's RMS; the limit is {limit}.")
    return error


class Search:
    """Keeps the quickest of a contender's settings that agree, and lets go of the others, which each hold weights."""

    def __init__(self, expected: np.ndarray) -> None:
        self._expected = expected
        self._best: Contender | None = None
        self._best_seconds = inf
        self._trials: list[str] = []

    def offer(self, settings: str, start: Callable[[], Contender]) -> bool:
        """Whether these settings are the best so far."""
        is_best, timed = False, ""
        try:
            contender = start()
            contender.run()
            # Even a wrong one is timed, to show the reader what leaving it out costs the peer.
            seconds = _trial_seconds(contender)
            timed = f" {1000 * seconds:.2f} ms,"
            verdict = f"error {require_agreement(contender, self._expected):.0e}"
            if is_best := seconds < self._best_seconds:
                self._best, self._best_seconds = contender, seconds
        except ContestError as refusal:
            verdict = f"LEFT OUT. {refusal}"
        self._trials.append(f"{settings}:{timed} {verdict}")
        log(f"  {self._trials[-1]}")
        return is_best

    def winner(self) -> Contender:
        if self._best is None:
            raise ContestError("\n  ".join(["None of these settings can be timed:", *self._trials]))
        return replace(self._best, trials=self._trials)


def race(contenders: Sequence[Contender], expected: np.ndarray, runs: int) -> list[Timing]:
    """Times warm contenders in turns, and rotates who starts, so that a drift in the machine's speed hits all alike."""
    for contender in contenders:
        require_agreement(contender, expected)
    seconds: list[list[float]] = [[] for _ in contenders]
    for lap in range(runs):
        log(f"  run {lap + 1} of {runs}")
        for place in np.roll(range(len(contenders)), lap):
            seconds[place].append(contenders[place].run())
    # Checked again, because a replayed graph takes another path than its first run did.
    return [
        Timing(contender.name, contender.settings, contender.trials, require_agreement(contender, expected), times)
        for contender, times in zip(contenders, seconds, strict=True)
    ]


def log(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _trial_seconds(contender: Contender) -> float:
    deadline, seconds = perf_counter() + _TRIAL_SECONDS, [contender.run()]
    while len(seconds) < _TRIAL_RUNS and perf_counter() < deadline:
        seconds.append(contender.run())
    return statistics.median(seconds)
