"""Where `dub` gets its cues: from a file, from the video's own subtitles or its sound, and perhaps in translation."""

import asyncio
from contextlib import ExitStack, suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from vocoloco.audio.pcm_file import Track
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.native.media import decoding
from vocoloco.models import defaults
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.storage.store import PythonFile
from vocoloco.studio.dubbing.speakers import with_speakers
from vocoloco.studio.dubbing.translation import with_originals
from vocoloco.studio.narration.drafting import subtitle_notes
from vocoloco.studio.transcription.project import Transcription
from vocoloco.text.documents import MAX_FILE_BYTES
from vocoloco.text.subtitles import Cue, Subtitles, read_subtitles
from vocoloco.types.errors import DownloadError, InputError
from vocoloco.video.source import Video
from vocoloco.video.subtitle_tracks import read_track, subtitle_tracks, usual_track
from vocoloco_server.cli.common import notify, read_file, run
from vocoloco_server.cli.listening import about_tracks, speakers_option, transcribed
from vocoloco_server.cli.voicing import Voicing


@dataclass(frozen=True)
class Script:
    cues: list[Cue]
    notes: list[str]
    # The original's cues, whose times are those of the video's own speech, and its language if Whisper heard it.
    heard_cues: list[Cue]
    language: str | None
    has_found_speakers: bool


@dataclass(frozen=True)
class Sources:
    subtitles: Path | None
    video: Path | None
    track: int | None
    subtitle_track: int | None
    translation: Path | None
    translate: bool
    source_language: str | None
    speakers: str | None
    encoding: str | None

    @staticmethod
    def taken_from(given: dict[str, Any], subtitles: Path | None, video: Path | None) -> "Sources":
        """Removes its own options from `given`."""
        sources = Sources(subtitles, video, **{field.name: given.pop(field.name) for field in fields(Sources)[2:]})
        if sources.translate and sources.translation:
            raise InputError("--translate and --translation both give the words to speak. Give one of them.")
        for name in ("track", "subtitle_track", "translate", "speakers"):
            if getattr(sources, name) and not video:
                raise InputError(f"--{name.replace('_', '-')} needs a video. Give one with --video.")
        return sources

    def files(self) -> list[Path | None]:
        return [self.subtitles, self.video, self.translation]

    def script(self, engine: AsyncEngine, video: Video | None, voicing: Voicing, kept: ExitStack) -> Script:
        """A transcript is kept for another try until `kept` closes well."""
        speakers = speakers_option(self.speakers) if self.speakers else None
        TranscriptionRequest(speakers=speakers)  # which refuses a bad one
        source, translation = (file and self._read(file, voicing) for file in (self.subtitles, self.translation))
        language, own = self.source_language, None
        if video:
            if not source:
                source = self._own_subtitles(video, voicing)
            elif not (translation or self.translate):
                with suppress(InputError):  # they are only to be shown beside the cues
                    own = self._own_subtitles(video, voicing)
            if not video.info.sound_codec and (speakers or self.translate or not source):
                raise InputError(f"{video.info.name} has no sound to listen to. Give subtitles, and it with --video.")

        if not source:
            speakers = speakers or _speakers_if_possible(engine)
            heard = self._transcript(engine, voicing, kept, {"speakers": speakers} if speakers else {})
            source, language = Subtitles(heard.cues(), []), heard.head.language
        elif speakers:
            source = replace(source, cues=self._with_speakers(engine, source.cues, speakers))
        if self.translate:
            heard = self._transcript(engine, voicing, kept, {"translate": True})
            translation, language = Subtitles(heard.cues(), []), heard.head.language
        spoken, original = (translation, source) if translation else (source, own)
        cues = with_originals(spoken.cues, original.cues if original else [])
        has_found_speakers = bool(speakers) and len({cue.speaker for cue in cues}) > 1
        return Script(cues, subtitle_notes(spoken), source.cues, language, has_found_speakers)

    def _read(self, file: Path, voicing: Voicing) -> Subtitles:
        content = read_file(file, MAX_FILE_BYTES)
        return read_subtitles(content, str(file), encoding=self.encoding, cast=voicing.speakers())

    def _own_subtitles(self, video: Video, voicing: Voicing) -> Subtitles | None:
        tracks = subtitle_tracks(video)
        number = usual_track(tracks) if self.subtitle_track is None else self.subtitle_track
        if number and len(tracks) > 1 and not self.subtitle_track:
            listed = [Track(track.title, place == number) for place, track in enumerate(tracks, 1)]
            notify(about_tracks(listed, "subtitle", "--subtitle-track"))
        return asyncio.run(read_track(video, number, voicing.speakers())) if number else None

    def _transcript(
        self, engine: AsyncEngine, voicing: Voicing, kept: ExitStack, options: dict[str, Any]
    ) -> Transcription:
        assert self.video is not None
        model, options = voicing.transcriber or defaults.TRANSCRIPTION, options | {"language": self.source_language}
        heard = kept.enter_context(transcribed(engine, self.video, self.track, model, options))
        if not heard.by_id:
            raise InputError(f"No speech was heard in {self.video}. Give subtitles, and it with --video.")
        return heard

    def _with_speakers(self, engine: AsyncEngine, cues: list[Cue], speakers: int | str) -> list[Cue]:
        assert self.video is not None
        with decoding(self.video, track=self.track) as sound, TemporaryFile() as scratch:
            return run(lambda show: with_speakers(engine, cues, sound, PythonFile(scratch), speakers, show))


def _speakers_if_possible(engine: AsyncEngine) -> str | None:
    try:
        run(engine.speaker_embedder)
    except DownloadError as error:
        notify(f"The speakers are not told apart. {error}")
        return None
    return "auto"
