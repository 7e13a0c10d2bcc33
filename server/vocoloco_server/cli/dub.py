"""`vocoloco dub`."""

from pathlib import Path
from typing import Any

import click

from vocoloco.studio.narration.drafting import draft_dub, subtitle_notes
from vocoloco.text.documents import MAX_FILE_BYTES
from vocoloco.text.subtitles import read_subtitles
from vocoloco_server.cli.common import FILE, read_file
from vocoloco_server.cli.narrating import narrate
from vocoloco_server.cli.unfinished import unfinished_projects
from vocoloco_server.cli.voicing import Voicing, voicing_options


@click.command()
@click.argument("file", metavar="SUBTITLES", type=FILE)
@voicing_options
def dub(file: Path, encoding: str | None, **given: Any) -> None:
    """Speak an SRT, VTT or ASS file, each cue at its time."""
    cast = Voicing.of(given).speakers()
    read = read_subtitles(read_file(file, MAX_FILE_BYTES), str(file), encoding=encoding, cast=cast)
    store, notes = unfinished_projects().store, subtitle_notes(read)
    narrate(lambda engine, setup: draft_dub(engine, store, file.stem, read.cues, setup, notes), [file], **given)
