"""What `say` and `dub` run: the studio's narrator, on a project that lasts as long as the command."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.native.host import NativeHost
from vocoloco.studio.export import voice_track
from vocoloco.studio.export.narration import Preset, SubtitleFormat
from vocoloco.studio.narration.casting import cast_of
from vocoloco.studio.narration.drafting import Setup
from vocoloco.studio.narration.guesses import guessed_words, pronunciations
from vocoloco.studio.narration.narrator import Narrator
from vocoloco.studio.narration.project import Narration, NarrationSegment
from vocoloco.studio.projects.journal import to_json
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnProgress
from vocoloco_server.cli.common import accept_licences, clock, echo_json, notify, run
from vocoloco_server.cli.outputs import Outputs, audio_outputs
from vocoloco_server.cli.paths import files_of_models, require_outputs
from vocoloco_server.cli.unfinished import workplace
from vocoloco_server.cli.voicing import Voicing

Draft = Callable[[AsyncEngine, Setup], Coroutine[object, object, Narration]]

_GUESSES_SHOWN = 10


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
    outputs: Outputs | None = None,
    **given: Any,
) -> None:
    engine, voicing = AsyncEngine(NativeHost(models)), Voicing.of(given)
    # Before cloning, so that bad input is refused before any download.
    project = _speakable(asyncio.run(draft(engine, voicing.setup(engine, clones=False))))
    if dry_run:
        _show_notes(project)
        echo_json(asyncio.run(_dry_run(engine, project, voicing)) | ({"chapters": chapters} if chapters else {}))
        return
    outputs = outputs or audio_outputs(output, backup, loudness, subtitles, by_chapter, preset)
    model_files = files_of_models([*voicing.named_models(), voicing.transcriber], models)
    require_outputs(outputs.paths(project), [*sources, *voicing.files(), *model_files])
    outputs.require_fitting(project, asyncio.run(cast_of(engine, project)))
    accept_licences(engine.host.store, voicing.named_models() if accept_licence else ())
    if voicing.ref_audio or voicing.memos:
        project = _speakable(asyncio.run(draft(engine, voicing.setup(engine, clones=True))))
    _show_notes(project)
    _show_guesses(engine, project)

    unseeded = [replace(segment, seed=0) for segment in project]
    with workplace([to_json([project.head, unseeded]), voicing.seed]) as place:

        async def render(show: OnProgress) -> Narration:
            saved = await (place.projects.open if place.is_resumed else project.save_as)(place.folder)
            assert isinstance(saved, Narration)
            await Narrator(engine, saved, show).run()
            await outputs.write(saved, show)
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
        if segment.slot and (room := project.room(segment)).speed(segment.estimate) > 1:
            speech = f"about {segment.estimate:.1f} s of speech"
            notify(f"Line {segment.slot.source_line} is tight: {speech} in {room.seconds:.1f} s.")


async def _dry_run(engine: AsyncEngine, project: Narration, voicing: Voicing) -> dict[str, object]:
    pronounced = await pronunciations(engine, project)

    def described(segment: NarrationSegment) -> dict[str, object]:
        voice = project.head.cast[segment.speaker].preset or voicing.label(segment.speaker)
        fields: dict[str, object] = {
            "text": segment.text,
            "spoken": segment.spoken,
            "voice": voice,
            "pause_after": project.pause_after(segment),
        }
        fields["phonemes"] = pronounced[segment.id].phonemes if segment.id in pronounced else None
        if slot := segment.slot:
            fields |= {"start": slot.start, "end": slot.end, "speaker": segment.speaker, "original": segment.original}
        return fields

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
        if overrun := project.room(segment).overrun(entry.take.seconds):
            click.echo(f"{clock(entry.start)}  {place}: it overruns by {overrun:.2f} s")
        for fault in verdict.faults if verdict else ():
            click.echo(f"{clock(entry.start + fault.at)}  {place}: {fault.describe(segment.spoken)}")
    if project.head.check:
        flagged = sum(project.is_flagged(entry.segment) for entry in entries)
        notify(f"Checked {len(entries)} segments: {flagged} flagged.")
        if any(entry.take.verdict and not entry.take.verdict.is_transcribed for entry in entries):
            notify("The transcriber does not know this language, so only the sound was checked, not the words.")
