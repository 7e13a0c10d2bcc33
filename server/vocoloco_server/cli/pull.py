"""`vocoloco pull`."""

import asyncio

import click

from vocoloco.hosts.native.host import NativeHost
from vocoloco.hosts.native.hub import HubSource
from vocoloco.weights.catalogue import entry_named
from vocoloco.weights.terms import require_accepted
from vocoloco_server.cli.common import accept_licences, licence_option


@click.command()
@click.argument("names", metavar="MODEL...", nargs=-1, required=True)
@licence_option
def pull(names: tuple[str, ...], accept_licence: bool) -> None:
    """Download models whole into the Hugging Face cache, from where the page gets them too."""
    entries, store = [entry_named(name) for name in names], NativeHost().store
    accept_licences(store, names if accept_licence else ())
    for entry in entries:
        asyncio.run(require_accepted(store, entry))
    for entry in entries:
        HubSource(entry).pull()
        click.echo(f"{entry.name} is ready. Licence: {entry.licence}.")
