"""Runs the real `vocoloco serve`."""

import re
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def serving(*arguments, program=(sys.executable, "-m", "vocoloco_server"), cwd=None):
    """Gives the address that the server prints."""
    command = [*program, "--no-open", "--port=0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=cwd) as process:
        try:
            yield re.search(r"https?://\S+/", process.stdout.readline())[0]
        finally:
            process.terminate()
