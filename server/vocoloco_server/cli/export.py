"""`vocoloco export`."""

from pathlib import Path

import click

from vocoloco.hosts.native.host import NativeHost
from vocoloco.storage.store import describe_bytes
from vocoloco_server.cli.common import FILE, models_option, run
from vocoloco_server.site.export import export_site


@click.command()
@click.argument("directory", metavar="DIR", type=FILE)
@click.option("--model", "names", multiple=True, help="Include this model, converted: a name or a folder. Repeatable.")
@models_option
def export(directory: Path, names: tuple[str, ...], models: str | None) -> None:
    """Write the studio as a static site, for any HTTPS host."""
    size = run(lambda show: export_site(directory, names, NativeHost(models), show))
    click.echo(f"The site is in {directory} ({describe_bytes(size)}). Upload that folder to any HTTPS host.")
