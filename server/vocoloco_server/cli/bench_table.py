"""The benchmark's report as text."""

from itertools import groupby

from vocoloco.bench.run import Report
from vocoloco.bench.stopwatch import Result


def as_table(report: Report) -> str:
    caveat = " (a software adapter: these figures say nothing about a GPU)" if report.is_software else ""
    lines = [
        report.adapter + caveat,
        f"Kernels: {'; '.join(report.tuned) or 'the defaults'}",
        "Full shapes, random weights. Medians, with the range of the runs.",
    ]
    width = max(len(result.name) for result in report.results)
    for group, results in groupby(report.results, lambda result: result.group):
        lines += ["", group, *(f"  {result.name:<{width}}  {_figures(result)}".rstrip() for result in results)]
    return "\n".join(lines) + "\n"


def _figures(result: Result) -> str:
    if not result.runs:
        return result.note
    spread = f"{result.low:g} to {result.high:g} in {result.runs} runs" if result.runs > 1 else ""
    return f"{result.median:>8g} {result.unit:<8} {'; '.join(filter(None, [spread, result.note]))}"
