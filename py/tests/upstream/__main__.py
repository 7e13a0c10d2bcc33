"""Regenerates the fixtures by running the upstream implementations. See scripts/make_fixtures.py."""

import sys
import tempfile
from pathlib import Path

import torch

from . import omnivoice_fixtures, rule_fixtures, whisper_fixtures

JOBS = {
    "rules": rule_fixtures.write,
    "small": lambda scratch: omnivoice_fixtures.write("small", scratch),
    "heads128": lambda scratch: omnivoice_fixtures.write("heads128", scratch),
    "narrow": lambda scratch: whisper_fixtures.write_random("narrow", scratch),
    "official": lambda scratch: omnivoice_fixtures.write("official", scratch),
    "turbo": lambda scratch: whisper_fixtures.write_random("turbo", scratch),
    "transcripts": whisper_fixtures.write_real,
    "timed": whisper_fixtures.write_timed,
}

for job in sys.argv[1:] or JOBS:
    with tempfile.TemporaryDirectory() as folder, torch.no_grad():
        JOBS[job](Path(folder))
    print("wrote", job, flush=True)
