"""What a transcript holds. Its audio file is the recording as PCM, so it plays and resumes without the original."""

from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any, Literal, Self

from vocoloco.audio.pcm_file import AudioStream, PcmFile
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.models.shared.streams import read_ahead
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.storage.store import Store
from vocoloco.studio.projects.history import UndoableProject
from vocoloco.studio.projects.journal import AUDIO, Change, Head, opened
from vocoloco.text.subtitles import Cue
from vocoloco.types.errors import StorageError
from vocoloco.types.progress import OnProgress, ignore
from vocoloco.types.transcript import Notice, Passage, Transcript, TranscriptSegment, Word, merge_notices


@dataclass(frozen=True, kw_only=True)
class TranscriptionHead(Head):
    kind: Literal["transcript"] = "transcript"
    model: str
    # Those of TranscriptionRequest.
    options: dict[str, Any] = field(default_factory=dict)
    duration: float = 0.0
    language: str = "und"
    notices: tuple[Notice, ...] = ()
    bookmark: dict[str, Any] | None = None
    # The recording's length when the transcriber last reached its end. Dictation makes it longer.
    finished_at: float | None = None


@dataclass(frozen=True)
class Paragraph:
    """`speaker` names who speaks from here until the next name."""

    id: int
    start: float
    end: float
    text: str
    words: tuple[Word, ...] = ()
    speaker: str = ""
    # The spell of typing that last wrote it. Those that share one are a single text in its editor.
    typing: str = ""


Edit = Change[TranscriptionHead, Paragraph]


class Transcription(UndoableProject[TranscriptionHead, Paragraph]):
    change_type = Edit

    @classmethod
    async def for_dictation(cls, engine: AsyncEngine, store: Store, folder: str, head: TranscriptionHead) -> Self:
        await engine.transcriber(TranscriptionRequest(**head.options), head.model)  # which refuses bad options
        async with opened(store, folder, AUDIO):
            return await cls.unsaved(store, replace(head, finished_at=0)).save_as(folder)

    @classmethod
    @asynccontextmanager
    async def of_file(
        cls,
        engine: AsyncEngine,
        store: Store,
        folder: str,
        head: TranscriptionHead,
        stream: AudioStream,
        on_progress: OnProgress,
    ) -> AsyncIterator[tuple[Self, AsyncGenerator[Passage]]]:
        """Gives the project once it has the whole recording, and for `listen`, the passages that began meanwhile."""
        request = TranscriptionRequest(**head.options)
        async with (
            opened(store, folder, AUDIO) as file,
            engine.reading(stream, recording := PcmFile(file), request, head.model, on_progress),
            read_ahead(engine.passages(recording, request, head.model, on_progress)) as passages,
        ):
            await recording.reach(inf)
            yield await cls.unsaved(store, replace(head, duration=recording.duration)).save_as(folder), passages

    @property
    def is_finished(self) -> bool:
        return self.head.finished_at == self.head.duration

    @asynccontextmanager
    async def recording(self) -> AsyncIterator[PcmFile]:
        async with self.audio_file() as file:
            if (recording := PcmFile(file)).duration < self.head.duration:
                raise StorageError(
                    f"The saved recording has been cut short, to {recording.duration:.0f} s of "
                    f"{self.head.duration:.0f}. Export the text that there is, and transcribe the file again."
                )
            yield recording

    async def mend_recording(self, original: AudioStream) -> bool:
        """Whether it had been cut short."""
        async with self.audio_file() as file:
            if is_cut := PcmFile(file).duration < self.head.duration:
                file.truncate(0)
                await PcmFile(file).record(original, ignore)
            return is_cut

    def summary(self) -> dict[str, object]:
        return super().summary() | {"seconds": self.head.duration, "isFinished": self.is_finished}

    def transcript(self) -> Transcript:
        segments = tuple(TranscriptSegment(part.start, part.end, part.text, part.words) for part in self)
        return Transcript.of([Passage(segments, self.head.language, {}, self.head.notices)], self.head.duration)

    def speakers(self) -> Iterator[str]:
        """One for each paragraph."""
        speaker = ""
        for paragraph in self:
            speaker = paragraph.speaker or speaker
            yield speaker

    def cues(self) -> list[Cue]:
        """For dubbing: a cue for each paragraph, since a voice needs whole phrases."""
        pairs = zip(self, self.speakers(), strict=True)
        return [
            Cue(part.start, part.end, part.text, speaker, number) for number, (part, speaker) in enumerate(pairs, 1)
        ]

    def paragraphs_of(self, heard: Passage | Transcript) -> list[Paragraph]:
        return [Paragraph(self.new_id(), part.start, part.end, part.text, part.words) for part in heard.segments]

    async def listen(
        self, engine: AsyncEngine, on_progress: OnProgress = ignore, begun: AsyncGenerator[Passage] | None = None
    ) -> None:
        """Carries on from the bookmark, saving each passage as it is heard."""
        await self.refresh()
        if self.head.finished_at and not self.by_id:  # dictation began with silence, which is no longer news
            await self.change_head(notices=())
        async with self.recording() as recording:
            duration = recording.duration
            request = TranscriptionRequest(**self.head.options, bookmark=self.head.bookmark)
            async with aclosing(begun or engine.passages(recording, request, self.head.model, on_progress)) as passages:
                async for passage in passages:
                    async with self.editing():
                        notices = merge_notices(dict.fromkeys([*self.head.notices, *passage.notices]))
                        head = replace(
                            self.head, language=passage.language, bookmark=dict(passage.bookmark), notices=notices
                        )
                        self.save(Change(head, self.paragraphs_of(passage), after=self.last_id()))
            await self.change_head(duration=recording.duration, finished_at=duration)
