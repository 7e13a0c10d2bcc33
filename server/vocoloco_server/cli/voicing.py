"""The options that `say` and `dub` share: who speaks, how, and what is written."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

import click

from vocoloco.audio.formats import EXPORT_TITLES
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.engine.cloning import MAX_RECORDING_SECONDS, exact_voice, require_memo
from vocoloco.hosts.native.files import voice_directory, voice_library
from vocoloco.hosts.native.media import read_audio
from vocoloco.models import defaults, model_options
from vocoloco.models.shared.contracts import Cloner, SpeechModel
from vocoloco.models.shared.options import Option
from vocoloco.models.shared.speech_request import COMMON_OPTIONS
from vocoloco.studio.narration.casting import Casting
from vocoloco.studio.narration.drafting import Setup
from vocoloco.studio.narration.project import NARRATOR
from vocoloco.text.encoding import decode
from vocoloco.text.pronunciations.dictionary_file import parse_dictionary
from vocoloco.types.audio import Audio
from vocoloco.types.errors import InputError
from vocoloco.types.voice import MAX_CLIP_SECONDS, SUFFIX, Voice
from vocoloco.weights.catalogue import CATALOGUE
from vocoloco_server.cli.common import (
    FILE,
    licence_option,
    models_option,
    project_option,
    read_file,
    run,
    voice_dir_option,
)

Command = TypeVar("Command", bound=Callable[..., object])

_MAX_DICTIONARY_BYTES = 2_000_000
_ONLY_FOR_SAY = ("duration", "raw")


def flag(option: Option) -> Callable[[Command], Command]:
    name = f"--{option.name.replace('_', '-')}"
    if option.kind is bool:
        return click.option(name, is_flag=True, help=option.description)
    if option.choices:
        return click.option(name, type=click.Choice(option.choices), default=option.default, help=option.description)
    return click.option(name, type=option.kind, help=option.description)


_OPTIONS = (
    click.option("-o", "--output", type=FILE, help=f"The {EXPORT_TITLES} file to write, or for a dub, the video."),
    click.option(
        "--model",
        help="A name or a folder. By default the starter voice, unless the voice or an option calls for another.",
    ),
    click.option(
        "--voice",
        metavar="NAME|FILE",
        help="A preset, a blend such as af_heart*2+am_michael, a voice of the library, or a voice file.",
    ),
    click.option("--ref-audio", type=FILE, help="Clone the voice of this recording."),
    click.option("--ref-text", help="What the recording says. Without it, Whisper writes it."),
    click.option(
        "--cast", metavar="SPEAKER=VOICE", multiple=True, help="A voice, or a model, for a speaker. Repeatable."
    ),
    click.option("--dictionary", type=FILE, help='Pronunciations: a file of "written = said" lines.'),
    *(flag(option) for option in (COMMON_OPTIONS | model_options()).values() if option.name not in _ONLY_FOR_SAY),
    click.option("--check", is_flag=True, help="Transcribe each take, redo faulty ones, and list what remains."),
    click.option("--transcriber", metavar="MODEL", help="What listens, to check, to clone or to transcribe."),
    click.option("--loudness", type=float, metavar="LUFS", help="Level the result, as in -18."),
    click.option("--subtitles", type=click.Choice(["srt", "vtt"]), help="Also write matching subtitles beside it."),
    click.option("--encoding", help="Of the input file, where it is not Unicode and the guess is wrong."),
    click.option("--dry-run", is_flag=True, help="Print what would be spoken, as JSON, and speak nothing."),
    licence_option,
    project_option,
    voice_dir_option,
    models_option,
)


def voicing_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@dataclass(frozen=True)
class Voicing:
    model: str | None
    seed: int | None
    voice: str | None
    ref_audio: Path | None
    ref_text: str | None
    instruct: str | None
    cast: tuple[str, ...]
    dictionary: Path | None
    check: bool
    transcriber: str | None
    voice_dir: Path | None
    # The rest, which are SpeechRequest's.
    options: dict[str, Any]
    # What to clone each of some speakers from.
    memos: dict[str, Audio]

    @staticmethod
    def of(given: dict[str, Any]) -> "Voicing":
        given = {"memos": {}} | given
        own = {field.name for field in fields(Voicing)} - {"options"}
        rest = {name: value for name, value in given.items() if name not in own}
        voicing = Voicing(**{name: given[name] for name in own}, options=rest)
        if voicing.ref_text is not None and voicing.ref_audio is None:
            raise InputError("--ref-text describes a clip. Give the clip with --ref-audio.")
        if voicing.voice and voicing.ref_audio:
            raise InputError("--voice and --ref-audio both choose the voice. Give one of them.")
        return voicing

    def label(self, speaker: str) -> str | None:
        """How a dry run names a speaker's voice."""
        if speaker in self.memos:
            return "cloned from the video"
        narrator = self.voice or (str(self.ref_audio) if self.ref_audio else self.instruct)
        return {name.casefold(): voice for name, voice in self._cast().items()}.get(speaker.casefold(), narrator)

    def speakers(self) -> list[str]:
        return list(self._cast())

    def named_models(self) -> list[str | None]:
        return [self.model, *self._cast().values()]

    def files(self) -> list[Path | None]:
        """All that it may read."""
        names = [Path(name) for name in (self.voice, *self._cast().values()) if name]
        return [self.ref_audio, self.dictionary, *names, *voice_directory(self.voice_dir).glob(f"*{SUFFIX}")]

    def setup(self, engine: AsyncEngine, *, clones: bool) -> Setup:
        """Without `clones`, no model is loaded, and --ref-audio gives at most its pace."""
        if self.ref_audio:
            narrator = self._cloned(engine, read_audio(self.ref_audio, MAX_RECORDING_SECONDS), self.ref_text, clones)
        else:
            narrator = Casting(self.model, self._stored(self.voice) if self.voice else None, self.instruct)
        cast = {NARRATOR: narrator} | {name: self._casting(engine, voice) for name, voice in self._cast().items()}
        cast |= {name: self._cloned(engine, memo, None, clones) for name, memo in self.memos.items()}
        options = dict(self.options)
        if self.dictionary:
            content = read_file(self.dictionary, _MAX_DICTIONARY_BYTES)
            options["dictionary"] = parse_dictionary(decode(content, str(self.dictionary)).text)
        return Setup(cast, options, self.seed, check=self.check, transcriber=self.transcriber)

    def _cloned(self, engine: AsyncEngine, audio: Audio, text: str | None, clones: bool) -> Casting:
        model, raw = self.model or defaults.CLONING, self.options.get("raw", False)
        asyncio.run(engine.find(model, Cloner))
        require_memo(audio)
        if clones:
            voice: Voice | None = run(lambda show: engine.clone(audio, text, model, self.transcriber, raw, show))
        else:
            voice = exact_voice(audio, text) if text and text.strip() and audio.duration <= MAX_CLIP_SECONDS else None
        return Casting(model, voice, self.instruct)

    def _cast(self) -> dict[str, str]:
        pairs = [(name.strip(), voice.strip()) for name, _, voice in (entry.partition("=") for entry in self.cast)]
        if not all(name and voice for name, voice in pairs):
            raise InputError("--cast takes a speaker and a voice, as in --cast Anna=my-voice.")
        return dict(pairs)

    def _casting(self, engine: AsyncEngine, voice: str) -> Casting:
        if voice in CATALOGUE:
            return Casting(voice)
        chosen, model = self._stored(voice), self.model and engine.model(asyncio.run(engine.host.locate(self.model)))
        control = "preset" if isinstance(chosen, str) else "voice"
        suits = isinstance(model, SpeechModel) and control in model.controls()
        return Casting(self.model if suits else None, chosen)

    def _stored(self, name: str) -> Voice | str:
        library = voice_library(self.voice_dir)
        is_file = name.endswith(SUFFIX) or (not asyncio.run(library.find(name)) and Path(name).is_file())
        return Voice.load(name) if is_file else asyncio.run(library.get_or_preset(name))
