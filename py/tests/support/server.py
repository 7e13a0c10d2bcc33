"""Runs the real `vocoloco serve`."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

PROGRAM = (sys.executable, "-m", "vocoloco_server")


@contextmanager
def serving(*arguments, **options):
    """Gives the address that the server prints."""
    with server_process(*arguments, **options) as (url, _):
        yield url


@contextmanager
def server_process(*arguments, program=PROGRAM, cwd=None, environment=None, stderr=None):
    command = [*program, "--no-open", "--port=0", *map(str, arguments)]
    variables = os.environ | (environment or {})
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr, text=True, cwd=cwd, env=variables) as process:
        try:
            yield re.search(r"https?://\S+/", process.stdout.readline())[0], process
        finally:
            process.terminate()
