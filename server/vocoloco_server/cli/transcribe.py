"""`vocoloco transcribe`."""

import re
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, get_args

import click

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.native.host import NativeHost
from vocoloco.hosts.native.media import decoding
from vocoloco.models import defaults
from vocoloco.studio.export.transcript import TranscriptFormat, write_transcript
from vocoloco.studio.projects.backup import write_backup
from vocoloco.studio.projects.journal import Change
from vocoloco.studio.transcription.project import Paragraph, Transcription, TranscriptionHead
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnProgress
from vocoloco.types.safe_write import replacing
from vocoloco_server.cli.common import FILE, clock, models_option, notify, project_option, run
from vocoloco_server.cli.paths import files_of_models, require_outputs
from vocoloco_server.cli.unfinished import workplace

# A shorter recording's text is there soon enough.
_LIVE_TEXT_SECONDS = 60
_FORMATS: tuple[TranscriptFormat, ...] = get_args(TranscriptFormat)
_TIME = r"(\d+(?::\d+){0,2}(?:\.\d+)?)"


@click.command()
@click.argument("file", type=FILE)
@click.option("--model", default=defaults.TRANSCRIPTION, show_default=True, help="A name or a folder.")
@click.option("--language", help="A code such as fr, or an English name. By default it is detected.")
@click.option("--language-range", multiple=True, metavar="FROM-TO=L", help="As in 0-1:30=it. Repeatable.")
@click.option("--prompt", help="Names and terms, spelled as they should be written.")
@click.option("--translate", is_flag=True, help="Write English, whatever is spoken.")
@click.option("--format", "style", type=click.Choice(_FORMATS), help="By default -o's suffix, or txt.")
@click.option("--no-timestamps", is_flag=True, help="Decode without timestamp tokens, and give no word times.")
@click.option("-o", "--output", type=FILE, help="Write to this file, not to standard output.")
@project_option
@models_option
def transcribe(
    file: Path,
    model: str,
    style: TranscriptFormat | None,
    output: Path | None,
    backup: Path | None,
    models: str | None,
    language_range: tuple[str, ...],
    no_timestamps: bool,
    **options: Any,
) -> None:
    """Transcribe audio or video."""
    require_outputs([output, backup], [file, *files_of_models([model], models)])
    options |= {"language_ranges": list(map(_language_range, language_range)), "timestamps": not no_timestamps}
    engine = AsyncEngine(NativeHost(models))
    with decoding(file) as opened, workplace([_identity(file), model, options]) as place:

        async def listen(show: OnProgress) -> Transcription:
            async with AsyncExitStack() as stack:
                if place.is_resumed:
                    project, begun = await place.projects.open(place.folder), None
                    assert isinstance(project, Transcription)
                    if await project.mend_recording(opened):
                        notify("The saved copy of the recording was cut short, so it has been read again.")
                else:
                    head = TranscriptionHead(title=file.stem, model=model, options=options)
                    reading = Transcription.of_file(engine, place.projects.store, place.folder, head, opened, show)
                    project, begun = await stack.enter_async_context(reading)
                if project.head.duration > _LIVE_TEXT_SECONDS:
                    project.on_change = _show_text
                await project.listen(engine, show, begun)
            if backup:
                with replacing(backup) as target:
                    await write_backup(project, target)
            return project

        transcript = run(listen).transcript()
        for notice in transcript.notices:
            notify(f"{clock(notice.start)} to {clock(notice.end)}: {notice.message}")
        by_suffix = next((kind for kind in _FORMATS if output and output.suffix == f".{kind}"), None)
        content = write_transcript(transcript, style or by_suffix or "txt")
        if output:
            with replacing(output) as target:
                target.write(content.encode())
        else:
            click.echo(content, nl=False)


def _identity(file: Path) -> object:
    return str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns


def _show_text(change: Change[TranscriptionHead, Paragraph]) -> None:
    for paragraph in change.put:
        notify(f"{clock(paragraph.start)}  {paragraph.text}")


def _language_range(given: str) -> list[object]:
    match = re.fullmatch(rf"{_TIME}-{_TIME}=(.+)", given.strip())
    if match is None:
        raise InputError(f"{given!r} is not a range with a language. Write it as in 0-1:30=it.")
    return [_seconds(match[1]), _seconds(match[2]), match[3]]


def _seconds(time: str) -> float:
    return sum(float(part) * 60**place for place, part in enumerate(reversed(time.split(":"))))
