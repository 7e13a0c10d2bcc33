"""The method: check that contenders agree, find a peer's best settings, and time them all in turns."""

import statistics
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from time import perf_counter

import numpy as np

from support.spectra import log_mel_gap

# Limits on the error's RMS, as a share of the output's. Every contender's output is held against ours in f32.
EXACT_TOLERANCE = 1e-3
# With f16 or int8 arithmetic. It catches overflow and broken kernels; the same graph in f32 catches the rest.
ROUNDED_TOLERANCE = 0.05
# The limit on the mean log-mel gap. Kokoro's own two versions are 0.8 dB apart, and one wrong angle makes 3.
SPECTRUM_TOLERANCE_DB = 1.2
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
    spectrum_rate: int | None = None  # the sample rate of speech that can agree only in its spectrum


@dataclass(frozen=True)
class Timing:
    name: str
    settings: str
    trials: list[str]
    error: float
    seconds: list[float]
    error_unit: str = ""  # none for a share of the output's RMS
    cpu_seconds: list[float] = field(default_factory=list)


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
    if contender.spectrum_rate:
        gap: float = log_mel_gap(actual, expected, contender.spectrum_rate)
        if not gap <= SPECTRUM_TOLERANCE_DB:
            raise ContestError(
                f"{who} has a log-mel gap of {gap:.2f} dB to ours; the limit is {SPECTRUM_TOLERANCE_DB}."
            )
        return gap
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
            verdict = f"error {written(require_agreement(contender, self._expected), _error_unit(contender))}"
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


def race(
    contenders: Sequence[Contender], expected: np.ndarray, runs: int, cpu_clock: Callable[[], float] | None = None
) -> list[Timing]:
    """Times warm contenders in turns, and rotates who starts, so that a drift in the machine's speed hits all alike.

    On a software adapter, `cpu_clock` gives a second figure, which other programs disturb far less.
    """
    for contender in contenders:
        require_agreement(contender, expected)
    seconds: list[list[float]] = [[] for _ in contenders]
    cpu_seconds: list[list[float]] = [[] for _ in contenders]
    for lap in range(runs):
        log(f"  run {lap + 1} of {runs}")
        for place in np.roll(range(len(contenders)), lap):
            before = cpu_clock() if cpu_clock else 0
            seconds[place].append(contenders[place].run())
            if cpu_clock:
                cpu_seconds[place].append(cpu_clock() - before)
    # Checked again, because a replayed graph takes another path than its first run did.
    return [
        Timing(who.name, who.settings, who.trials, require_agreement(who, expected), times, _error_unit(who), cpu_times)
        for who, times, cpu_times in zip(contenders, seconds, cpu_seconds, strict=True)
    ]


def written(error: float, unit: str) -> str:
    return f"{error:.2f} {unit}" if unit else f"{error:.0e}"


def log(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _error_unit(contender: Contender) -> str:
    return "dB" if contender.spectrum_rate else ""


def _trial_seconds(contender: Contender) -> float:
    deadline, seconds = perf_counter() + _TRIAL_SECONDS, [contender.run()]
    while len(seconds) < _TRIAL_RUNS and perf_counter() < deadline:
        seconds.append(contender.run())
    return statistics.median(seconds)
