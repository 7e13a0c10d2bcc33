"""The `vocoloco` command. Results go to standard output, and progress to standard error."""

import io
import os
import sys
from typing import NoReturn

import click

from vocoloco.types.errors import DownloadError, GpuError, StorageError, VocoLocoError
from vocoloco_server.cli import bench, doctor, dub, export, pull, say, serve, transcribe, voices
from vocoloco_server.cli.terminal import show_notices


@click.group(
    commands=[
        serve.serve,
        export.export,
        pull.pull,
        say.say,
        dub.dub,
        transcribe.transcribe,
        voices.voices,
        doctor.doctor,
        bench.bench,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="vocoloco")
def commands() -> None:
    """Speech, voice cloning and transcription on your own GPU. With no command, runs `serve`."""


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


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"vocoloco: {' '.join(message.split())}", err=True)
    sys.exit(status)
