"""`vocoloco serve`, `export` and `pull`: getting the studio and its models to a browser."""

from pathlib import Path

import click

from vocoloco.errors import InputError
from vocoloco.hosts.native.host import NativeHost, models_directory
from vocoloco.hosts.native.hub import HubSource
from vocoloco.weights.catalogue import describe_bytes, entry_named
from vocoloco_server import serve as server
from vocoloco_server.certificate import Certificate
from vocoloco_server.commands.common import FILE, models_option, run
from vocoloco_server.export import export_site

DEFAULT_PORT = 26256

_EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--no-open", is_flag=True, help="Do not open the page in a browser.")
@click.option("--certificate", type=_EXISTING_FILE, help="Serve HTTPS, which other devices need. A PEM file.")
@click.option("--key", type=_EXISTING_FILE, help="The certificate's private key, unless it is in the same file.")
@models_option
def serve(port: int, host: str, no_open: bool, certificate: Path | None, key: Path | None, models: str | None) -> None:
    """Serve the studio and open it."""
    if key and not certificate:
        raise InputError("--key belongs to a certificate. Give that with --certificate.")
    identity = Certificate(certificate, key) if certificate else None
    server.serve(host, port, models_directory(models), identity, open_page=not no_open)


@click.command()
@click.argument("directory", metavar="DIR", type=FILE)
@click.option("--model", "names", multiple=True, help="Include this model, converted: a name or a folder. Repeatable.")
@models_option
def export(directory: Path, names: tuple[str, ...], models: str | None) -> None:
    """Write the studio as a static site, for any HTTPS host."""
    size = run(lambda show: export_site(directory, names, NativeHost(models), show))
    click.echo(f"The site is in {directory} ({describe_bytes(size)}). Upload that folder to any HTTPS host.")


@click.command()
@click.argument("names", metavar="MODEL...", nargs=-1, required=True)
def pull(names: tuple[str, ...]) -> None:
    """Download models whole into the Hugging Face cache, from where the page gets them too."""
    for entry in [entry_named(name) for name in names]:
        HubSource(entry).pull()
        click.echo(f"{entry.name} is ready. Licence: {entry.licence}.")
