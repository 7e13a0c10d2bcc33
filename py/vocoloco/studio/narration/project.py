"""What a narration or a dub holds. Which take is current, and what is left to do, follow from these facts."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any, Literal, Self

from vocoloco.storage.store import Store, StoredFile
from vocoloco.studio.checking.verdict import Verdict
from vocoloco.studio.narration.fitting import CueTimes, Room, Schedule
from vocoloco.studio.projects.history import UndoableProject
from vocoloco.studio.projects.journal import Change, Head, opened
from vocoloco.text.script import Segment
from vocoloco.text.script.pauses import PAUSE_MARKER, PAUSE_SECONDS
from vocoloco.text.script.records import Ending
from vocoloco.text.subtitles.times import MAX_HOURS
from vocoloco.types.audio import Audio, from_pcm, to_pcm
from vocoloco.types.transcript import Word
from vocoloco.types.voice import SUFFIX, Voice, pack_voice, unpack_voice
from vocoloco.weights.origin import digest

Kind = Literal["narration", "quick", "dub"]
PauseKind = Literal["sentence", "paragraph", "heading", "scene"]

NARRATOR = ""
# The role that speaks what the narrator has in quotation marks, if the cast has it.
DIALOGUE = "(dialogue)"
LATEST_CUE_SECONDS = MAX_HOURS * 3600
_LONGEST_PAUSE_SECONDS = 600
_PAUSE_KINDS: dict[float, PauseKind] = {
    PAUSE_SECONDS[Ending.SENTENCE]: "sentence",
    PAUSE_SECONDS[Ending.PARAGRAPH]: "paragraph",
    PAUSE_SECONDS[Ending.SCENE]: "scene",
}
_LOST_TAKES = "The saved audio was cut short, perhaps by a crash. The takes that it lost must be rendered again."


@dataclass(frozen=True)
class Role:
    """Who speaks. A project keeps its own copy of a voice, so the library can change without it."""

    model: str
    voice_file: str | None = None
    voice_name: str = ""
    instruct: str | None = None
    # The model made the voice up for the first take, and it was kept so that the speaker stays the same.
    is_made_up: bool = False
    # A voice that comes with the model, or a blend, in place of a file.
    preset: str | None = None

    @property
    def chosen_voice(self) -> str | None:
        return self.preset or (None if self.is_made_up else self.voice_file)


@dataclass(frozen=True, kw_only=True)
class NarrationHead(Head):
    kind: Kind
    cast: dict[str, Role]
    chapters: tuple[str, ...] = ("",)
    # Those of SpeechRequest that every role shares, such as the language and the dictionary.
    options: dict[str, Any] = field(default_factory=dict)
    check: bool = False
    transcriber: str | None = None
    # What was left out of the source, or guessed about it.
    notes: tuple[str, ...] = ()
    author: str = ""
    # The names of attachments: a picture, and the EPUB that the text came from.
    cover: str | None = None
    epub: str | None = None
    # Seconds in place of the usual ones, by what they follow.
    pauses: dict[PauseKind, float] = field(default_factory=dict)
    # A dub's video stays on the disk. These are its name, its length, the audio track that was chosen, and
    # the language that Whisper heard in it.
    video_name: str = ""
    video_seconds: float | None = None
    video_track: int | None = None
    original_language: str | None = None


@dataclass(frozen=True)
class Take:
    text: str
    spoken: str
    # A digest of the voice and the options.
    recipe: str
    seed: int
    # From 0. A take that failed its check is followed by another attempt, with other noise.
    attempt: int
    # In samples, within the project's audio.
    offset: int
    length: int
    sample_rate: int
    loudness: float | None
    # What the model made, before silence was trimmed from a cue.
    made_seconds: float
    # The length that it was asked to fill, to fit a cue or to finish a word.
    wanted_seconds: float | None = None
    verdict: Verdict | None = None
    # From a model that knows when it says each.
    words: tuple[Word, ...] = ()

    @property
    def seconds(self) -> float:
        return self.length / self.sample_rate


@dataclass(frozen=True, kw_only=True)
class NarrationSegment(Segment):
    """A segment with its takes. `estimate` is in seconds, and `problem` says why its model cannot speak it."""

    id: int
    seed: int
    estimate: float
    chapter: int = 0
    slot: CueTimes | None = None
    is_spoken_edited: bool = False
    problem: str = ""
    takes: tuple[Take, ...] = ()
    # The index of the take that the user chose, whatever the check says of it.
    chosen: int | None = None
    # The indices of takes whose words have since been divided among several segments.
    divided_takes: tuple[int, ...] = ()
    # The spell of typing that last wrote it. Those that share one are a single text in its editor.
    typing: str = ""
    is_heading: bool = False
    # What a cue says in the language that it was translated from.
    original: str = ""

    @property
    def ending(self) -> str:
        """The white space after its text."""
        return self.text[len(self.text.rstrip()) :]

    @property
    def ends_paragraph(self) -> bool:
        return self.ending.count("\n") > 1


Edit = Change[NarrationHead, NarrationSegment]


class Narration(UndoableProject[NarrationHead, NarrationSegment]):
    change_type = Edit

    def __init__(self, store: Store, folder: str) -> None:
        super().__init__(store, folder)
        self._voices: dict[str, Voice] = {}
        self._unsaved_files: dict[str, bytes] = {}
        self._recipes: tuple[NarrationHead | None, dict[str, str]] = None, {}
        self._schedule: Schedule | None = None
        self._rooms: dict[int, Room] = {}
        self._unfitted: set[int] = set()

    def apply(self, change: Edit) -> None:
        cues = [segment for segment in change.put if segment.slot]
        is_in_place = all(cue.id in self.by_id and self.by_id[cue.id].slot == cue.slot for cue in cues)
        if change.head or change.drop or not is_in_place:
            self._schedule = None
        self._unfitted.update(cue.id for cue in cues)
        super().apply(change)

    def refit(self) -> list[int]:
        """Brings the rooms of a dub up to date with its times and takes. Gives the cues whose room has changed."""
        if self.head.kind != "dub":
            return []
        changed, self._unfitted = self._unfitted, set()
        if self._schedule is None:
            cues = {segment.id: segment.slot for segment in self if segment.slot}
            self._schedule, changed = Schedule(cues, self.head.video_seconds or inf), set(cues)
        rooms = self._schedule.rooms(changed, self._seconds_in)
        moved = [key for key, room in rooms.items() if room != self._rooms.get(key)]
        self._rooms |= rooms
        return moved

    def room(self, segment: NarrationSegment) -> Room:
        """A narration's segments have all the room that they need."""
        self.refit()
        return self._rooms.get(segment.id) or Room()

    def cue_beside(self, cue: NarrationSegment, step: int) -> NarrationSegment | None:
        self.refit()
        key = self._schedule.neighbour(cue.id, step) if self._schedule else None
        return None if key is None else self.by_id[key]

    def _seconds_in(self, key: int, room: Room) -> float:
        cue = self.by_id[key]
        index = self._best(cue, room)
        return cue.estimate if index is None else cue.takes[index].seconds

    def new_segment(self, plain: Segment, seed: int, chapter: int = 0) -> NarrationSegment:
        return NarrationSegment(**vars(plain), id=self.new_id(), seed=seed, estimate=0, chapter=chapter)

    def recipe(self, speaker: str) -> str:
        if self._recipes[0] is not self.head:
            options = {name: value for name, value in self.head.options.items() if name != "dictionary"}
            roles = self.head.cast.items()
            recipes = {name: digest([role.model, role.chosen_voice, role.instruct, options]) for name, role in roles}
            self._recipes = self.head, recipes
        return self._recipes[1][speaker]

    def candidates(self, segment: NarrationSegment) -> list[int]:
        """The indices of the takes that are of its present words, seed and voice."""
        wanted = segment.spoken, segment.seed, self.recipe(segment.speaker)
        return [index for index, take in enumerate(segment.takes) if (take.spoken, take.seed, take.recipe) == wanted]

    def obstacle(self, segment: NarrationSegment, take_index: int) -> str:
        """Why a segment cannot go back to a take, if it cannot."""
        take = segment.takes[take_index]
        if take.recipe != self.recipe(segment.speaker):
            return "That take has another voice or other settings. Change those back to use it."
        if take_index in segment.divided_takes and take.spoken != segment.spoken:
            return "That take was made before its text was divided among several segments. Undo that to use it."
        return ""

    def current(self, segment: NarrationSegment) -> int | None:
        """The index of the take to play: the chosen one, or else the best."""
        return self._best(segment, self.room(segment))

    def _best(self, segment: NarrationSegment, room: Room) -> int | None:
        candidates = self.candidates(segment)
        if segment.chosen in candidates:
            return segment.chosen
        return min(candidates, key=lambda index: _badness(segment.takes[index], room), default=None)

    def current_take(self, segment: NarrationSegment) -> Take | None:
        index = self.current(segment)
        return None if index is None else segment.takes[index]

    def is_flagged(self, segment: NarrationSegment) -> bool:
        index, room = self.current(segment), self.room(segment)
        return index is not None and index != segment.chosen and any(_badness(segment.takes[index], room))

    def pause_after(self, segment: NarrationSegment) -> float:
        """In seconds. One that the text states outranks the settings."""
        if not segment.text.strip():
            return 0
        if not self.head.pauses or PAUSE_MARKER.search(segment.text):
            return segment.pause_after
        usual = round(segment.pause_after * (self.head.options.get("speed") or 1), 2)
        kind = _PAUSE_KINDS.get(usual)
        is_heading = segment.is_heading or segment.text.strip() == self.head.chapters[segment.chapter]
        kind = "heading" if is_heading and kind == "paragraph" else kind
        return self.head.pauses.get(kind, segment.pause_after) if kind else segment.pause_after

    def summary(self) -> dict[str, object]:
        takes = [self.current_take(segment) for segment in self if segment.spoken]
        return super().summary() | {
            "segments": len(takes),
            "rendered": sum(take is not None for take in takes),
            "flagged": sum(map(self.is_flagged, self)),
            "seconds": sum(take.seconds for take in takes if take),
        }

    def revived(self, change: Edit) -> Edit:
        """Takes are never undone. Nor is a role, which another tab may have given lines to."""
        kept = {name: getattr(self.head, name) for name in ("title", "video_name", "video_seconds", "video_track")}
        head = change.head and replace(change.head, **kept, cast=self.head.cast | change.head.cast)
        if head and change.head and DIALOGUE not in change.head.cast:
            left = self.by_id | {segment.id: segment for segment in change.put}
            if all(segment.speaker != DIALOGUE or segment.id in change.drop for segment in left.values()):
                head.cast.pop(DIALOGUE, None)  # or it would go on taking every new quotation
        put = [replace(segment, takes=self.by_id.get(segment.id, segment).takes) for segment in change.put]
        return replace(change, head=head, put=put)

    async def mend(self) -> None:
        async with self.audio_file() as audio, self.editing():
            samples, mended = audio.size() // 2, []
            for segment in self:
                kept = tuple(take for take in segment.takes if take.offset + take.length <= samples)
                mended += [replace(segment, takes=kept)] if kept != segment.takes else []
            if mended:
                self.save(Change(replace(self.head, notes=(*self.head.notes, _LOST_TAKES)), mended))

    def attachments(self) -> list[str]:
        voices = (role.voice_file for role in self.head.cast.values())
        return sorted({name for name in (*voices, self.head.cover, self.head.epub) if name})

    def require_whole(self, audio_bytes: int) -> None:
        takes = [take for segment in self for take in segment.takes]
        if not (
            NARRATOR in self.head.cast
            and all(re.fullmatch(r"\w+\.(voice|cover|epub)", name) for name in self.attachments())
            and all(segment.speaker in self.head.cast for segment in self)
            and all(0 <= segment.chapter < len(self.head.chapters) for segment in self)
            and all(0 <= take.offset <= audio_bytes / 2 - take.length < audio_bytes / 2 for take in takes)
            and all(0 <= segment.pause_after <= _LONGEST_PAUSE_SECONDS for segment in self)
            and all(0 <= seconds <= _LONGEST_PAUSE_SECONDS for seconds in self.head.pauses.values())
            and all(0 <= slot.start <= slot.end <= LATEST_CUE_SECONDS for segment in self if (slot := segment.slot))
            and all(bool(segment.slot) == (self.head.kind == "dub") for segment in self)
            and all(4000 <= take.sample_rate <= 384_000 for take in takes)
        ):
            raise ValueError("it refers to something that it lacks")

    async def voice(self, role: Role) -> Voice | None:
        if role.voice_file and role.voice_file not in self._voices:
            self._voices[role.voice_file] = unpack_voice(await self.attachment(role.voice_file), "This project's voice")
        return self._voices.get(role.voice_file or "")

    async def attachment(self, name: str) -> bytes:
        async with opened(self.store, self.id, name) as file:
            return bytes(file.read(0, file.size()))

    def adopt(self, voice: Voice) -> str:
        """Names a voice after how it sounds. Call `save_attachments` before saving a head that has the name."""
        name = hashlib.sha256(voice.text.encode() + to_pcm(voice.clip.samples)).hexdigest()[:16] + SUFFIX
        self._voices.setdefault(name, voice)
        return name

    def attach(self, content: bytes | None, suffix: str) -> str | None:
        """As `adopt`, for a cover or an EPUB."""
        if content is None:
            return None
        self._unsaved_files[name := f"{hashlib.sha256(content).hexdigest()[:16]}.{suffix}"] = content
        return name

    async def save_attachments(self, folder: str) -> None:
        saved = self.attachments() if self.id else ()
        voices = {name: pack_voice(voice) for name, voice in self._voices.items() if name not in saved}
        for name, content in (voices | self._unsaved_files).items():
            async with opened(self.store, folder, name) as file:
                file.write(0, content)
                file.truncate(len(content))
        self._unsaved_files = {}

    async def save_as(self, folder: str) -> Self:
        await self.save_attachments(folder)
        return await super().save_as(folder)


def read_take(audio: StoredFile, take: Take) -> Audio:
    return from_pcm(audio.read(2 * take.offset, 2 * take.length), take.sample_rate)


def _badness(take: Take, room: Room) -> tuple[float, float]:
    """Wrong words come before a bad fit: a take must never win by leaving something out."""
    return take.verdict.cost if take.verdict else 0, room.overrun(take.seconds)
