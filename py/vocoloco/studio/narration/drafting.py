"""Makes a narration from a document, or a dub from subtitles. Nothing is saved, and no model is loaded."""

import asyncio
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, count, pairwise
from typing import Any

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.models.shared.speech_request import COMMON_OPTIONS, require_text
from vocoloco.storage.store import Store
from vocoloco.studio.narration.casting import Cast, Casting, cast_of, named_readings, role_of, spare_castings
from vocoloco.studio.narration.fitting import CueTimes
from vocoloco.studio.narration.passages import with_dialogue
from vocoloco.studio.narration.project import NARRATOR, Kind, Narration, NarrationHead, PauseKind
from vocoloco.studio.projects.journal import Change
from vocoloco.text import script
from vocoloco.text.documents import MAX_CHARACTERS, Document
from vocoloco.text.languages.codes import find_language, language_names
from vocoloco.text.languages.writing import is_unfinished
from vocoloco.text.script import Segment
from vocoloco.text.script.pacing import paced
from vocoloco.text.script.pauses import PAUSE_SECONDS
from vocoloco.text.script.records import Ending
from vocoloco.text.subtitles import Cue, Skipped, Subtitles, goes_on
from vocoloco.types.errors import InputError
from vocoloco.video.source import VideoInfo


@dataclass(frozen=True)
class Setup:
    """`options` are those of SpeechRequest that every role shares."""

    cast: Mapping[str, Casting]
    options: Mapping[str, Any] = field(default_factory=dict)
    seed: int | None = None
    duration: float | None = None
    check: bool = False
    transcriber: str | None = None
    pauses: Mapping[PauseKind, float] = field(default_factory=dict)


def new_seed() -> int:
    return secrets.randbelow(10**9)


async def draft_narration(
    engine: AsyncEngine, store: Store, document: Document, setup: Setup, kind: Kind = "narration"
) -> Narration:
    project, cast = await _empty(engine, store, kind, document.title, setup)
    whole, narrator = "".join(chapter.text for chapter in document.chapters), cast[NARRATOR]
    require_text(whole, MAX_CHARACTERS)
    request = replace(narrator.request, text=whole, duration=setup.duration)
    if request.raw:
        titles, parts = [""], [narrator.model.segments(request)]
    else:
        titles, parts = await _split(document, narrator.model.reading(request), cast)
    chapters = [index for index, part in enumerate(parts) for _ in part]
    plain = paced([segment for part in parts for segment in part], narrator.reading, request.speed, setup.duration)

    segments, seed = [], _first_seed(setup)
    headings = {heading for chapter in document.chapters for heading in chapter.headings}
    for chapter, segment in zip(chapters, plain, strict=True):
        is_heading = " ".join(segment.text.split()) in headings
        made = replace(project.new_segment(segment, seed, chapter), is_heading=is_heading)
        segments.append(cast[segment.speaker].reviewed(made))
        seed += bool(segment.spoken)
    segments = with_dialogue(segments, cast, lambda part: replace(part, id=project.new_id()))
    warnings = script.warnings(segments, narrator.reading, named_readings(cast))
    left_out = [f"Left out: {'; '.join(document.left_out)}."] if document.left_out else []
    head = replace(
        project.head,
        chapters=tuple(titles),
        notes=(*_guess_note(document.encoding, document.is_guess), *left_out, *warnings),
        author=document.author,
        pauses=dict(setup.pauses),
        cover=project.attach(document.cover, "cover"),
        epub=project.attach(document.epub, "epub"),
    )
    project.apply(Change(head, segments))
    return project


async def draft_dub(
    engine: AsyncEngine,
    store: Store,
    title: str,
    cues: Sequence[Cue],
    setup: Setup,
    notes: Sequence[str] = (),
    video: VideoInfo | None = None,
    original_language: str | None = None,
) -> Narration:
    """`notes` are what reading the file left out."""
    names, cues = {name.casefold(): name for name in setup.cast}, list(accumulate(cues, _with_speaker))
    uncast = list(dict.fromkeys(cue.speaker for cue in cues if cue.speaker.casefold() not in names))
    understudies = dict(zip(uncast, await spare_castings(engine, setup.options, setup.cast), strict=False))
    project, cast = await _empty(engine, store, "dub", title, replace(setup, cast={**setup.cast, **understudies}))
    said, unsaid = [], []
    for cue in (replace(cue, speaker=names.get(cue.speaker.casefold(), cue.speaker)) for cue in cues):
        if video and cue.start >= video.seconds:
            unsaid.append(Skipped(cue.line, "it starts after the video has ended", cue.text))
        elif any(map(str.isalnum, spoken := script.spoken_cue(cue.text, cast[cue.speaker].reading, runs_on=False))):
            said.append((cue, spoken))
        else:
            unsaid.append(Skipped(cue.line, "nothing in it can be spoken", cue.text))
    if not said:
        within = " before the video ends" if video else ""
        raise InputError(f"No cue has anything that can be spoken{within}. Choose another subtitle file.")

    segments = []
    going_on = [*(goes_on(cue, following) for (cue, _), (following, _) in pairwise(said)), False]
    for seed, (cue, spoken), runs_on in zip(count(_first_seed(setup)), said, going_on):
        performer, slot = cast[cue.speaker], CueTimes(cue.start, cue.end, None, cue.line, runs_on)
        words = script.spoken_cue(cue.text, performer.reading, runs_on=True) if runs_on else spoken
        segment = project.new_segment(Segment(cue.text, words, 0, cue.speaker), seed)
        segments.append(performer.reviewed(replace(segment, slot=slot, original=cue.original)))
    warnings = script.warnings(segments, cast[NARRATOR].reading, named_readings(cast))
    head = replace(project.head, notes=(*notes, *_skip_notes(unsaid), *warnings), original_language=original_language)
    project.apply(Change(replace(head, **video.facts) if video else head, segments))
    return project


def _with_speaker(before: Cue, cue: Cue) -> Cue:
    """Only the first cue of a sentence names its speaker."""
    continued, is_unnamed = replace(cue, speaker=before.speaker), not (cue.speaker or cue.opens_turn)
    return continued if is_unnamed and is_unfinished(before.text) and goes_on(before, continued) else cue


def stated_language(document: Document) -> str | None:
    """The code of the language that the file itself names, if it is one of ours."""
    return find_language(document.language or "", language_names())


def subtitle_notes(read: Subtitles) -> list[str]:
    return [*_guess_note(read.encoding, read.is_guess), *_skip_notes(read.skipped)]


def _skip_notes(skipped: Sequence[Skipped]) -> list[str]:
    return [f"Line {cue.line} is skipped: {cue.reason}. ({' '.join(cue.text.split())[:80]})" for cue in skipped]


def _guess_note(encoding: str | None, is_guess: bool) -> list[str]:
    return [f"The file is not Unicode, and was read as {encoding}. Check its accents."] if is_guess else []


def _first_seed(setup: Setup) -> int:
    COMMON_OPTIONS["seed"].require(setup.seed)
    return new_seed() if setup.seed is None else setup.seed


async def _empty(engine: AsyncEngine, store: Store, kind: Kind, title: str, setup: Setup) -> tuple[Narration, Cast]:
    options = {name: value for name, value in setup.options.items() if value is not None}
    head = NarrationHead(
        kind=kind, title=title, cast={}, options=options, check=setup.check, transcriber=setup.transcriber
    )
    project = Narration.unsaved(store, head)
    roles = {name: await role_of(engine, project, options, casting) for name, casting in setup.cast.items()}
    project.apply(Change(replace(head, cast=roles)))
    return project, await cast_of(engine, project)


async def _split(document: Document, reading: script.Reading, cast: Cast) -> tuple[list[str], list[list[Segment]]]:
    """The titles and the segments of the chapters that have something to say."""
    titles: list[str] = []
    parts: list[list[Segment]] = []
    unspeakable, refusal = "", None
    for chapter in document.chapters:
        try:
            first, *rest = script.segments(chapter.text, reading, named_readings(cast))
        except InputError as error:
            if any(character.isalnum() for character in script.spoken(chapter.text, reading)):
                raise
            unspeakable, refusal = unspeakable + chapter.text, error
            continue
        if parts and not parts[-1][-1].pause_after:
            parts[-1][-1] = replace(parts[-1][-1], pause_after=PAUSE_SECONDS[Ending.SCENE])
        titles.append(chapter.title)
        parts.append([replace(first, text=unspeakable + first.text), *rest])
        unspeakable = ""
        await asyncio.sleep(0)
    if not parts:
        raise refusal or InputError("The text is empty. Give some words to speak.")
    parts[-1][-1] = replace(parts[-1][-1], text=parts[-1][-1].text + unspeakable)
    return titles, parts
