"""What several commands share."""

import asyncio
import json
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import TypeVar

import click

from vocoloco.progress import OnProgress
from vocoloco_server.terminal import progress_bar

Result = TypeVar("Result")

FILE = click.Path(path_type=Path)
models_option = click.option(
    "--models", metavar="DIR", help="A directory with a folder for each model, used before the hub."
)
voice_dir_option = click.option("--voice-dir", type=FILE, metavar="DIR", help="The folder of the voice library.")
project_option = click.option(
    "--project", "backup", type=FILE, help="Also save the work as a project, which the page opens for editing."
)


def run(job: Callable[[OnProgress], Coroutine[object, object, Result]]) -> Result:
    with progress_bar() as show:
        return asyncio.run(job(show))


def echo_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2))


def notify(message: str) -> None:
    click.echo(message, err=True)


def clock(seconds: float) -> str:
    minutes, tenths = divmod(round(10 * seconds), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"
