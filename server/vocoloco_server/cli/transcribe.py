"""`vocoloco transcribe`."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, get_args

import click

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.native.host import NativeHost
from vocoloco.hosts.native.store import DiskStore
from vocoloco.models import defaults
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.studio.export.transcript import TranscriptFormat, write_transcript
from vocoloco.studio.projects.backup import SUFFIX, read_backup, write_backup
from vocoloco.studio.projects.store import ProjectStore
from vocoloco.studio.transcription.project import Transcription
from vocoloco.types.errors import InputError, explaining
from vocoloco.types.safe_write import replacing
from vocoloco_server.cli.common import FILE, clock, models_option, notify, project_option
from vocoloco_server.cli.listening import speakers_option, track_option, transcribed
from vocoloco_server.cli.paths import files_of_models, require_outputs

_FORMATS: tuple[TranscriptFormat, ...] = get_args(TranscriptFormat)
_TIME = r"(\d+(?::\d+){0,2}(?:\.\d+)?)"


@click.command()
@click.argument("file", type=FILE)
@click.argument("more", nargs=-1, type=FILE)
@track_option
@click.option("--start", metavar="TIME", help="Begin here, as in 90 or 1:30.")
@click.option("--stop", metavar="TIME", help="End here.")
@click.option("--model", default=defaults.TRANSCRIPTION, show_default=True, help="A name or a folder.")
@click.option("--language", help="A code such as fr, or an English name. By default it is detected.")
@click.option("--language-range", multiple=True, metavar="FROM-TO=L", help="As in 0-1:30=it. Repeatable.")
@click.option("--prompt", help="Names and terms, spelled as they should be written.")
@click.option("--translate", is_flag=True, help="Write English, whatever is spoken.")
@click.option("--speakers", metavar="auto|N|channels", help="Say who speaks. Give their number if you know it.")
@click.option("--format", "style", type=click.Choice(_FORMATS), help="By default -o's suffix, or txt.")
@click.option("--times", is_flag=True, help="Put its time before each paragraph of TXT, Markdown or DOCX.")
@click.option("--no-timestamps", is_flag=True, help="Decode without timestamp tokens, and give no word times.")
@click.option("-o", "--output", type=FILE, help="Write to this file, or for several recordings, this folder.")
@project_option
@models_option
def transcribe(
    file: Path,
    more: tuple[Path, ...],
    track: int | None,
    model: str,
    style: TranscriptFormat | None,
    times: bool,
    output: Path | None,
    backup: Path | None,
    models: str | None,
    **given: Any,
) -> None:
    """Transcribe audio or video, or export a saved transcript again."""
    if more and (backup or not (output and output.is_dir())):
        raise InputError("For several recordings, name a folder that exists with -o, and give no --project.")
    files = [file, *more]
    targets = [output / f"{one.stem}.{style or 'txt'}" for one in files] if more and output else [output]
    require_outputs([*targets, backup], [*files, *files_of_models([model], models)])
    style = style or ("txt" if more else _style_of(output))
    if style == "docx" and not output:
        raise InputError("A DOCX cannot be printed. Name a file, as in -o interview.docx.")
    engine, options, refused = AsyncEngine(NativeHost(models)), _request_options(**given), []
    for source, target in zip(files, targets, strict=True):
        if more:
            notify(f"{source}:")
        is_saved = source.suffix.lower() == SUFFIX
        try:
            with _saved(source) if is_saved else transcribed(engine, source, track, model, options) as project:
                _write(project, style, times, target, backup)
        except InputError as error:
            if not more:
                raise
            notify(str(error))
            refused.append(source.name)
    if refused:
        raise InputError(f"{len(refused)} of {len(files)} could not be transcribed: {', '.join(refused)}.")


def _request_options(
    language_range: tuple[str, ...],
    no_timestamps: bool,
    start: str | None,
    stop: str | None,
    speakers: str | None,
    **options: Any,
) -> dict[str, Any]:
    options |= {"language_ranges": list(map(_language_range, language_range)), "timestamps": not no_timestamps}
    options |= {name: _seconds(time) for name, time in (("start", start), ("stop", stop)) if time is not None}
    if speakers is not None:
        options["speakers"] = speakers_option(speakers)
    TranscriptionRequest(**options)  # which refuses bad ones, once for all the files
    return options


def _style_of(output: Path | None) -> TranscriptFormat:
    suffix = output.suffix.lower().removeprefix(".") if output else ""
    if suffix and suffix not in _FORMATS:
        notify(f"No format ends in .{suffix}, so this is plain text. The formats are {', '.join(_FORMATS)}.")
    return next((style for style in _FORMATS if style == suffix), "txt")


@contextmanager
def _saved(file: Path) -> Iterator[Transcription]:
    with TemporaryDirectory() as folder:
        with explaining(InputError, f"Could not read {file}", "Check the path."), file.open("rb") as source:
            project = asyncio.run(read_backup(ProjectStore(DiskStore(Path(folder))), source, str(file)))
        if not isinstance(project, Transcription):
            raise InputError(f"{file} is a narration or a dub, and not a transcript. Open it in the page.")
        if not project.is_finished:
            notify("This transcript is unfinished. Open it in the page to transcribe the rest.")
        yield project


def _write(
    project: Transcription, style: TranscriptFormat, has_times: bool, output: Path | None, backup: Path | None
) -> None:
    if backup:
        with replacing(backup) as target:
            asyncio.run(write_backup(project, target))
    transcript = project.transcript()
    for notice in transcript.notices:
        notify(f"{clock(notice.start)} to {clock(notice.end)}: {notice.message}")
    content = write_transcript(transcript, style, has_times=has_times)
    if output:
        with replacing(output) as target:
            target.write(content)
    else:
        click.echo(content.decode(), nl=False)


def _language_range(given: str) -> list[object]:
    match = re.fullmatch(rf"{_TIME}-{_TIME}=(.+)", given.strip())
    if match is None:
        raise InputError(f"{given!r} is not a range with a language. Write it as in 0-1:30=it.")
    return [_seconds(match[1]), _seconds(match[2]), match[3]]


def _seconds(time: str) -> float:
    if not re.fullmatch(_TIME, time):
        raise InputError(f"{time[:40]!r} is not a time. Write it as in 90 or 1:30.")
    return sum(float(part) * 60**place for place, part in enumerate(reversed(time.split(":"))))
