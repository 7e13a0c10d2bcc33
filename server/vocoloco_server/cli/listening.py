"""What `transcribe` and `dub` run to transcribe a file: a project that lasts as long as the command."""

from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path
from typing import Any

import click

from vocoloco.audio.pcm_file import Track
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.native.media import decoding
from vocoloco.studio.projects.journal import Change
from vocoloco.studio.transcription.project import Paragraph, Transcription, TranscriptionHead
from vocoloco.types.progress import OnProgress
from vocoloco_server.cli.common import clock, notify, run
from vocoloco_server.cli.unfinished import workplace

# A shorter recording's text is there soon enough.
_LIVE_TEXT_SECONDS = 60

track_option = click.option(
    "--track", type=click.IntRange(1), metavar="N", help="Which audio track, where there are several."
)


def speakers_option(given: str) -> int | str:
    return int(given) if given.isdecimal() else given


@contextmanager
def transcribed(
    engine: AsyncEngine, file: Path, track: int | None, model: str, options: dict[str, Any]
) -> Iterator[Transcription]:
    """The work is kept for another try until the block ends well."""
    job = [model, options, *([track] if track else [])]
    with decoding(file, track=track) as opened, workplace([_identity(file), *job]) as place:
        if len(opened.tracks) > 1 and not track:
            notify(about_tracks(opened.tracks, "audio", "--track"))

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
            return project

        yield run(listen)


def about_tracks(tracks: Sequence[Track], kind: str, flag: str) -> str:
    listed = ", ".join(f"{number} ({track.title or 'untitled'})" for number, track in enumerate(tracks, 1))
    read = next(number for number, track in enumerate(tracks, 1) if track.is_read)
    return f"The file has {len(tracks)} {kind} tracks: {listed}. This is track {read}. Choose another with {flag}."


def _identity(file: Path) -> object:
    return str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns


def _show_text(change: Change[TranscriptionHead, Paragraph]) -> None:
    for paragraph in change.put:
        notify(f"{clock(paragraph.start)}  {paragraph.text}")
