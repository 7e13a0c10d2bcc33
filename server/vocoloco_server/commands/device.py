"""`vocoloco doctor` and `bench`: what this GPU can do."""

from dataclasses import asdict

import click

from vocoloco.bench.run import DEFAULT_LIMIT_SECONDS, GROUPS, benchmark
from vocoloco.engine import AsyncEngine
from vocoloco.errors import GpuError
from vocoloco.hosts.native.host import NativeHost
from vocoloco_server.bench_table import as_table
from vocoloco_server.commands.common import accept_licences, echo_json, licence_option, models_option, run


@click.command()
@click.option("--model", help="Also load this model, and compare it with published values if it has some.")
@licence_option
@models_option
def doctor(model: str | None, accept_licence: bool, models: str | None) -> None:
    """Check the GPU and the kernels, and optionally a model."""
    engine = AsyncEngine(NativeHost(models))
    accept_licences(engine.host.store, [model] if accept_licence else [])
    checks = run(lambda show: engine.doctor(model, show))
    for check in checks:
        click.echo(f"{'ok  ' if check.passed else 'FAIL'}  {check.name}: {check.detail}")
    if not all(check.passed for check in checks):
        raise GpuError(
            "Some checks failed. Make sure that the model's files are the publisher's, and update the GPU's driver."
        )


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
