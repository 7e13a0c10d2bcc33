"""Renders and checks whatever a project still lacks. Each step is saved, so it can stop and resume anywhere."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from vocoloco.audio import levels
from vocoloco.audio.edit import fade_edges
from vocoloco.audio.loudness import Meter
from vocoloco.audio.stretch import stretched
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.models.shared.contracts import Cloner, Speech
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.studio.checking.checker import Checker, Recorded
from vocoloco.studio.narration.casting import Cast, Performer, cast_of
from vocoloco.studio.narration.fitting import fitting_seconds
from vocoloco.studio.narration.project import Narration, NarrationHead, NarrationSegment, Take, read_take
from vocoloco.studio.projects.journal import Change
from vocoloco.types.audio import Audio, to_pcm
from vocoloco.types.progress import OnProgress, Progress, ignore
from vocoloco.types.voice import Voice

MAX_ATTEMPTS = 3
# Segments are spoken, and then checked, this many at a time, since a small GPU must swap models between the two.
_BATCH_SEGMENTS = 40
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
        self._spoken_count = 0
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
        is_speaking = True
        while steps := self._due_steps():
            speaking = [(segment, step) for segment, step in steps if isinstance(step, Speak)]
            checking = [(segment, step) for segment, step in steps if isinstance(step, CheckTake)]
            is_speaking = bool(speaking) and (is_speaking or not checking)
            await (self._speak(speaking) if is_speaking else self._check(checking))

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

    async def _speak(self, due: list[tuple[NarrationSegment, Speak]]) -> None:
        """The first, and others in its voice. Batches double from one, so that sound starts at once."""
        (first, step), performer = due[0], await self._performer(due[0][0])
        model, recipe = performer.model, self._project.recipe(first.speaker)
        if not model.fills_length and step.hurries and step.seconds:
            async with self._project.audio_file() as file:
                audio = read_take(file, step.hurries)
            speeches = [Speech(stretched(audio, audio.duration * step.seconds / step.hurries.made_seconds))]
        else:
            makes_up_voice = isinstance(model, Cloner) and not performer.request.voice
            due = [pair for pair in due if pair[0].speaker == first.speaker]
            due = due[: 1 if makes_up_voice else max(1, self._spoken_count)]
            seeds = tuple((segment.seed + step.attempt * _SEED_STEP) % 2**53 for segment, step in due)
            text = self._sample_of(first) if makes_up_voice else first.spoken
            request = replace(performer.request, text=text, seed=seeds[0], segment_seeds=seeds)
            timed = [
                replace(part, duration=step.seconds if model.fills_length else part.duration) for part, step in due
            ]
            batch = timed[: model.batch_length(request, timed) if len(timed) > 1 else 1]
            report = self._reporter(batch, 0, _SPEAKING_SHARE if self._project.head.check else 1)
            speeches = await self._engine.speak_segments(model, request, batch, report)
            self._spoken_count += len(batch)
        for (segment, step), speech in zip(due, speeches, strict=False):
            await self._keep_take(segment, step, performer, recipe, speech)

    def _sample_of(self, first: NarrationSegment) -> str:
        """A model that makes a voice up may need more of the speaker's words than one short segment has."""
        others = (segment.spoken for segment in self._project if segment.speaker == first.speaker)
        return "\n\n".join([first.spoken, *islice(others, _BATCH_SEGMENTS)])

    async def _keep_take(
        self, segment: NarrationSegment, step: Speak, performer: Performer, recipe: str, speech: Speech
    ) -> None:
        project = self._project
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

    async def _keep_made_up_voice(self, speaker: str, recipe: str, voice: Voice) -> None:
        project, name = self._project, self._project.adopt(voice)
        await project.save_attachments(project.id)
        async with project.editing():
            if speaker in project.head.cast and project.recipe(speaker) == recipe:
                role = replace(project.head.cast[speaker], voice_file=name, is_made_up=True)
                project.save(Change(replace(project.head, cast=project.head.cast | {speaker: role})))

    async def _check(self, due: list[tuple[NarrationSegment, CheckTake]]) -> None:
        project, recorded = self._project, []
        for segment, step in due:
            performer, take = await self._performer(segment), segment.takes[step.take_index]
            async with project.audio_file() as file:
                recorded.append(
                    Recorded(read_take(file, take), take.spoken, performer.reading, performer.request.voice)
                )
        report = self._reporter([segment for segment, _ in due], _SPEAKING_SHARE, 1)
        verdicts = await self._checker.check(recorded, project.head.transcriber, report)
        async with project.editing():
            for (segment, step), verdict in zip(due, verdicts, strict=True):
                if latest := project.by_id.get(segment.id):
                    takes = list(latest.takes)
                    takes[step.take_index] = replace(segment.takes[step.take_index], verdict=verdict)
                    project.save(Change(put=[replace(latest, takes=tuple(takes))]))

    def _reporter(self, segments: Sequence[NarrationSegment], start: float, stop: float) -> OnProgress:
        """Turns a step's progress into that of the whole run, which never goes back."""

        def report(progress: Progress) -> None:
            if progress.stage == "compute":
                for segment in segments:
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
