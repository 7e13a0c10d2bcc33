"""`vocoloco say`."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import click

from vocoloco.models.shared.speech_request import COMMON_OPTIONS, require_text
from vocoloco.studio.narration.drafting import draft_narration, stated_language
from vocoloco.studio.narration.project import DIALOGUE, PauseKind
from vocoloco.text.documents import MAX_FILE_BYTES, pasted_document, read_document
from vocoloco.text.documents.selection import parse_chapters, usual_chapters, with_only
from vocoloco.text.script.pauses import require_pause
from vocoloco.types.errors import InputError
from vocoloco.types.picture import MAX_COVER_BYTES, require_cover
from vocoloco_server.cli.common import FILE, read_file
from vocoloco_server.cli.narrating import narrate
from vocoloco_server.cli.unfinished import unfinished_projects
from vocoloco_server.cli.voicing import flag, voicing_options

_PAUSES = ", ".join(get_args(PauseKind))


@click.command()
@click.argument("text", required=False)
@click.option(
    "-f", "--file", type=FILE, help="A TXT, Markdown, HTML, EPUB, DOCX, ODT or PDF file, or - for standard input."
)
@flag(COMMON_OPTIONS["duration"])
@click.option("--by-chapter", is_flag=True, help="Write a numbered file for each chapter.")
@click.option("--chapters", metavar="2-5,9|all", help="Those to read. By default, all but front and back matter.")
@click.option("--preset", type=click.Choice(["acx"]), help="Write an MP3 for each chapter, as audiobook shops ask.")
@click.option("--title", help="In place of the file's own.")
@click.option("--author", help="In place of the file's own.")
@click.option("--cover", type=FILE, help="A JPEG or PNG picture.")
@click.option("--dialogue-voice", metavar="VOICE", help="A second voice, for what is in quotation marks.")
@click.option("--pause", "pauses", metavar="AFTER=SECONDS", multiple=True, help=f"After a {_PAUSES}. Repeatable.")
@flag(COMMON_OPTIONS["raw"])
@voicing_options
def say(
    text: str | None,
    file: Path | None,
    duration: float | None,
    encoding: str | None,
    chapters: str | None,
    title: str | None,
    author: str | None,
    cover: Path | None,
    dialogue_voice: str | None,
    pauses: tuple[str, ...],
    **given: Any,
) -> None:
    """Speak TEXT, or narrate a file."""
    if (text is None) == (file is None):
        raise InputError("Give the text either as an argument or with -f FILE.")
    if file:
        document = read_document(read_file(file, MAX_FILE_BYTES), str(file), encoding=encoding)
    else:
        document = pasted_document(text or "")
    given["language"] = given["language"] or stated_language(document)
    if dialogue_voice:
        given["cast"] = (*given["cast"], f"{DIALOGUE}={dialogue_voice}")
    require_text(f"{title}{author}")
    picture = require_cover(read_file(cover, MAX_COVER_BYTES), str(cover)) if cover else document.cover
    document = replace(
        document, title=title or document.title, author=document.author if author is None else author, cover=picture
    )
    numbers = usual_chapters(document) if chapters is None else parse_chapters(chapters, document)
    listed = [
        {"number": number, "title": chapter.title, "included": number in numbers}
        for number, chapter in enumerate(document.chapters, 1)
    ]
    store, chosen, seconds = unfinished_projects().store, with_only(document, numbers), dict(map(_pause, pauses))
    narrate(
        lambda engine, setup: draft_narration(engine, store, chosen, replace(setup, duration=duration, pauses=seconds)),
        [file, cover],
        chapters=listed,
        **given,
    )


def _pause(given: str) -> tuple[Any, float]:
    found = re.fullmatch(rf"({'|'.join(get_args(PauseKind))})=(\d*\.?\d+)s?", given.strip())
    if not found:
        raise InputError(f"{given[:40]!r} is not a pause. Write it as in paragraph=0.8, for a {_PAUSES}.")
    return found[1], require_pause(float(found[2]))
