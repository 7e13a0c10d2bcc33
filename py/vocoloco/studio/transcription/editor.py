"""Corrections to a transcript, each of which can be undone."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from operator import itemgetter
from typing import TypedDict

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.models.shared.speech_request import require_text
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.studio.projects.journal import Change
from vocoloco.studio.projects.replacing import replacer
from vocoloco.studio.transcription.project import Edit, Paragraph, Transcription
from vocoloco.text.compare import timed_words
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnProgress, ignore
from vocoloco.types.transcript import TranscriptSegment

_MAX_SPEAKER_CHARACTERS = 60
_UNNAMED = "Unknown"

# A paragraph's id, and the index of one of its words.
WordPlace = tuple[int, int]


class ParagraphFields(TypedDict, total=False):
    """What has been changed in a paragraph's editor.

    `speaker` speaks from here on, or with `everywhere`, wherever the present one does.
    """

    text: str
    speaker: str
    everywhere: bool


class TranscriptEditor:
    def __init__(self, project: Transcription) -> None:
        self._project = project

    async def edit(
        self, paragraph_id: int, fields: ParagraphFields, typing: str = "", *, is_open: bool = False
    ) -> None:
        """A line break divides the paragraph. Without any text it is removed, once its editor is no longer open."""
        project = self._project
        require_text(fields.get("text", ""))
        require_text(fields.get("speaker", ""), _MAX_SPEAKER_CHARACTERS)
        async with project.step(typing):
            if "speaker" in fields:
                here, name = self._paragraph(paragraph_id), " ".join(fields["speaker"].split())
                same = [part for part in project if part.speaker == here.speaker]
                renamed = same if here.speaker and fields.get("everywhere") else [here]
                project.commit(Change(put=[replace(part, speaker=name) for part in renamed]))
                project.commit(Change(put=[replace(project.by_id[here.id], typing=typing)]))
            if "text" in fields:
                run = [self._paragraph(paragraph_id), *project.typed_after(paragraph_id, typing)]
                reviewed = tuple(replace(word, probability=1.0) for part in run for word in part.words)
                new = self._retimed(replace(run[0], end=run[-1].end, words=reviewed), fields["text"])
                new = [replace(part, typing=typing) for part in new if part.text or is_open]
                project.commit(self._replacing(run, new))

    async def rename_speaker(self, old: str, new: str) -> None:
        """Taking another speaker's name merges the two."""
        project, name = self._project, _speaker_name(new)
        async with project.step():
            project.commit_speakers(
                replace(part, speaker=name) if part.speaker == old else part for part in project.with_speakers()
            )

    async def give_words(self, first: WordPlace, last: WordPlace, speaker: str) -> None:
        """From one word to another, and no further. Their paragraphs are divided as need be."""
        project, name = self._project, _speaker_name(speaker)
        async with project.step():
            parts = list(project.with_speakers())
            order = {part.id: index for index, part in enumerate(parts)}
            begin, end = ((order[self._paragraph(item).id], word) for item, word in (first, last))
            before, within, after = parts[: begin[0]], parts[begin[0] : end[0] + 1], parts[end[0] + 1 :]
            for part in within:
                given = [begin <= (order[part.id], at) <= end for at in range(len(part.words))]
                # Speech that has no name would run on in the one before it.
                names = [name if is_given else part.speaker or _UNNAMED for is_given in given]
                runs = groupby(zip(names, part.words, strict=True), itemgetter(0))
                pieces = [TranscriptSegment.of([word for _, word in run], who) for who, run in runs]
                before += project.divided(part, pieces or [replace(part.segment(), speaker=name)])
            project.commit_speakers([*before, *(replace(part, speaker=part.speaker or _UNNAMED) for part in after)])

    async def replace_all(self, wanted: str, replacement: str, *, whole_words: bool = False) -> None:
        replaced = replacer(wanted, replacement, whole_words=whole_words)
        async with self._project.step():
            changed = []
            for old in self._project:
                changed += self._retimed(old, text) if (text := replaced(old.text)) != old.text else []
            self._project.commit(Change(put=changed))

    async def hear_again(
        self, engine: AsyncEngine, first_id: int, last_id: int, language: str, on_progress: OnProgress = ignore
    ) -> None:
        """Transcribes a range of paragraphs anew, in another language."""
        project, start, stop = self._project, self._paragraph(first_id).start, self._paragraph(last_id).end
        usual = TranscriptionRequest(**project.head.options)
        request = replace(usual, language=language, language_ranges=(), speakers=None, start=start, stop=stop)
        async with project.recording() as recording:
            transcript = await engine.transcribe(recording, project.head.model, request, on_progress)
        if not transcript.segments:
            raise InputError("No words were heard there in that language. The text is left as it was.")
        async with project.step():
            if old := [part for part in project if start <= part.start and part.end <= stop]:
                project.commit(self._replacing(old, project.paragraphs_of(transcript)))

    def _replacing(self, old: Sequence[Paragraph], new: Sequence[Paragraph]) -> Edit:
        """A speaker's name marks where a turn starts, so it passes to the first paragraph that remains of the turn."""
        following = next((after for part, after in pairwise(self._project) if part.id == old[-1].id), None)
        put = [*new, *filter(None, [following])]
        for turn in (part for part in old if part.speaker):
            heir = next((index for index, part in enumerate(put) if part.end > turn.start or part.id == turn.id), None)
            if heir is not None and not (put[heir] is following and following.speaker):
                put[heir] = replace(put[heir], speaker=turn.speaker)
        kept = {part.id for part in new}
        dropped = [part.id for part in old if part.id not in kept]
        return Change(put=[part for part in put if part is not following], drop=dropped, after=old[-1].id)

    def _retimed(self, old: Paragraph, text: str) -> list[Paragraph]:
        """Words that are left alone keep their times and their doubts. Those that the user typed count as sure."""
        texts = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
        words = timed_words(" ".join(texts), old.words, old.start, old.end)
        paragraphs: list[Paragraph] = []
        for line in texts:
            count, letters = 0, len(line.replace(" ", ""))
            while letters > 0:
                letters -= len(words[count].word.replace(" ", ""))
                count += 1
            own, words = tuple(words[:count]), words[count:]
            new_id, speaker = (self._project.new_id(), "") if paragraphs else (old.id, old.speaker)
            paragraphs.append(Paragraph(new_id, own[0].start, own[-1].end, line, own, speaker))
        return paragraphs or [replace(old, text="", words=(), typing="")]

    def _paragraph(self, paragraph_id: int) -> Paragraph:
        if paragraph_id not in self._project.by_id:
            raise InputError("That paragraph has been removed, perhaps in another tab. Edit another.")
        return self._project.by_id[paragraph_id]


def _speaker_name(typed: str) -> str:
    require_text(typed, _MAX_SPEAKER_CHARACTERS)
    if not typed.strip():
        raise InputError("A speaker needs a name. Type one.")
    return " ".join(typed.split())
