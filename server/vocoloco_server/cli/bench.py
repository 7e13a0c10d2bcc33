"""`vocoloco bench`."""

from dataclasses import asdict
from itertools import groupby

import click

from vocoloco.bench.run import DEFAULT_LIMIT_SECONDS, GROUPS, Report, benchmark
from vocoloco.bench.stopwatch import Result
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.native.host import NativeHost
from vocoloco_server.cli.common import echo_json, run


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
@click.option("--only", type=click.Choice(list(GROUPS)), multiple=True, help="Run this group. May be repeated.")
@click.option(
    "--limit",
    type=float,
    default=DEFAULT_LIMIT_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="Skip a measurement if one run of it would take longer.",
)
def bench(as_json: bool, only: tuple[str, ...], limit: float) -> None:
    """Time this GPU at the models' full shapes, on random weights. Nothing is downloaded."""
    report = run(lambda show: benchmark(AsyncEngine(NativeHost()), only, limit, show))
    if as_json:
        echo_json(asdict(report))
    else:
        click.echo(_as_table(report))


def _as_table(report: Report) -> str:
    caveat = " (a software adapter: these figures say nothing about a GPU)" if report.is_software else ""
    lines = [
        report.adapter + caveat,
        f"Kernels: {'; '.join(report.tuned) or 'the defaults'}",
        "Full shapes, random weights. Medians, with the range of the runs.",
    ]
    width = max(len(result.name) for result in report.results)
    for group, results in groupby(report.results, lambda result: result.group):
        lines += ["", group, *(f"  {result.name:<{width}}  {_figures(result)}".rstrip() for result in results)]
    return "\n".join(lines)


def _figures(result: Result) -> str:
    if not result.runs:
        return result.note
    spread = f"{result.low:g} to {result.high:g} in {result.runs} runs" if result.runs > 1 else ""
    return f"{result.median:>8g} {result.unit:<8} {'; '.join(filter(None, [spread, result.note]))}"
