"""What a transcript holds. Its audio file is the recording as PCM, so it plays and resumes without the original."""

from collections.abc import AsyncGenerator, AsyncIterator, Iterable, Iterator, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import inf
from typing import Any, Literal, Self

import msgspec

from vocoloco.audio.pcm_file import AudioStream, PcmFile
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.engine.speakers.labelling import is_typed, labelled
from vocoloco.models.shared.streams import read_ahead
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.storage.store import Store, read_document, write_document
from vocoloco.studio.projects.history import UndoableProject
from vocoloco.studio.projects.journal import AUDIO, Change, Head, opened, to_json
from vocoloco.text.languages.writing import is_unfinished
from vocoloco.text.subtitles import Cue
from vocoloco.types.errors import StorageError
from vocoloco.types.progress import OnProgress, ignore
from vocoloco.types.transcript import Notice, Passage, Transcript, TranscriptSegment, Turn, Word, merge_notices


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

    def segment(self) -> TranscriptSegment:
        return TranscriptSegment(self.start, self.end, self.text, self.words, self.speaker)


class _ChannelTurns(msgspec.Struct):
    format: Literal[1]
    turns: list[Turn]


# The audio file has one channel, so who spoke on which is saved beside it.
_CHANNEL_TURNS = "turns.json"
# A full stop with less of a pause after it may be an abbreviation's. So long a pause divides any sentence.
_SENTENCE_PAUSE_SECONDS, _LONG_PAUSE_SECONDS = 0.1, 1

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
            if request.speakers == "channels":
                content = to_json({"format": 1, "turns": recording.channels.turns()})
                await write_document(store, folder, _CHANNEL_TURNS, content.encode())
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
        segments = tuple(part.segment() for part in self.with_speakers())
        return Transcript.of([Passage(segments, self.head.language, {}, self.head.notices)], self.head.duration)

    def attachments(self) -> list[str]:
        return [f"{_CHANNEL_TURNS}.gz"] if self.head.options.get("speakers") == "channels" else []

    def with_speakers(self) -> Iterator[Paragraph]:
        """Each paragraph with its speaker's name, where only the first of a turn is stored with it."""
        speaker = ""
        for paragraph in self:
            speaker = paragraph.speaker or speaker
            yield replace(paragraph, speaker=speaker)

    def commit_speakers(self, paragraphs: Iterable[Paragraph]) -> None:
        """The opposite of `with_speakers`, for all of the project's paragraphs and any that were divided off them."""
        speaker, put = "", []
        for paragraph in paragraphs:
            put.append(replace(paragraph, speaker="") if paragraph.speaker == speaker else paragraph)
            speaker = paragraph.speaker
        changed = [part != self.by_id.get(part.id) for part in put]
        # A new one is placed after the one put before it.
        self.commit(Change(put=[part for at, part in enumerate(put) if any(changed[at : at + 2])]))

    def divided(self, paragraph: Paragraph, parts: Sequence[TranscriptSegment]) -> list[Paragraph]:
        if len(parts) == 1:
            return [replace(paragraph, speaker=parts[0].speaker)]
        ids = [paragraph.id, *(self.new_id() for _ in parts[1:])]
        return [replace(paragraph, id=own, **vars(part)) for own, part in zip(ids, parts, strict=True)]

    async def find_speakers(self, engine: AsyncEngine, speakers: int | str, on_progress: OnProgress = ignore) -> None:
        """A name that was typed before goes to whoever is found to speak there."""
        request = replace(TranscriptionRequest(**self.head.options), speakers=speakers)
        if speakers == "channels":
            turns = await self._channel_turns()
        else:
            async with self.recording() as recording:
                turns = await engine.speaker_turns(recording, request, on_progress)
        async with self.step():
            found = labelled([part.segment() for part in self], turns, is_exact=speakers == "channels")
            pairs = list(zip(self, found, strict=True))
            typed = {parts[0].speaker: old.speaker for old, parts in pairs[::-1] if is_typed(old.speaker)}
            new = [part for old, parts in pairs for part in self.divided(old, parts)]
            self.commit_speakers(replace(part, speaker=typed.get(part.speaker, part.speaker)) for part in new)

    async def _channel_turns(self) -> list[Turn]:
        try:
            content = await read_document(self.store, self.id, _CHANNEL_TURNS) or b""
            return msgspec.json.decode(content, type=_ChannelTurns).turns
        except msgspec.DecodeError as error:
            raise StorageError("What was on each channel has been lost. Transcribe the file again.") from error

    def cues(self) -> list[Cue]:
        """For dubbing: a cue for each sentence, since a voice needs whole phrases."""
        parts = (part for paragraph in self.with_speakers() for part in _sentences(paragraph))
        return [Cue(part.start, part.end, part.text, part.speaker, number) for number, part in enumerate(parts, 1)]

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
        if request.speakers and self.by_id:
            await self.find_speakers(engine, request.speakers, on_progress)
        async with self.recording() as recording:
            await self.change_head(duration=recording.duration, finished_at=duration)


def _sentences(paragraph: Paragraph) -> list[TranscriptSegment]:
    words = paragraph.words
    cuts = [
        place
        for place, (word, following) in enumerate(pairwise(words), 1)
        if following.start - word.end >= (_LONG_PAUSE_SECONDS if is_unfinished(word.word) else _SENTENCE_PAUSE_SECONDS)
    ]
    parts = (words[start:stop] for start, stop in pairwise([0, *cuts, len(words)]))
    return [TranscriptSegment.of(list(part), paragraph.speaker) for part in parts] if cuts else [paragraph.segment()]
