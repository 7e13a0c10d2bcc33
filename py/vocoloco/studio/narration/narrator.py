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
from vocoloco.studio.narration.fitting import MAX_SPEED
from vocoloco.studio.narration.project import Narration, NarrationHead, NarrationSegment, Take, read_take
from vocoloco.studio.narration.run_on import as_one, cut_apart, sentence_around
from vocoloco.studio.projects.journal import Change
from vocoloco.types.audio import to_pcm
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
class Utterance:
    """What a model is asked for at once: a segment, or the cues that a sentence runs over."""

    cues: list[NarrationSegment]
    step: Speak

    def segment(self, fills_length: bool) -> NarrationSegment:
        whole = as_one(self.cues)
        duration = self.step.seconds if fills_length and len(self.cues) == 1 else whole.duration
        return replace(whole, seed=(whole.seed + self.step.attempt * _SEED_STEP) % 2**53, duration=duration)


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
    if (room := project.room(segment)).overrun(best.seconds):
        natural, *hurried = (take for take in tried if take.attempt == best.attempt)
        seconds = round(natural.made_seconds / min(room.speed(natural.seconds), MAX_SPEED), 3)
        if natural.wanted_seconds is None and all(seconds < (take.wanted_seconds or 0) for take in hurried):
            return Speak(seconds, best.attempt, natural)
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
            # A cue's room is known only once the lines before it have their takes.
            speaking = [(segment, step) for segment, step in speaking if not step.hurries] or speaking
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
        project, (first, step), performer = self._project, due[0], await self._performer(due[0][0])
        if first.id not in project.by_id:  # it was removed meanwhile
            return
        recipe, longest = project.recipe(first.speaker), performer.reading.longest
        makes_up_voice = isinstance(performer.model, Cloner) and not performer.request.voice
        utterances: list[Utterance] = []
        for segment, own_step in due:
            is_planned = utterances and any(segment.id == cue.id for cue in utterances[-1].cues)
            if segment.speaker != first.speaker or is_planned or segment.id not in project.by_id:
                continue
            cues = sentence_around(project, segment, longest)
            if not (own_step.hurries and (len(cues) > 1 or not performer.model.fills_length)):
                utterances.append(Utterance(cues, own_step))
            elif segment is first:
                await self._stretch(first, step, performer, recipe)
                return

        utterances = utterances[: 1 if makes_up_voice else max(1, self._spoken_count)]
        speeches = await self._say(utterances, performer, self._sample_of(first) if makes_up_voice else first.spoken)
        steps = {segment.id: own_step for segment, own_step in due}
        for utterance, speech in zip(utterances, speeches, strict=False):
            for cue, piece in zip(utterance.cues, cut_apart(speech, utterance.cues), strict=True):
                if cue.id in steps:
                    await self._keep_take(cue, steps.pop(cue.id), performer, recipe, piece)

    async def _say(self, utterances: list[Utterance], performer: Performer, text: str) -> list[Speech]:
        """As many of them as fit in one batch."""
        model, timed = performer.model, [one.segment(performer.model.fills_length) for one in utterances]
        seeds = tuple(segment.seed for segment in timed)
        request = replace(performer.request, text=text, seed=seeds[0], segment_seeds=seeds)
        count = model.batch_length(request, timed) if len(timed) > 1 else 1
        cues = [cue for utterance in utterances[:count] for cue in utterance.cues]
        report = self._reporter(cues, 0, _SPEAKING_SHARE if self._project.head.check else 1)
        speeches = await self._engine.speak_segments(model, request, timed[:count], report)
        self._spoken_count += count
        return speeches

    async def _stretch(self, cue: NarrationSegment, step: Speak, performer: Performer, recipe: str) -> None:
        """Where the model cannot be asked for a length, or the cue is only a part of what it was asked for."""
        assert step.hurries is not None
        assert step.seconds is not None
        async with self._project.audio_file() as file:
            audio = read_take(file, step.hurries)
        faster = stretched(audio, audio.duration * step.seconds / step.hurries.made_seconds)
        await self._keep_take(cue, step, performer, recipe, Speech(faster))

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
    stop += round(levels.TAIL_SECONDS * audio.sample_rate)
    kept = speech.between(start / audio.sample_rate, stop / audio.sample_rate)
    return replace(kept, audio=fade_edges(kept.audio))
