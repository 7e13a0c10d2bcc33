"""`vocoloco bench`."""

from dataclasses import asdict

import click

from vocoloco.bench.run import DEFAULT_LIMIT_SECONDS, GROUPS, benchmark
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.native.host import NativeHost
from vocoloco_server.cli.bench_table import as_table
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
        click.echo(as_table(report), nl=False)
