"""The results, as a table for people and as JSON."""

import json
import statistics
from dataclasses import asdict, dataclass
from typing import Any

from .contest import Timing, written

_SOFTWARE = "SOFTWARE ADAPTER: these ratios say little about a real GPU"


@dataclass(frozen=True)
class Result:
    workload: str
    adapter: str
    is_software: bool
    timings: list[Timing]  # ours first
    flagged: Timing | None = None  # ours with features that browsers keep behind a flag


def as_json(results: list[Result]) -> str:
    def fields(result: Result) -> dict[str, Any]:
        return asdict(result) | {
            "timings": [_summary(timing, result) for timing in result.timings],
            "flagged": result.flagged and _summary(result.flagged, result),
        }

    return json.dumps([fields(result) for result in results], indent=1)


def as_table(result: Result) -> str:
    """A ratio above 1 means that ours is faster."""
    rows = [["", "median ms", "min to max", "time / ours", "error", "settings"]]
    for timing in result.timings:
        rows.append(_row(timing, result))
    widths = [max(len(row[column]) for row in rows) for column in range(len(rows[0]))]
    runs = len(result.timings[0].seconds)
    lines = [f"{result.workload}; {runs} runs", f"on {result.adapter}" + f" ({_SOFTWARE})" * result.is_software]
    lines += ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    if result.timings[0].cpu_seconds:
        lines += ["  CPU time:", *(f"    {_cpu_line(timing, result.timings[0])}" for timing in result.timings)]
    if flagged := result.flagged:
        _, median, spread, _, error, settings = _row(flagged, result)
        ratios = ", ".join(f"{timing.name} {_ratio(timing, flagged):.2f}x" for timing in result.timings)
        lines.append(f"  Apart, since browsers need a flag: {flagged.name} ({settings})")
        lines.append(f"    {median} ms ({spread}), error {error}. Time / this: {ratios}")
    for timing in result.timings:
        if timing.trials:
            lines += [f"  Tried for {timing.name}:", *(f"    {trial}" for trial in timing.trials)]
    return "\n".join(lines) + "\n"


def _ratio(timing: Timing, base: Timing) -> float:
    return statistics.median(timing.seconds) / statistics.median(base.seconds)


def _cpu_line(timing: Timing, ours: Timing) -> str:
    times = timing.cpu_seconds
    middle = statistics.median(times)
    ratio = middle / statistics.median(ours.cpu_seconds)
    return f"{timing.name}: {middle:.1f} s ({min(times):.1f} to {max(times):.1f}), {ratio:.2f}x"


def _summary(timing: Timing, result: Result) -> dict[str, Any]:
    return asdict(timing) | {
        "median_ms": 1000 * statistics.median(timing.seconds),
        "min_ms": 1000 * min(timing.seconds),
        "max_ms": 1000 * max(timing.seconds),
        "time_over_ours": _ratio(timing, result.timings[0]),
    }


def _row(timing: Timing, result: Result) -> list[str]:
    layout = "{name}|{median_ms:.2f}|{min_ms:.2f} to {max_ms:.2f}|{time_over_ours:.2f}x|{error}|{settings}"
    fields = _summary(timing, result) | {"error": written(timing.error, timing.error_unit)}
    return [cell.format_map(fields) for cell in layout.split("|")]
