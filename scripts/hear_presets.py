"""Checks that an independent Whisper understands the preset voices, in the environment of the peers."""

import sys

from environment import run
from peers import set_up

if __name__ == "__main__":
    run(set_up().python, "benchmarks/hear_presets.py", *sys.argv[1:])
