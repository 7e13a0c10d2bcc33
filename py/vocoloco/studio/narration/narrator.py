"""Renders and checks whatever a project still lacks. Each step is saved, so it can stop and resume anywhere."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace

from vocoloco.audio import levels
from vocoloco.audio.edit import fade_edges
from vocoloco.audio.loudness import Meter
from vocoloco.audio.stretch import stretched
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.models.shared.contracts import Speech
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.studio.checking.checker import Checker
from vocoloco.studio.narration.casting import Cast, Performer, cast_of
from vocoloco.studio.narration.fitting import fitting_seconds
from vocoloco.studio.narration.project import Narration, NarrationHead, NarrationSegment, Take, read_take
from vocoloco.studio.projects.journal import Change
from vocoloco.types.audio import Audio, to_pcm
from vocoloco.types.progress import OnProgress, Progress, ignore
from vocoloco.types.voice import Voice

MAX_ATTEMPTS = 3
# Segments are spoken, and then checked, this many at a time, since a small GPU must swap models between the two.
_BATCH_SEGMENTS = 8
# Far from any neighbouring segment's seed.
_SEED_STEP = 1_000_003
_MORE_TIME = 1.15
_SPEAKING_SHARE = 0.6


@dataclass(frozen=True)
class Speak:
    seconds: float | None
    attempt: int
    # The take that overran its cue, if this is the same again, faster.
    hurries: Take | None = None


@dataclass(frozen=True)
class CheckTake:
    take_index: int


def next_step(project: Narration, segment: NarrationSegment) -> Speak | CheckTake | None:
    if not segment.spoken or segment.problem:
        return None
    index = project.current(segment)
    if index is None:
        return Speak(segment.duration, 0)
    if index == segment.chosen:
        return None
    best, tried = segment.takes[index], [segment.takes[candidate] for candidate in project.candidates(segment)]
    if segment.overrun(best) and best.wanted_seconds is None:
        fitting = Speak(fitting_seconds(segment, best), best.attempt, best)
        if not any((take.wanted_seconds, take.attempt) == (fitting.seconds, fitting.attempt) for take in tried):
            return fitting
    if not project.head.check:
        return None
    if best.verdict is None:
        return CheckTake(index)
    attempts = 1 + max(take.attempt for take in tried)
    if best.verdict.faults and attempts < MAX_ATTEMPTS:
        needs_time = best.verdict.is_cut_off and segment.duration is None
        return Speak(round(best.made_seconds * _MORE_TIME, 3) if needs_time else segment.duration, attempts)
    return None


class Narrator:
    def __init__(self, engine: AsyncEngine, project: Narration, on_progress: OnProgress = ignore) -> None:
        self._engine = engine
        self._project = project
        self._on_progress = on_progress
        self._checker = Checker(engine)
        self._cast: tuple[NarrationHead | None, Cast] = None, {}
        self._waiting: deque[int] = deque()
        self._batch: list[int] = []
        # In estimated seconds of speech. `_reached` is how far each segment of the batch has got.
        self._total = self._finished = 0.0
        self._reached: dict[int, float] = {}

    def hurry(self, segment_ids: Iterable[int]) -> None:
        """Puts segments first. Call it for segments that change while it runs."""
        self._batch = list(dict.fromkeys([*segment_ids, *self._batch]))

    async def run(self, segment_ids: Iterable[int] | None = None) -> None:
        project = self._project
        await project.refresh()
        segments = project if segment_ids is None else self._remaining(segment_ids)
        due = [segment for segment in segments if next_step(project, segment)]
        self._waiting, self._total = deque(segment.id for segment in due), sum(segment.estimate for segment in due)
        if due and project.head.check:  # so that a refused download comes before minutes of work
            transcriber = await self._engine.transcriber(TranscriptionRequest(), project.head.transcriber)
            await self._engine.download(transcriber.files.origin.name, self._on_progress)
        last_kind: type = Speak
        try:
            while steps := self._due_steps():
                segment, step = next((pair for pair in steps if isinstance(pair[1], last_kind)), steps[0])
                last_kind = type(step)
                await (self._speak(segment, step) if isinstance(step, Speak) else self._check(segment, step))
        finally:
            await project.save_summary()

    def _due_steps(self) -> list[tuple[NarrationSegment, Speak | CheckTake]]:
        while True:
            segments = self._remaining(self._batch)
            steps = [(segment, step) for segment in segments if (step := next_step(self._project, segment))]
            if steps or not self._waiting:
                return steps
            self._finished, self._reached = self._finished + sum(segment.estimate for segment in segments), {}
            self._batch = [self._waiting.popleft() for _ in range(min(_BATCH_SEGMENTS, len(self._waiting)))]

    def _remaining(self, segment_ids: Iterable[int]) -> list[NarrationSegment]:
        return [self._project.by_id[key] for key in segment_ids if key in self._project.by_id]

    async def _performer(self, segment: NarrationSegment) -> Performer:
        head = self._project.head
        if self._cast[0] is not head:
            self._cast = head, await cast_of(self._engine, self._project, head)
        return self._cast[1][segment.speaker]

    async def _speak(self, segment: NarrationSegment, step: Speak) -> None:
        project, recipe = self._project, self._project.recipe(segment.speaker)
        performer = await self._performer(segment)
        speech = await self._speech(performer, segment, step)
        kept = _trimmed(speech) if segment.slot else speech
        audio = kept.audio

        meter = Meter(audio.sample_rate)
        meter.add(audio.samples)
        async with project.audio_file() as file:
            offset = (file.size() + 1) // 2
            file.write(2 * offset, to_pcm(audio.samples))
        take = Take(
            text=segment.text,
            spoken=segment.spoken,
            recipe=recipe,
            seed=segment.seed,
            attempt=step.attempt,
            offset=offset,
            length=len(audio.samples),
            sample_rate=audio.sample_rate,
            loudness=meter.loudness(),
            made_seconds=speech.audio.duration,
            wanted_seconds=step.seconds if step.hurries or performer.model.fills_length else segment.duration,
            words=kept.words,
        )
        if speech.voice and not performer.request.voice and not performer.request.raw:
            await self._keep_made_up_voice(segment.speaker, recipe, speech.voice)
        async with project.editing():
            if latest := project.by_id.get(segment.id):  # it may have been edited meanwhile
                project.save(Change(put=[replace(latest, takes=(*latest.takes, take))]))

    async def _speech(self, performer: Performer, segment: NarrationSegment, step: Speak) -> Speech:
        model, seed = performer.model, (segment.seed + step.attempt * _SEED_STEP) % 2**53
        if not model.fills_length and step.hurries and step.seconds:
            async with self._project.audio_file() as file:
                audio = read_take(file, step.hurries)
            return Speech(stretched(audio, audio.duration * step.seconds / step.hurries.made_seconds))
        request = replace(performer.request, text=segment.spoken, seed=seed)
        timed = replace(segment, duration=step.seconds if model.fills_length else segment.duration)
        report = self._reporter(segment, 0, _SPEAKING_SHARE if self._project.head.check else 1)
        return await self._engine.speak_segment(model, request, timed, report)

    async def _keep_made_up_voice(self, speaker: str, recipe: str, voice: Voice) -> None:
        project, name = self._project, self._project.adopt(voice)
        await project.save_voices(project.id)
        async with project.editing():
            if speaker in project.head.cast and project.recipe(speaker) == recipe:
                role = replace(project.head.cast[speaker], voice_file=name, is_made_up=True)
                project.save(Change(replace(project.head, cast=project.head.cast | {speaker: role})))

    async def _check(self, segment: NarrationSegment, step: CheckTake) -> None:
        project, take = self._project, segment.takes[step.take_index]
        performer = await self._performer(segment)
        async with project.audio_file() as file:
            audio = read_take(file, take)
        verdict = await self._checker.check(
            audio,
            take.spoken,
            performer.reading,
            performer.request.voice,
            project.head.transcriber,
            self._reporter(segment, _SPEAKING_SHARE, 1),
        )
        async with project.editing():
            if latest := project.by_id.get(segment.id):
                takes = list(latest.takes)
                takes[step.take_index] = replace(take, verdict=verdict)
                project.save(Change(put=[replace(latest, takes=tuple(takes))]))

    def _reporter(self, segment: NarrationSegment, start: float, stop: float) -> OnProgress:
        """Turns a step's progress into that of the whole run, which never goes back."""

        def report(progress: Progress) -> None:
            if progress.stage == "compute":
                reached = segment.estimate * (start + (stop - start) * progress.done)
                self._reached[segment.id] = max(reached, self._reached.get(segment.id, 0))
                done = self._finished + sum(self._reached.values())
                progress = replace(progress, done=min(1, done / (self._total or 1)))
            self._on_progress(progress)

        return report


def _trimmed(speech: Speech) -> Speech:
    """So that a cue's speech begins at its time, and only speech counts against its room."""
    audio = speech.audio
    start, stop = levels.audible_span(audio)
    stop += round(levels.ENDING_SECONDS * audio.sample_rate)  # or it would seem cut off
    lead = start / audio.sample_rate
    words = (replace(word, start=max(0, word.start - lead), end=max(0, word.end - lead)) for word in speech.words)
    return Speech(fade_edges(Audio(audio.samples[start:stop], audio.sample_rate)), speech.voice, tuple(words))
