"""What several commands share."""

import asyncio
import json
from collections.abc import Callable, Coroutine, Iterable
from pathlib import Path
from typing import TypeVar

import click

from vocoloco.storage.store import Store, describe_bytes
from vocoloco.types.errors import InputError, explaining
from vocoloco.types.progress import OnProgress
from vocoloco.weights import terms
from vocoloco.weights.catalogue import CATALOGUE
from vocoloco_server.cli.terminal import progress_bar

Result = TypeVar("Result")

FILE = click.Path(path_type=Path)
models_option = click.option(
    "--models", metavar="DIR", help="A directory with a folder for each model, used before the hub."
)
voice_dir_option = click.option("--voice-dir", type=FILE, metavar="DIR", help="The folder of the voice library.")
licence_option = click.option(
    "--accept-licence", is_flag=True, help="Accept the terms of a named model that asks for that. It is remembered."
)
project_option = click.option(
    "--project", "backup", type=FILE, help="Also save the work as a project, which the page opens for editing."
)


def run(job: Callable[[OnProgress], Coroutine[object, object, Result]]) -> Result:
    with progress_bar() as show:
        return asyncio.run(job(show))


def accept_licences(store: Store, names: Iterable[str | None]) -> None:
    for entry in [CATALOGUE[name] for name in names if name in CATALOGUE and CATALOGUE[name].terms]:
        notify(terms.describe(entry))
        asyncio.run(terms.accept(store, entry))


def echo_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2))


def notify(message: str) -> None:
    click.echo(message, err=True)


def clock(seconds: float) -> str:
    minutes, tenths = divmod(round(10 * seconds), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"


def read_file(path: Path, max_bytes: int) -> bytes:
    """A file, or standard input for "-"."""
    with explaining(InputError, f"Could not read {path}", "Check the path."), click.open_file(path, "rb") as file:
        content: bytes = file.read(max_bytes + 1)
    if len(content) > max_bytes:
        raise InputError(f"{path} is over {describe_bytes(max_bytes)}. Divide it.")
    return content
