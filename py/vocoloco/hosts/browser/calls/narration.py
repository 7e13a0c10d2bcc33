"""Making narrations, and editing and rendering those and dubs."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from vocoloco.audio.stretch import stretched
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.browser.calls import at_once
from vocoloco.hosts.browser.calls.projects import OpenProjects
from vocoloco.hosts.browser.files import Offer, read_blob
from vocoloco.hosts.browser.interop import is_blob
from vocoloco.hosts.browser.job import Attachment, AudioReply, Job, audio_reply
from vocoloco.studio.export.captions import caption_words
from vocoloco.studio.narration.casting import Casting, cast_of
from vocoloco.studio.narration.drafting import Setup, draft_narration, stated_language
from vocoloco.studio.narration.editor import Editor, SegmentFields
from vocoloco.studio.narration.guesses import Guess, GuessFinder
from vocoloco.studio.narration.narrator import Narrator
from vocoloco.studio.narration.project import NARRATOR, Narration, read_take
from vocoloco.studio.voices.library import VoiceLibrary
from vocoloco.text import script
from vocoloco.text.documents import MAX_FILE_BYTES, Chapter, Document, pasted_document, read_document
from vocoloco.text.documents.selection import usual_chapters, with_only
from vocoloco.text.encoding import ENCODINGS
from vocoloco.text.languages.detect_language import guess_language
from vocoloco.types.picture import MAX_COVER_BYTES, require_cover
from vocoloco.types.transcript import Word

_PREVIEW_CHARACTERS = 400
GUESSED_CHARACTERS = 5000

SourceJob = Annotated[Job, Attachment("File | string")]


class ChapterInfo(TypedDict):
    """One without a title has its first words."""

    title: str
    words: int
    is_matter: bool


class Inspection(TypedDict):
    """`encodings` are to choose from, where the file's is only a guess."""

    title: str
    preview: str
    characters: int
    speakers: list[str]
    language: str | None
    encoding: str | None
    encodings: list[tuple[str, str]]
    author: str
    has_cover: bool
    chapters: list[ChapterInfo]
    left_out: list[str]


class RoleChoice(TypedDict):
    """`voice` names one in the library. Without a model, the engine finds the preset's."""

    model: str | None
    voice: NotRequired[str]
    preset: NotRequired[str]


class HeadChanges(TypedDict, total=False):
    options: dict[str, Any]
    check: bool
    transcriber: str
    author: str
    pauses: dict[str, float]


class TakeAudio(AudioReply):
    words: list[Word]


class NarrationCalls:
    def __init__(self, engine: AsyncEngine, projects: OpenProjects, library: VoiceLibrary) -> None:
        self._engine = engine
        self._projects = projects
        self._library = library
        self._guess_finder = GuessFinder(engine)
        self._rendering: dict[str, Narrator] = {}
        self._last_read: tuple[object, Document] | None = None

    @at_once
    async def inspect_source(self, job: SourceJob, encoding: str | None = None) -> Inspection:
        """What the form for a new narration shows, and fills itself in from."""
        book = await self._document(job, encoding)
        text = "\n\n".join(chapter.text for chapter in book.chapters if not chapter.is_matter)
        return {
            "title": book.title,
            "preview": text[:_PREVIEW_CHARACTERS],
            "characters": len(text),
            "speakers": script.speakers(text),
            "language": stated_language(book) or guess_language(text[:GUESSED_CHARACTERS]),
            "encoding": book.encoding,
            "author": book.author,
            "has_cover": bool(book.cover),
            "chapters": [_chapter_info(chapter) for chapter in book.chapters],
            "left_out": list(book.left_out),
            "encodings": list(ENCODINGS.items()) if book.is_guess or encoding else [],
        }

    @at_once
    async def create_narration(
        self,
        job: SourceJob,
        kind: Literal["narration", "quick"],
        title: str,
        cast: dict[str, RoleChoice],
        settings: dict[str, Any],
        encoding: str | None = None,
        seed: int | None = None,
        check: bool = False,
        transcriber: str | None = None,
        author: str | None = None,
        chapters: list[int] | None = None,
    ) -> str:
        setup = Setup(await castings(self._library, cast), settings, seed, check=check, transcriber=transcriber)
        document, self._last_read = await self._document(job, encoding), None
        document = replace(document, title=title, author=document.author if author is None else author)
        document = with_only(document, usual_chapters(document) if chapters is None else chapters)
        return await self._projects.add(
            await draft_narration(self._engine, self._projects.store, document, setup, kind)
        )

    async def render(self, job: Job, project: str, segments: list[int] | None = None) -> None:
        narrator = self._rendering[project] = Narrator(self._engine, await self._narration(project), job.report)
        try:
            await narrator.run(segments)
        finally:
            del self._rendering[project]

    @at_once
    async def edit_segment(
        self, _job: Job, project: str, item: int, fields: SegmentFields, typing: str, is_open: bool
    ) -> list[int]:
        """While its editor is open, a render does not hurry to speak what is only half typed."""
        return await self._edit(project, lambda editor: editor.edit(item, fields, typing), hurries=not is_open)

    @at_once
    async def remove_segments(self, _job: Job, project: str, segments: list[int]) -> None:
        await Editor(self._engine, await self._narration(project)).remove(segments)

    @at_once
    async def insert_paragraph(self, _job: Job, project: str, segment: int, is_before: bool) -> int:
        return await Editor(self._engine, await self._narration(project)).insert_paragraph(segment, is_before=is_before)

    @at_once
    async def end_paragraph(self, _job: Job, project: str, segment: int, ends: bool) -> None:
        await Editor(self._engine, await self._narration(project)).end_paragraph(segment, ends=ends)

    @at_once
    async def replace_in_narration(
        self, _job: Job, project: str, wanted: str, replacement: str, whole_words: bool = False
    ) -> None:
        await Editor(self._engine, await self._narration(project)).replace_all(
            wanted, replacement, whole_words=whole_words
        )

    @at_once
    async def give_passage(
        self, _job: Job, project: str, first: tuple[int, int], last: tuple[int, int], speaker: str
    ) -> None:
        await Editor(self._engine, await self._narration(project)).give(first, last, speaker)

    @at_once
    async def end_dialogue(self, _job: Job, project: str) -> None:
        await Editor(self._engine, await self._narration(project)).end_dialogue()

    @at_once
    async def set_cover(self, job: Annotated[Job, Attachment("File", is_optional=True)], project: str) -> None:
        """Without a picture, it removes the cover."""
        narration, file = await self._narration(project), job.attachment
        picture = require_cover(await read_blob(file, MAX_COVER_BYTES), file.name) if is_blob(file) else None
        await Editor(self._engine, narration).configure({}, cover=narration.attach(picture, "cover"))

    @at_once
    async def cover(self, _job: Job, project: str) -> Offer | None:
        narration = await self._narration(project)
        name = narration.head.cover
        return {"name": name, "content": memoryview(await narration.attachment(name))} if name else None

    @at_once
    async def retake_segment(self, _job: Job, project: str, segment: int) -> list[int]:
        return await self._edit(project, lambda editor: editor.retake(segment))

    @at_once
    async def choose_take(self, _job: Job, project: str, segment: int, take: int) -> list[int]:
        return await self._edit(project, lambda editor: editor.choose(segment, take))

    @at_once
    async def configure(self, _job: Job, project: str, head: HeadChanges, cast: dict[str, RoleChoice]) -> list[int]:
        roles = await castings(self._library, cast)
        return await self._edit(project, lambda editor: editor.configure(roles, **head))

    @at_once
    async def take_audio(self, _job: Job, project: str, segment: int, take: int, speed: float = 1) -> TakeAudio:
        """At another speed it keeps its pitch, which the browser's own playback would not."""
        narration = await self._narration(project)
        chosen = narration.by_id[segment].takes[take]
        async with narration.audio_file() as file:
            audio = read_take(file, chosen)
        words = caption_words(narration.by_id[segment].text.strip(), chosen)
        timed = [replace(word, start=word.start / speed, end=word.end / speed) for word in words]
        return {**audio_reply(stretched(audio, audio.duration / speed)), "words": timed}

    @at_once
    async def guessed_words(self, _job: Job, project: str) -> list[Guess]:
        return await self._guess_finder.guesses(await self._narration(project))

    async def audition(self, job: Job, project: str, written: str, said: str) -> AudioReply:
        """An entry of the dictionary in the narrator's voice. Without `said`, the word as it is read anyway."""
        narrator = (await cast_of(self._engine, await self._narration(project)))[NARRATOR]
        request = replace(narrator.request, text=written or said, dictionary={written or said: said} if said else None)
        return audio_reply(await self._engine.speak(request, narrator.model.files.origin.name, job.report))

    async def _narration(self, project: str) -> Narration:
        return await self._projects.get(project, Narration)

    async def _edit(
        self, project: str, edit: Callable[[Editor], Awaitable[list[int]]], *, hurries: bool = True
    ) -> list[int]:
        """Gives the segments that the page should have rendered: none, if a render under way will see to them."""
        changed = await edit(Editor(self._engine, await self._narration(project)))
        if project in self._rendering and hurries:
            self._rendering[project].hurry(changed)
            return []
        return changed

    async def _document(self, job: Job, encoding: str | None) -> Document:
        """The last file is kept, since it is read to be inspected and again to be drafted, and a PDF takes seconds."""
        source = job.attachment
        if not is_blob(source):
            return pasted_document(source)
        content = await read_blob(source, MAX_FILE_BYTES)
        key = source.name, hash(content), encoding
        if not self._last_read or self._last_read[0] != key:
            self._last_read = key, read_document(content, source.name, encoding=encoding)
        return self._last_read[1]


async def castings(library: VoiceLibrary, cast: dict[str, RoleChoice]) -> dict[str, Casting]:
    voices = {name: await library.get(role["voice"]) for name, role in cast.items() if "voice" in role}
    return {name: Casting(role["model"], voices.get(name, role.get("preset"))) for name, role in cast.items()}


def _chapter_info(chapter: Chapter) -> ChapterInfo:
    title = chapter.title or f"{' '.join(chapter.text[:200].split())[:40]}…"
    return {"title": title, "words": len(chapter.text.split()), "is_matter": chapter.is_matter}
