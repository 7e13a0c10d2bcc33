"""`vocoloco doctor`."""

import click

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.native.host import NativeHost
from vocoloco.types.errors import GpuError
from vocoloco_server.cli.common import accept_licences, licence_option, models_option, run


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
