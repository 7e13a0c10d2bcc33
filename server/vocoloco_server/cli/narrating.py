"""What `say` and `dub` run: the studio's narrator, on a project that lasts as long as the command."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

import click

from vocoloco.audio.formats import EXPORT_TITLES
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.native.encoder import open_encoder
from vocoloco.hosts.native.host import NativeHost
from vocoloco.studio.export import voice_track
from vocoloco.studio.export.narration import ExportOptions, Preset, SubtitleFormat, export_narration
from vocoloco.studio.narration.casting import Cast, cast_of
from vocoloco.studio.narration.drafting import Setup
from vocoloco.studio.narration.fitting import expected_speed
from vocoloco.studio.narration.guesses import guessed_words, pronunciations
from vocoloco.studio.narration.narrator import Narrator
from vocoloco.studio.narration.project import Narration, NarrationSegment
from vocoloco.studio.projects.backup import write_backup
from vocoloco.studio.projects.files import file_stem
from vocoloco.studio.projects.journal import to_json
from vocoloco.types.audio import require_wav_length
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnProgress
from vocoloco.types.safe_write import replacing
from vocoloco_server.cli.common import accept_licences, clock, echo_json, notify, run
from vocoloco_server.cli.paths import files_of_models, require_outputs
from vocoloco_server.cli.unfinished import workplace
from vocoloco_server.cli.voicing import Voicing

Draft = Callable[[AsyncEngine, Setup], Coroutine[object, object, Narration]]

_GUESSES_SHOWN = 10
_FORMAT_OF_SUFFIX = {"": "wav", "ogg": "opus"}


@dataclass(frozen=True)
class Outputs:
    audio: Path
    options: ExportOptions
    backup: Path | None

    def paths(self, project: Narration) -> list[Path | None]:
        suffixes = [suffix for suffix in (self.options.audio_format, self.options.subtitles) if suffix]
        return [self.backup, *(self._path(part, suffix) for part in self._parts(project) for suffix in suffixes)]

    def require_fitting(self, project: Narration, cast: Cast) -> None:
        """By the estimates, so that a book is not spoken in vain."""
        for segments in self._parts(project).values() if self.options.audio_format == "wav" else ():
            last = segments[-1].slot
            seconds = last.end if last else sum(segment.estimate + project.pause_after(segment) for segment in segments)
            require_wav_length(seconds * max(cast[segment.speaker].model.usual_sample_rate for segment in segments))

    async def write(self, project: Narration) -> None:
        @asynccontextmanager
        async def create_file(chapter: str, suffix: str) -> AsyncIterator[BinaryIO]:
            with replacing(self._path(chapter, suffix)) as file:
                yield file

        if self.backup:
            with replacing(self.backup) as file:
                await write_backup(project, file)
        for line in await export_narration(project, self.options, create_file, open_encoder):
            click.echo(line, err=not self.options.preset)

    def _parts(self, project: Narration) -> dict[str, list[NarrationSegment]]:
        return voice_track.chapter_segments(project) if self.options.is_divided else {"": list(project)}

    def _path(self, chapter: str, suffix: str) -> Path:
        name = file_stem(f"{self.audio.stem} {chapter}", "speech") + self.audio.suffix
        path = self.audio.with_name(name) if chapter else self.audio
        return path if suffix == self.options.audio_format else path.with_suffix(f".{suffix}")


def narrate(
    draft: Draft,
    sources: list[Path | None],
    /,
    *,
    output: Path | None,
    loudness: float | None,
    subtitles: SubtitleFormat | None,
    backup: Path | None,
    dry_run: bool,
    models: str | None,
    accept_licence: bool,
    by_chapter: bool = False,
    preset: Preset | None = None,
    chapters: Sequence[object] = (),
    **given: Any,
) -> None:
    engine, voicing = AsyncEngine(NativeHost(models)), Voicing.of(given)
    # Before cloning, so that bad input is refused before any download.
    project = _speakable(asyncio.run(draft(engine, voicing.setup(engine, clones=False))))
    if dry_run:
        _show_notes(project)
        echo_json(asyncio.run(_dry_run(engine, project, voicing)) | ({"chapters": chapters} if chapters else {}))
        return
    if output is None:
        raise InputError(f"Name the {EXPORT_TITLES} file to write, as in -o speech.wav.")
    suffix = output.suffix.lower().removeprefix(".")
    options = ExportOptions(
        _FORMAT_OF_SUFFIX.get(suffix, suffix), loudness, subtitles, by_chapter=by_chapter, preset=preset
    )
    outputs = Outputs(output, options, backup)
    model_files = files_of_models([*voicing.named_models(), voicing.transcriber], models)
    require_outputs(outputs.paths(project), [*sources, *voicing.files(), *model_files])
    outputs.require_fitting(project, asyncio.run(cast_of(engine, project)))
    accept_licences(engine.host.store, voicing.named_models() if accept_licence else ())
    if voicing.ref_audio:
        project = _speakable(asyncio.run(draft(engine, voicing.setup(engine, clones=True))))
    _show_notes(project)
    _show_guesses(engine, project)

    unseeded = [replace(segment, seed=0) for segment in project]
    with workplace([to_json([project.head, unseeded]), voicing.seed]) as place:

        async def render(show: OnProgress) -> Narration:
            saved = await (place.projects.open if place.is_resumed else project.save_as)(place.folder)
            assert isinstance(saved, Narration)
            await Narrator(engine, saved, show).run()
            await outputs.write(saved)
            return saved

        _list_flags(run(render))


def _speakable(project: Narration) -> Narration:
    for segment in project:
        if segment.problem:
            raise InputError(f"Line {segment.slot.source_line}: {segment.problem}" if segment.slot else segment.problem)
    return project


def _show_notes(project: Narration) -> None:
    for note in project.head.notes:
        notify(note)
    for segment in project:
        if segment.slot and expected_speed(segment) > 1:
            speech = f"about {segment.estimate:.1f} s of speech"
            notify(f"Line {segment.slot.source_line} is tight: {speech} in {segment.slot.room:.1f} s.")


async def _dry_run(engine: AsyncEngine, project: Narration, voicing: Voicing) -> dict[str, object]:
    pronounced = await pronunciations(engine, project)

    def described(segment: NarrationSegment) -> dict[str, object]:
        voice = project.head.cast[segment.speaker].preset or voicing.label(segment.speaker)
        fields = {
            "text": segment.text,
            "spoken": segment.spoken,
            "voice": voice,
            "pause_after": project.pause_after(segment),
        }
        fields["phonemes"] = pronounced[segment.id].phonemes if segment.id in pronounced else None
        return fields | ({"start": segment.slot.start, "end": segment.slot.end} if segment.slot else {})

    return {"segments": list(map(described, project)), "guessed": list(map(vars, guessed_words(pronounced.values())))}


def _show_guesses(engine: AsyncEngine, project: Narration) -> None:
    if guessed := guessed_words(asyncio.run(pronunciations(engine, project)).values()):
        listed = ", ".join(guess.word for guess in guessed[:_GUESSES_SHOWN])
        more = f", and {len(guessed) - _GUESSES_SHOWN:,} more" if len(guessed) > _GUESSES_SHOWN else ""
        notify(f"The sound of these words is guessed: {listed}{more}. Correct any with --dictionary.")


def _list_flags(project: Narration) -> None:
    """A line for each fault that remains, with its time in the whole."""
    entries = voice_track.whole(project).entries
    for entry in entries:
        segment, verdict = entry.segment, entry.take.verdict
        place = f"Line {segment.slot.source_line}" if segment.slot else repr(" ".join(segment.text.split())[:40])
        if overrun := segment.overrun(entry.take):
            click.echo(f"{clock(entry.start)}  {place}: it overruns by {overrun:.2f} s")
        for fault in verdict.faults if verdict else ():
            click.echo(f"{clock(entry.start + fault.at)}  {place}: {fault.describe(segment.spoken)}")
    if project.head.check:
        flagged = sum(project.is_flagged(entry.segment) for entry in entries)
        notify(f"Checked {len(entries)} segments: {flagged} flagged.")
        if any(entry.take.verdict and not entry.take.verdict.is_transcribed for entry in entries):
            notify("The transcriber does not know this language, so only the sound was checked, not the words.")
