"""Runs the server."""

import asyncio
import logging
import os
import socket
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import uvicorn

from vocoloco.hosts.native.folders import named_folders
from vocoloco.hosts.native.hub import HubSource
from vocoloco.models import defaults
from vocoloco.types.errors import InputError, VocoLocoError
from vocoloco.weights.catalogue import CATALOGUE
from vocoloco_server.site.app import create_app
from vocoloco_server.site.certificate import Certificate

if TYPE_CHECKING:
    from vocoloco_server.api.app import Api

log = logging.getLogger("vocoloco")

_LOOPBACK = ("127.0.0.1", "localhost")
_EVERY_ADDRESS = ("0.0.0.0", "::")


def serve(
    host: str,
    port: int,
    models_dir: Path | None,
    certificate: Certificate | None,
    api: "Api | None",
    *,
    open_page: bool,
) -> None:
    if certificate:
        certificate.check()
    elif host not in (*_LOOPBACK, "::1"):
        log.warning("Other devices need HTTPS to use WebGPU. Give --certificate and --key, or use a TLS proxy.")
    with _listeners(host, port) as listeners:
        api_models = asyncio.run(api.default_models()) if api else []
        for name in dict.fromkeys([defaults.SPEECH, defaults.TRANSCRIPTION, *api_models]):
            try:
                if name in CATALOGUE and name not in named_folders(models_dir):
                    HubSource(CATALOGUE[name]).pull()
            except VocoLocoError as error:
                log.warning("%s Starting without it.", error)
        if api:
            asyncio.run(api.start())

        # Checking the Host header keeps other sites from reaching a loopback server through their own DNS.
        app = create_app(models_dir, _LOOPBACK if host in _LOOPBACK else ["*"], api)
        for listener in listeners:
            listener.listen()
        name = "localhost" if host in (*_LOOPBACK, *_EVERY_ADDRESS) else f"[{host}]" if ":" in host else host
        url = f"{'https' if certificate else 'http'}://{name}:{listeners[0].getsockname()[1]}/"
        print(f"VocoLoco is at {url} (Ctrl-C stops it)", flush=True)
        if api:
            print(f"Its OpenAI-compatible API is at {url}v1", flush=True)
        if certificate and host in _EVERY_ADDRESS:
            log.info("On another device, replace localhost with a name or an address that the certificate lists.")
        if open_page:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        chain, key = (certificate.chain, certificate.key) if certificate else (None, None)
        config = uvicorn.Config(
            app,
            log_level="warning",
            timeout_graceful_shutdown=2,
            # Longer than clients keep an idle connection, or a request could be sent just as we close it.
            timeout_keep_alive=75,
            ws_max_size=100_000,
            ssl_certfile=chain,
            ssl_keyfile=key,
        )
        uvicorn.Server(config).run(listeners)


@contextmanager
def _listeners(host: str, port: int) -> Iterator[list[socket.socket]]:
    """Never falls back to a free port: the browser keeps models per port, and would find none there."""
    with ExitStack() as stack:
        try:
            listeners = [_bound(host, port, stack)]
            # Windows tries localhost on IPv6 first (RFC 6724), and takes seconds to give up there.
            if host in (*_LOOPBACK, "0.0.0.0") and _has_ipv6():
                listeners.append(_bound("::1", listeners[0].getsockname()[1], stack))
        except OSError as error:
            remedy = "Stop what is using it, or give another --port."
            raise InputError(f"Cannot listen on {host} port {port} ({error.strerror}). {remedy}") from error
        yield listeners


def _has_ipv6() -> bool:
    with ExitStack() as stack, suppress(OSError):
        return bool(_bound("::1", 0, stack))
    return False


def _bound(host: str, port: int, stack: ExitStack) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = stack.enter_context(socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP))
    if os.name == "posix":  # on Windows, this would let two servers share the port
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.bind((host, port))
    return listener
