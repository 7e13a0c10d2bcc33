"""Renders and checks whatever a project still lacks. Each step is saved, so it can stop and resume anywhere."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace

from vocoloco.audio import levels
from vocoloco.audio.edit import fade_edges
from vocoloco.audio.loudness import Meter
from vocoloco.audio.stretch import stretched
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.models.shared.contracts import Speech, SpeechModel
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.studio.checking.checker import Checker
from vocoloco.studio.narration.casting import Cast, cast_of, segment_of
from vocoloco.studio.narration.fitting import fitting_seconds
from vocoloco.studio.narration.project import Line, Narration, NarrationHead, Take, read_take
from vocoloco.studio.projects.journal import Change
from vocoloco.types.audio import Audio, to_pcm
from vocoloco.types.progress import OnProgress, Progress, ignore
from vocoloco.types.voice import Voice

MAX_ATTEMPTS = 3
# Lines are spoken, and then checked, this many at a time, since a small GPU must swap models between the two.
_BATCH_LINES = 8
# Far from any neighbouring line's seed.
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


def next_step(project: Narration, line: Line) -> Speak | CheckTake | None:
    if not line.spoken or line.problem:
        return None
    index = project.current(line)
    if index is None:
        return Speak(line.duration, 0)
    if index == line.chosen:
        return None
    best, tried = line.takes[index], [line.takes[candidate] for candidate in project.candidates(line)]
    if line.overrun(best) and best.wanted_seconds is None:
        fitting = Speak(fitting_seconds(line, best), best.attempt, best)
        if not any((take.wanted_seconds, take.attempt) == (fitting.seconds, fitting.attempt) for take in tried):
            return fitting
    if not project.head.check:
        return None
    if best.verdict is None:
        return CheckTake(index)
    attempts = 1 + max(take.attempt for take in tried)
    if best.verdict.faults and attempts < MAX_ATTEMPTS:
        needs_time = best.verdict.is_cut_off and line.duration is None
        return Speak(round(best.made_seconds * _MORE_TIME, 3) if needs_time else line.duration, attempts)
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
        # In estimated seconds of speech. `_reached` is how far each line of the batch has got.
        self._total = self._finished = 0.0
        self._reached: dict[int, float] = {}

    def hurry(self, line_ids: Iterable[int]) -> None:
        """Puts lines first. Call it for lines that change while it runs."""
        self._batch = list(dict.fromkeys([*line_ids, *self._batch]))

    async def run(self, line_ids: Iterable[int] | None = None) -> None:
        project = self._project
        await project.refresh()
        lines = project if line_ids is None else (project.by_id[key] for key in line_ids if key in project.by_id)
        due = [line for line in lines if next_step(project, line)]
        self._waiting, self._total = deque(line.id for line in due), sum(line.estimate for line in due)
        if due and project.head.check:  # so that a refused download comes before minutes of work
            transcriber = await self._engine.transcriber(TranscriptionRequest(), project.head.transcriber)
            await self._engine.download(transcriber.files.origin.name, self._on_progress)
        last_kind: type = Speak
        try:
            while steps := self._due_steps():
                line, step = next((pair for pair in steps if isinstance(pair[1], last_kind)), steps[0])
                last_kind = type(step)
                await (self._speak(line, step) if isinstance(step, Speak) else self._check(line, step))
        finally:
            await project.save_summary()

    def _due_steps(self) -> list[tuple[Line, Speak | CheckTake]]:
        while True:
            lines = [self._project.by_id[key] for key in self._batch if key in self._project.by_id]
            steps = [(line, step) for line in lines if (step := next_step(self._project, line))]
            if steps or not self._waiting:
                return steps
            self._finished, self._reached = self._finished + sum(line.estimate for line in lines), {}
            self._batch = [self._waiting.popleft() for _ in range(min(_BATCH_LINES, len(self._waiting)))]

    async def _performers(self) -> Cast:
        head = self._project.head
        if self._cast[0] is not head:
            self._cast = head, await cast_of(self._engine, self._project, head)
        return self._cast[1]

    async def _speak(self, line: Line, step: Speak) -> None:
        project, recipe = self._project, self._project.recipe(line.speaker)
        performer = (await self._performers())[line.speaker]
        request = replace(performer.request, text=line.spoken, seed=(line.seed + step.attempt * _SEED_STEP) % 2**53)
        speech = await self._speech(performer.model, request, line, step)
        kept = _trimmed(speech) if line.slot else speech
        audio = kept.audio

        meter = Meter(audio.sample_rate)
        meter.add(audio.samples)
        async with project.audio_file() as file:
            offset = (file.size() + 1) // 2
            file.write(2 * offset, to_pcm(audio.samples))
        take = Take(
            text=line.text,
            spoken=line.spoken,
            recipe=recipe,
            seed=line.seed,
            attempt=step.attempt,
            offset=offset,
            length=len(audio.samples),
            sample_rate=audio.sample_rate,
            loudness=meter.loudness(),
            made_seconds=speech.audio.duration,
            wanted_seconds=step.seconds if step.hurries or performer.model.fills_length else line.duration,
            words=kept.words,
        )
        if speech.voice and not request.voice and not request.raw:
            await self._keep_made_up_voice(line.speaker, recipe, speech.voice)
        async with project.editing():
            if latest := project.by_id.get(line.id):  # it may have been edited meanwhile
                project.save(Change(put=[replace(latest, takes=(*latest.takes, take))]))

    async def _speech(self, model: SpeechModel, request: SpeechRequest, line: Line, step: Speak) -> Speech:
        if not model.fills_length and step.hurries and step.seconds:
            async with self._project.audio_file() as file:
                audio = read_take(file, step.hurries)
            return Speech(stretched(audio, audio.duration * step.seconds / step.hurries.made_seconds))
        segment = replace(segment_of(line), duration=step.seconds if model.fills_length else line.duration)
        report = self._reporter(line, 0, _SPEAKING_SHARE if self._project.head.check else 1)
        return await self._engine.speak_segment(model, request, segment, report)

    async def _keep_made_up_voice(self, speaker: str, recipe: str, voice: Voice) -> None:
        project, name = self._project, self._project.adopt(voice)
        await project.save_voices(project.id)
        async with project.editing():
            if speaker in project.head.cast and project.recipe(speaker) == recipe:
                role = replace(project.head.cast[speaker], voice_file=name, is_made_up=True)
                project.save(Change(replace(project.head, cast=project.head.cast | {speaker: role})))

    async def _check(self, line: Line, step: CheckTake) -> None:
        project, take = self._project, line.takes[step.take_index]
        performer = (await self._performers())[line.speaker]
        async with project.audio_file() as file:
            audio = read_take(file, take)
        verdict = await self._checker.check(
            audio,
            take.spoken,
            performer.reading,
            performer.request.voice,
            project.head.transcriber,
            self._reporter(line, _SPEAKING_SHARE, 1),
        )
        async with project.editing():
            if latest := project.by_id.get(line.id):
                takes = list(latest.takes)
                takes[step.take_index] = replace(take, verdict=verdict)
                project.save(Change(put=[replace(latest, takes=tuple(takes))]))

    def _reporter(self, line: Line, start: float, stop: float) -> OnProgress:
        """Turns a step's progress into that of the whole run, which never goes back."""

        def report(progress: Progress) -> None:
            if progress.stage == "compute":
                reached = line.estimate * (start + (stop - start) * progress.done)
                self._reached[line.id] = max(reached, self._reached.get(line.id, 0))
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
