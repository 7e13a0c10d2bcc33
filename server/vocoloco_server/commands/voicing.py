"""The options that `say` and `dub` share: who speaks, how, and what is written."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from vocoloco.audio.reference import MAX_SECONDS
from vocoloco.cloning import MAX_RECORDING_SECONDS, exact_voice, require_memo
from vocoloco.engine import AsyncEngine
from vocoloco.errors import InputError
from vocoloco.hosts.native.files import voice_library
from vocoloco.hosts.native.media import read_audio
from vocoloco.models.base import Cloner
from vocoloco.models.request import Quality
from vocoloco.models.voice import SUFFIX, Voice
from vocoloco.studio.narration.casting import Casting
from vocoloco.studio.narration.drafting import Setup
from vocoloco.studio.narration.project import NARRATOR
from vocoloco.text.encoding import decode
from vocoloco.text.script import parse_dictionary
from vocoloco.weights.catalogue import CATALOGUE, CLONING_MODEL
from vocoloco_server.commands.common import FILE, licence_option, models_option, project_option, run, voice_dir_option
from vocoloco_server.terminal import read_file

Command = TypeVar("Command", bound=Callable[..., object])

_MAX_DICTIONARY_BYTES = 2_000_000
_OPTIONS = (
    click.option("-o", "--output", type=FILE, help="The .wav, .mp3 or .opus file to write."),
    click.option(
        "--model", help="A name or a folder. By default the starter voice, or omnivoice if an option needs it."
    ),
    click.option("--language", help="A code such as fr, or an English name."),
    click.option("--speed", type=float, help="0.25 to 4."),
    click.option("--seed", type=int, help="The same seed gives the same speech on the same GPU."),
    click.option("--voice", metavar="NAME|FILE", help="A voice of the library, or a voice file."),
    click.option("--ref-audio", type=FILE, help="Clone the voice of this recording."),
    click.option("--ref-text", help="What the recording says. Without it, Whisper writes it."),
    click.option("--instruct", help='Design a voice, as in "female, low pitch, british accent".'),
    click.option(
        "--cast", metavar="SPEAKER=VOICE", multiple=True, help="A voice, or a model, for a speaker. Repeatable."
    ),
    click.option("--dictionary", type=FILE, help='Pronunciations: a file of "written = said" lines.'),
    click.option("--quality", type=click.Choice(get_args(Quality)), default="balanced", show_default=True),
    click.option("--steps", type=int, help="Unmasking or flow steps, in place of --quality."),
    click.option("--guidance-scale", type=float, help="[default: 2]"),
    click.option("--position-temperature", type=float, help="Noise in the order of unmasking.  [default: 5]"),
    click.option("--class-temperature", type=float, help="Noise in the choice of tokens.  [default: 0]"),
    click.option("--temperature", type=float, help="Of a model that samples its codes; 0 is greedy.  [default: 0.8]"),
    click.option("--top-k", type=int, help="Sample among this many codes.  [default: 30]"),
    click.option("--top-p", type=float, help="Sample among the codes with this share of the odds.  [default: 0.8]"),
    click.option("--check", is_flag=True, help="Transcribe each take, redo faulty ones, and list what remains."),
    click.option("--transcriber", metavar="MODEL", help="What listens, for --check and --ref-audio."),
    click.option("--loudness", type=float, metavar="LUFS", help="Level the result, as in -18."),
    click.option("--subtitles", type=click.Choice(["srt", "vtt"]), help="Also write matching subtitles beside it."),
    click.option("--encoding", help="Of the input file, where it is not Unicode and the guess is wrong."),
    click.option("--dry-run", is_flag=True, help="Print what would be spoken, as JSON, and load no model."),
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

    @staticmethod
    def of(given: dict[str, Any]) -> "Voicing":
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
        narrator = self.voice or (str(self.ref_audio) if self.ref_audio else self.instruct)
        return {name.casefold(): voice for name, voice in self._cast().items()}.get(speaker.casefold(), narrator)

    def named_models(self) -> list[str | None]:
        return [self.model, *self._cast().values()]

    def setup(self, engine: AsyncEngine, *, clones: bool) -> Setup:
        """Without `clones`, no model is loaded, and --ref-audio gives at most its pace."""
        if self.ref_audio:
            narrator = self._cloned(engine, self.ref_audio, clones)
        else:
            narrator = Casting(self.model, self._stored(self.voice) if self.voice else None, self.instruct)
        cast = {NARRATOR: narrator} | {name: self._casting(engine, voice) for name, voice in self._cast().items()}
        options = dict(self.options)
        if self.dictionary:
            content = read_file(self.dictionary, _MAX_DICTIONARY_BYTES)
            options["dictionary"] = parse_dictionary(decode(content, str(self.dictionary)).text)
        return Setup(cast, options, self.seed, check=self.check, transcriber=self.transcriber)

    def _cloned(self, engine: AsyncEngine, path: Path, clones: bool) -> Casting:
        model, text, raw = self.model or CLONING_MODEL, self.ref_text, self.options.get("raw", False)
        asyncio.run(engine.find(model, Cloner))
        audio = read_audio(path, MAX_RECORDING_SECONDS)
        require_memo(audio)
        if clones:
            voice: Voice | None = run(lambda show: engine.clone(audio, text, model, self.transcriber, raw, show))
        else:
            voice = exact_voice(audio, text) if text and text.strip() and audio.duration <= MAX_SECONDS else None
        return Casting(model, voice, self.instruct)

    def _cast(self) -> dict[str, str]:
        pairs = [(name.strip(), voice.strip()) for name, _, voice in (entry.partition("=") for entry in self.cast)]
        if not all(name and voice for name, voice in pairs):
            raise InputError("--cast takes a speaker and a voice, as in --cast Anna=my-voice.")
        return dict(pairs)

    def _casting(self, engine: AsyncEngine, voice: str) -> Casting:
        if voice in CATALOGUE:
            return Casting(voice)
        clones = self.model and isinstance(engine.model(asyncio.run(engine.host.locate(self.model))), Cloner)
        return Casting(self.model if clones else None, self._stored(voice))

    def _stored(self, name: str) -> Voice:
        library = voice_library(self.voice_dir)
        is_file = name.endswith(SUFFIX) or (not asyncio.run(library.find(name)) and Path(name).is_file())
        return Voice.load(name) if is_file else asyncio.run(library.get(name))
