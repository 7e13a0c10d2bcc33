"""Regenerates the fixtures by running the upstream implementations. See scripts/make_fixtures.py."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import torch

from support import random_higgs, random_voxcpm

from . import higgs_fixtures, omnivoice_fixtures, pth_fixtures, rule_fixtures, voxcpm_fixtures, whisper_fixtures

JOBS = {
    "rules": rule_fixtures.write,
    "small": lambda scratch: omnivoice_fixtures.write("small", scratch),
    "heads128": lambda scratch: omnivoice_fixtures.write("heads128", scratch),
    "narrow": lambda scratch: whisper_fixtures.write_random("narrow", scratch),
    "official": lambda scratch: omnivoice_fixtures.write("official", scratch),
    "turbo": lambda scratch: whisper_fixtures.write_random("turbo", scratch),
    "transcripts": whisper_fixtures.write_real,
    "timed": whisper_fixtures.write_timed,
    "pth": pth_fixtures.write,
    "voxcpm-tokens": voxcpm_fixtures.write_tokens,
    **{shape: partial(voxcpm_fixtures.write, shape) for shape in random_voxcpm.SHAPES},
    **{shape: partial(higgs_fixtures.write, shape) for shape in random_higgs.SHAPES},
}

for job in sys.argv[1:] or JOBS:
    with tempfile.TemporaryDirectory() as folder, torch.no_grad():
        JOBS[job](Path(folder))
    print("wrote", job, flush=True)
