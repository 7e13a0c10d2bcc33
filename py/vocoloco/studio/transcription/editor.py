"""Corrections to a transcript, each of which can be undone."""

import re
from collections.abc import Sequence
from dataclasses import replace

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.models.shared.speech_request import require_text
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.studio.projects.journal import Change
from vocoloco.studio.transcription.project import Edit, Paragraph, Transcription
from vocoloco.text.compare import timed_words
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnProgress, ignore

# How many steps can now be undone, and redone.
History = tuple[int, int]

_MAX_SPEAKER_CHARACTERS = 60
_MAX_UNDOS = 200


class TranscriptEditor:
    def __init__(self, project: Transcription) -> None:
        self._project = project
        self._undos: list[Edit] = []
        self._redos: list[Edit] = []

    async def correct(self, paragraph_id: int, text: str) -> History:
        """A line break divides the paragraph, and empty text removes it. Its words are no longer doubtful."""
        require_text(text)
        async with self._project.editing():
            old = self._paragraph(paragraph_id)
            reviewed = replace(old, words=tuple(replace(word, probability=1.0) for word in old.words))
            return self._commit(self._replacing([old], self._retimed(reviewed, text)))

    async def replace_all(self, wanted: str, replacement: str) -> History:
        """In any case, and as plain text."""
        require_text(replacement, 1000)
        if not wanted:
            raise InputError("There is nothing to find. Type it first.")
        pattern, plain = re.compile(re.escape(wanted), re.IGNORECASE), replacement.replace("\n", " ")
        async with self._project.editing():
            changed = []
            for old in self._project:
                text, found = pattern.subn(lambda _: plain, old.text)
                changed += (self._retimed(old, text) or [replace(old, text="", words=())]) if found else []
            return self._commit(Change(put=changed))

    async def name_speaker(self, paragraph_id: int, name: str, *, everywhere: bool = False) -> History:
        """From this paragraph on; or, `everywhere`, in place of the name that it has."""
        require_text(name, _MAX_SPEAKER_CHARACTERS)
        async with self._project.editing():
            here = self._paragraph(paragraph_id)
            same = [part for part in self._project if part.speaker == here.speaker]
            renamed = same if here.speaker and everywhere else [here]
            return self._commit(Change(put=[replace(part, speaker=" ".join(name.split())) for part in renamed]))

    async def hear_again(
        self, engine: AsyncEngine, first_id: int, last_id: int, language: str, on_progress: OnProgress = ignore
    ) -> History:
        """Transcribes a range of paragraphs anew, in another language."""
        project, start, stop = self._project, self._paragraph(first_id).start, self._paragraph(last_id).end
        usual = TranscriptionRequest(**project.head.options)
        request = replace(usual, language=language, language_ranges=(), start=start, stop=stop)
        async with project.recording() as recording:
            heard = project.paragraphs_of(await engine.transcribe(recording, project.head.model, request, on_progress))
        if not heard:
            raise InputError("No words were heard there in that language. The text is left as it was.")
        async with self._project.editing():
            old = [part for part in project if start <= part.start and part.end <= stop]
            new = [replace(heard[0], speaker=old[0].speaker), *heard[1:]] if old else []
            return self._commit(self._replacing(old, new) if old else Change())

    async def undo(self) -> History:
        return await self._step(self._undos, self._redos)

    async def redo(self) -> History:
        return await self._step(self._redos, self._undos)

    async def _step(self, source: list[Edit], target: list[Edit]) -> History:
        async with self._project.editing():
            if source:
                target.append(self._saved(source[-1]))
                source.pop()
        return len(self._undos), len(self._redos)

    def _commit(self, change: Edit) -> History:
        if change.put or change.drop:
            self._undos, self._redos = [*self._undos[1 - _MAX_UNDOS :], self._saved(change)], []
        return len(self._undos), len(self._redos)

    def _saved(self, change: Edit) -> Edit:
        """Saves a change, and gives its opposite."""
        known = self._project.by_id
        touched = [key for key in [*(part.id for part in change.put), *change.drop] if key in known]
        before = [known[key] for key in touched]
        added = [part.id for part in change.put if part.id not in known]
        opposite: Edit = Change(put=before, drop=added, after=self._project.before(touched[0]) if touched else None)
        self._project.save(change)
        return opposite

    def _replacing(self, old: Sequence[Paragraph], new: Sequence[Paragraph]) -> Edit:
        kept = {part.id for part in new}
        return Change(put=new, drop=[part.id for part in old if part.id not in kept], after=old[-1].id)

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
        return paragraphs

    def _paragraph(self, paragraph_id: int) -> Paragraph:
        if paragraph_id not in self._project.by_id:
            raise InputError("That paragraph has been removed, perhaps in another tab. Edit another.")
        return self._project.by_id[paragraph_id]
