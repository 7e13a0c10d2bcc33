"""`vocoloco voices`: the library, whose files the page opens too."""

import asyncio
from dataclasses import replace
from pathlib import Path

import click

from vocoloco.audio import reference
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.engine.cloning import MAX_RECORDING_SECONDS, require_memo
from vocoloco.hosts.native.files import voice_directory, voice_library
from vocoloco.hosts.native.host import NativeHost
from vocoloco.hosts.native.media import read_audio
from vocoloco.models import defaults, speech_models
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.studio.voices.designing import SAMPLE, design_voice
from vocoloco.types.errors import InputError
from vocoloco.types.voice import SUFFIX, Voice
from vocoloco_server.cli.common import (
    FILE,
    accept_licences,
    licence_option,
    models_option,
    notify,
    run,
    voice_dir_option,
)
from vocoloco_server.cli.paths import require_outputs

_LAST_REMOVED = "last-removed"


@click.group()
def voices() -> None:
    """Keep voices, to speak with them by name."""


@voices.command()
@click.argument("name")
@click.argument("recording", type=FILE, required=False)
@click.option("--text", help="What the recording says; by default Whisper writes it. For --instruct, the sample.")
@click.option("--between", type=(float, float), metavar="FROM TO", help="Use these seconds, not the proposed ones.")
@click.option("--instruct", help='Design the voice, as in "female, low pitch", in place of a recording.')
@click.option("--language", help="Of a designed voice's sample.")
@click.option("--seed", type=int, help="Another seed designs another speaker.")
@click.option("--model", help=f"A name or a folder. By default {defaults.CLONING}.")
@click.option("--transcriber", metavar="MODEL", help="What writes the transcript.")
@licence_option
@voice_dir_option
@models_option
def add(
    name: str,
    recording: Path | None,
    text: str | None,
    between: tuple[float, float] | None,
    instruct: str | None,
    language: str | None,
    seed: int | None,
    model: str | None,
    transcriber: str | None,
    accept_licence: bool,
    voice_dir: Path | None,
    models: str | None,
) -> None:
    """Clone a voice from a RECORDING whose speaker has agreed to it, or design one."""
    if (recording is None) == (instruct is None):
        raise InputError("Give either a recording, or attributes with --instruct.")
    library, engine = voice_library(voice_dir), AsyncEngine(NativeHost(models))
    asyncio.run(library.require_free(name))
    accept_licences(engine.host.store, [model] if accept_licence else [])
    if recording:
        audio = read_audio(recording, MAX_RECORDING_SECONDS)
        audio = audio.between(*between) if between else audio
        require_memo(audio)
        voice = run(lambda show: engine.clone(audio, text, model, transcriber, on_progress=show))
        for flaw in reference.flaws(voice.clip):
            notify(flaw)
        notify("Use this voice only with its owner's consent.")
    else:
        request = SpeechRequest(text or SAMPLE, language, instruct=instruct, seed=seed)
        voice = run(lambda show: design_voice(engine, request, model, show))
    asyncio.run(library.add(replace(voice, name=name)))
    click.echo(_described(name, voice))


@voices.command("list")
@voice_dir_option
def list_voices(voice_dir: Path | None) -> None:
    """Print each voice's name, length and transcript."""
    library = voice_library(voice_dir)
    for name in asyncio.run(library.names()):
        try:
            click.echo(_described(name, asyncio.run(library.get(name))))
        except InputError as error:
            notify(str(error))


@voices.command()
def presets() -> None:
    """Print the voices that come with a model: name, accent, sex, their makers' grade, and the model."""
    for model, kind in speech_models().items():
        for preset in kind.presets.values():
            click.echo(f"{preset.name}\t{preset.accent}\t{preset.sex}\t{preset.grade}\t{model}")


@voices.command("export")
@click.argument("name")
@click.option("-o", "--output", type=FILE, help=f"By default NAME{SUFFIX}. A .wav gets only the clip, to listen to.")
@voice_dir_option
def export_voice(name: str, output: Path | None, voice_dir: Path | None) -> None:
    """Write a voice as one file."""
    voice = asyncio.run(voice_library(voice_dir).get(name))
    path = output or Path(voice.name + SUFFIX)
    require_outputs([path], voice_directory(voice_dir).glob(f"*{SUFFIX}"))
    (voice.clip if path.suffix.lower() == ".wav" else voice).save(path)
    click.echo(path)


@voices.command("import")
@click.argument("file", type=FILE)
@click.option("--name", help="By default its own, with a number if that is taken.")
@voice_dir_option
def import_voice(file: Path, name: str | None, voice_dir: Path | None) -> None:
    """Add a voice file to the library."""
    library, voice = voice_library(voice_dir), Voice.load(file)
    if name is None:
        name = asyncio.run(library.add_beside(replace(voice, name=voice.name or file.stem)))
    else:
        asyncio.run(library.add(replace(voice, name=name)))
    click.echo(_described(name, voice))


@voices.command()
@click.argument("name")
@click.argument("new_name")
@voice_dir_option
def rename(name: str, new_name: str, voice_dir: Path | None) -> None:
    """Give a voice another name."""
    asyncio.run(voice_library(voice_dir).rename(name, new_name))


@voices.command()
@click.argument("name")
@voice_dir_option
def remove(name: str, voice_dir: Path | None) -> None:
    """Remove a voice. The last one removed can be brought back."""
    folder = voice_directory(voice_dir)
    (folder / (asyncio.run(voice_library(voice_dir).require(name)) + SUFFIX)).replace(folder / _LAST_REMOVED)
    notify(f'To undo this, run: vocoloco voices import "{folder / _LAST_REMOVED}"')


def _described(name: str, voice: Voice) -> str:
    return f"{name}\t{voice.clip.duration:.1f} s\t{' '.join(voice.text.split())}"
