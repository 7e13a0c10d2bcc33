"""The `vocoloco` command. Results go to standard output, and progress to standard error."""

import asyncio
import io
import json
import os
import sys
from collections.abc import Callable, Coroutine
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NoReturn, TypeVar, get_args

import click

from vocoloco.bench.run import DEFAULT_LIMIT_SECONDS, GROUPS, benchmark
from vocoloco.engine import MAX_RECORDING_SECONDS, AsyncEngine
from vocoloco.errors import DownloadError, GpuError, InputError, StorageError, VocoLocoError
from vocoloco.hosts.native.host import NativeHost, models_directory
from vocoloco.hosts.native.hub import HubSource
from vocoloco.hosts.native.media import read_audio
from vocoloco.models.base import Cloner
from vocoloco.models.listening import ListeningRequest
from vocoloco.models.request import Quality, SpeechRequest
from vocoloco.progress import OnProgress
from vocoloco.weights.catalogue import CLONING_MODEL, DEFAULT_TRANSCRIBER, describe_bytes, entry_named
from vocoloco_server import serve as server
from vocoloco_server.bench_table import as_table
from vocoloco_server.certificate import Certificate
from vocoloco_server.export import export_site
from vocoloco_server.terminal import progress_bar, read_text, require_writable, show_notices

DEFAULT_PORT = 26256

Result = TypeVar("Result")

_FILE = click.Path(path_type=Path)
_EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_models_option = click.option(
    "--models", metavar="DIR", help="A directory with a folder for each model, used before the hub."
)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="vocoloco")
def commands() -> None:
    """Speech, voice cloning and transcription on your own GPU. With no command, runs `serve`."""


@commands.command()
@click.option("--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--no-open", is_flag=True, help="Do not open the page in a browser.")
@click.option("--certificate", type=_EXISTING_FILE, help="Serve HTTPS, which other devices need. A PEM file.")
@click.option("--key", type=_EXISTING_FILE, help="The certificate's private key, unless it is in the same file.")
@_models_option
def serve(port: int, host: str, no_open: bool, certificate: Path | None, key: Path | None, models: str | None) -> None:
    """Serve the studio and open it."""
    if key and not certificate:
        raise InputError("--key belongs to a certificate. Give that with --certificate.")
    identity = Certificate(certificate, key) if certificate else None
    server.serve(host, port, models_directory(models), identity, open_page=not no_open)


@commands.command()
@click.argument("directory", metavar="DIR", type=_FILE)
@click.option("--model", "names", multiple=True, help="Include this model, converted: a name or a folder. Repeatable.")
@_models_option
def export(directory: Path, names: tuple[str, ...], models: str | None) -> None:
    """Write the studio as a static site, for any HTTPS host."""
    size = _run(lambda show: export_site(directory, names, NativeHost(models), show))
    click.echo(f"The site is in {directory} ({describe_bytes(size)}). Upload that folder to any HTTPS host.")


@commands.command()
@click.argument("names", metavar="MODEL...", nargs=-1, required=True)
def pull(names: tuple[str, ...]) -> None:
    """Download models whole into the Hugging Face cache, from where the page gets them too."""
    for entry in [entry_named(name) for name in names]:
        HubSource(entry).pull()
        click.echo(f"{entry.name} is ready. Licence: {entry.licence}.")


@commands.command()
@click.argument("text", required=False)
@click.option("-f", "--file", type=_FILE, help="Read the text from a file, or from standard input for -.")
@click.option("-o", "--output", type=_FILE, help="The WAV file to write.")
@click.option("--model", help="A name or a folder. By default the starter voice, or omnivoice if an option needs it.")
@click.option("--language", help="A code such as fr, or an English name.")
@click.option("--speed", type=float, help="0.25 to 4.")
@click.option("--duration", type=float, help="The length in seconds, in place of --speed.")
@click.option("--seed", type=int, help="The same seed gives the same speech on the same GPU.")
@click.option("--ref-audio", type=_FILE, help="Clone the voice of this clip: 3 to 10 s of speech.")
@click.option("--ref-text", help="What the clip says. Without it, Whisper writes it.")
@click.option("--instruct", help='Design a voice, as in "female, low pitch, british accent".')
@click.option("--quality", type=click.Choice(get_args(Quality)), default="balanced", show_default=True)
@click.option("--steps", type=int, help="Unmasking steps, in place of --quality.")
@click.option("--guidance-scale", type=float, help="[default: 2]")
@click.option("--position-temperature", type=float, help="Noise in the order of unmasking.  [default: 5]")
@click.option("--class-temperature", type=float, help="Noise in the choice of tokens.  [default: 0]")
@click.option("--raw", is_flag=True, help="The bare model: no rewriting, splitting, trimming or levelling.")
@click.option("--dry-run", is_flag=True, help="Print what would be spoken, as JSON, and load no model.")
@_models_option
def say(
    text: str | None,
    file: Path | None,
    output: Path | None,
    model: str | None,
    ref_audio: Path | None,
    ref_text: str | None,
    dry_run: bool,
    models: str | None,
    **options: Any,
) -> None:
    """Speak TEXT into a WAV file."""
    if (text is None) == (file is None):
        raise InputError("Give the text either as an argument or with -f FILE.")
    if ref_text is not None and ref_audio is None:
        raise InputError("--ref-text describes a clip. Give the clip with --ref-audio.")
    request = SpeechRequest(read_text(file) if file else text or "", **options)
    engine = AsyncEngine(NativeHost(models))
    if ref_audio:
        model = model or CLONING_MODEL
        asyncio.run(engine.find(model, Cloner))
    clip = read_audio(ref_audio, MAX_RECORDING_SECONDS) if ref_audio else None
    segments = asyncio.run(engine.segments(request, model))
    if dry_run:
        label = str(ref_audio) if ref_audio else request.instruct
        click.echo(_json({"segments": [{**asdict(segment), "voice": label} for segment in segments]}), nl=False)
        return

    if output is None or output.suffix.lower() not in (".wav", ""):
        raise InputError("Speech is written as WAV. Name the file with -o, as in -o speech.wav.")
    require_writable(output, file, ref_audio)
    if clip:
        voice = _run(lambda show: engine.clone(clip, ref_text, model, raw=request.raw, on_progress=show))
        request = replace(request, voice=voice)
    _run(lambda show: engine.speak(request, model, show)).save(output)


@commands.command()
@click.argument("file", type=_FILE)
@click.option("--model", default=DEFAULT_TRANSCRIBER, show_default=True, help="A name or a folder.")
@click.option("--language", help="A code such as fr, or an English name. By default it is detected.")
@click.option("--format", "style", type=click.Choice(["txt", "json"]), default="txt", show_default=True)
@click.option(
    "--no-timestamps", is_flag=True, expose_value=False, help="Decode without timestamp tokens (always so at present)."
)
@click.option("-o", "--output", type=_FILE, help="Write to this file, not to standard output.")
@_models_option
def transcribe(
    file: Path, model: str, language: str | None, style: str, output: Path | None, models: str | None
) -> None:
    """Transcribe a recording of up to 30 s."""
    if output:
        require_writable(output, file)
    engine, audio = AsyncEngine(NativeHost(models)), read_audio(file, MAX_RECORDING_SECONDS)
    transcript = _run(lambda show: engine.transcribe(audio, model, ListeningRequest(language), show))
    if not transcript.text:
        click.echo("No speech was heard in the recording.", err=True)
    content = _json(asdict(transcript)) if style == "json" else f"{transcript.text}\n"
    if output:
        output.write_text(content, encoding="utf-8")
    else:
        click.echo(content, nl=False)


@commands.command()
@click.option("--model", help="Also load this model. OmniVoice is compared with its published values.")
@_models_option
def doctor(model: str | None, models: str | None) -> None:
    """Check the GPU and the kernels, and optionally a model."""
    checks = _run(lambda show: AsyncEngine(NativeHost(models)).doctor(model, show))
    for check in checks:
        click.echo(f"{'ok  ' if check.passed else 'FAIL'}  {check.name}: {check.detail}")
    if not all(check.passed for check in checks):
        _fail(
            "Some checks failed. Make sure that the model's files are the publisher's, and update the GPU's driver.", 1
        )


@commands.command()
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
@click.option("--only", type=click.Choice(list(GROUPS)), multiple=True, help="Run this group. May be repeated.")
@click.option(
    "--limit",
    type=float,
    default=DEFAULT_LIMIT_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="Skip a measurement if one run of it would take longer.",
)
def bench(as_json: bool, only: tuple[str, ...], limit: float) -> None:
    """Time this GPU at the models' full shapes, on random weights. Nothing is downloaded."""
    report = _run(lambda show: benchmark(AsyncEngine(NativeHost()), only, limit, show))
    click.echo(_json(asdict(report)) if as_json else as_table(report), nl=False)


def main() -> None:
    arguments = sys.argv[1:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help", "--version")):
        arguments = ["serve", *arguments]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows would otherwise refuse most languages
    if "XDG_RUNTIME_DIR" not in os.environ:
        # Without a desktop, Mesa's layer for matching GPUs to displays only prints errors.
        os.environ.setdefault("NODEVICE_SELECT", "1")
    show_notices()
    try:
        commands.main(arguments, "vocoloco", standalone_mode=False)
    except click.UsageError as error:
        _fail(f"{error.format_message()} See: {error.ctx.command_path if error.ctx else 'vocoloco'} --help", 2)
    except (DownloadError, GpuError, StorageError) as error:
        _fail(str(error), 1)
    except VocoLocoError as error:
        _fail(str(error), 2)
    except OSError as error:
        _fail(f"{error}. Check the path and the free space.", 1)
    except click.Abort:
        sys.exit(130)


def _run(job: Callable[[OnProgress], Coroutine[object, object, Result]]) -> Result:
    with progress_bar() as show:
        return asyncio.run(job(show))


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"vocoloco: {' '.join(message.split())}", err=True)
    sys.exit(status)
