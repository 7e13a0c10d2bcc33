"""`vocoloco say`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from vocoloco.models.shared.speech_request import COMMON_OPTIONS
from vocoloco.studio.narration.drafting import draft_narration, stated_language
from vocoloco.text.documents import MAX_FILE_BYTES, pasted_document, read_document
from vocoloco.types.errors import InputError
from vocoloco_server.cli.common import FILE, read_file
from vocoloco_server.cli.narrating import narrate
from vocoloco_server.cli.unfinished import unfinished_projects
from vocoloco_server.cli.voicing import flag, voicing_options


@click.command()
@click.argument("text", required=False)
@click.option("-f", "--file", type=FILE, help="A TXT, Markdown or EPUB file, or - for standard input.")
@flag(COMMON_OPTIONS["duration"])
@click.option("--by-chapter", is_flag=True, help="Write a numbered file for each chapter.")
@flag(COMMON_OPTIONS["raw"])
@voicing_options
def say(text: str | None, file: Path | None, duration: float | None, encoding: str | None, **given: Any) -> None:
    """Speak TEXT, or narrate a file."""
    if (text is None) == (file is None):
        raise InputError("Give the text either as an argument or with -f FILE.")
    if file:
        document = read_document(read_file(file, MAX_FILE_BYTES), str(file), encoding=encoding)
    else:
        document = pasted_document(text or "")
    given["language"] = given["language"] or stated_language(document)
    store = unfinished_projects().store
    narrate(
        lambda engine, setup: draft_narration(engine, store, document, replace(setup, duration=duration)), file, **given
    )
