"""`vocoloco serve`."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from vocoloco.hosts.native.host import models_directory
from vocoloco.models import defaults
from vocoloco.types.errors import InputError
from vocoloco_server.cli.common import models_option, voice_dir_option
from vocoloco_server.site import serve as server
from vocoloco_server.site.certificate import Certificate

DEFAULT_PORT = 26256

# Those that both MP3 and AAC can hold.
SAMPLE_RATES = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)
_EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command(context_settings={"show_default": True})
@click.option("--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT)
@click.option("--host", default="127.0.0.1")
@click.option("--no-open", is_flag=True, help="Do not open the page in a browser.")
@click.option("--certificate", type=_EXISTING_FILE, help="Serve HTTPS, which other devices need. A PEM file.")
@click.option("--key", type=_EXISTING_FILE, help="The certificate's private key, unless it is in the same file.")
@models_option
@click.option(
    "--api", is_flag=True, help="Also serve OpenAI's audio API, on this machine's GPU. It takes the options below."
)
@click.option(
    "--api-key",
    envvar="VOCOLOCO_API_KEY",
    show_envvar=True,
    help="What clients must send. Any --host but loopback needs one.",
)
@click.option("--max-queue", type=click.IntRange(0), default=16, help="Requests that may wait for the GPU.")
@click.option("--max-seconds", type=click.IntRange(1, 3600), default=600, help="Of speech, for one request.")
@click.option("--output-sample-rate", type=click.Choice(SAMPLE_RATES), default=24000)
@click.option("--speech-model", metavar="MODEL", help="What tts-1 stands for. By default the starter voice.")
@click.option("--transcriber", metavar="MODEL", help=f"What whisper-1 stands for. By default {defaults.TRANSCRIPTION}.")
@click.option(
    "--default-voice",
    metavar="NAME",
    help="The stored voice or preset that alloy and the other stock voices stand for.",
)
@voice_dir_option
def serve(
    port: int,
    host: str,
    no_open: bool,
    certificate: Path | None,
    key: Path | None,
    models: str | None,
    api: bool,
    **api_options: Any,
) -> None:
    """Serve the studio and open it."""
    if key and not certificate:
        raise InputError("--key belongs to a certificate. Give that with --certificate.")
    identity, models_dir = Certificate(certificate, key) if certificate else None, models_directory(models)
    routes = None
    if api:
        from vocoloco_server.api.app import Api  # noqa: PLC0415
        from vocoloco_server.api.settings import Settings  # noqa: PLC0415

        routes = Api(Settings(**api_options), host, models_dir)
    for name in () if api else api_options:
        if click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise InputError(f"--{name.replace('_', '-')} is an option of the API. Add --api.")
    server.serve(host, port, models_dir, identity, routes, open_page=not no_open)
