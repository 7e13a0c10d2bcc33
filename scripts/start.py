"""Sets VocoLoco up in .venv and opens it. Arguments go to the `vocoloco` command."""

import os
import signal
import subprocess
import sys

from environment import Environment

environment = Environment()
environment.install_project()
command = [environment.python, "-m", "vocoloco_server", *sys.argv[1:]]
if os.name == "posix":
    os.execv(command[0], command)
signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server to handle
sys.exit(subprocess.call(command))
