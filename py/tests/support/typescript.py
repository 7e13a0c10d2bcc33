"""Checks a file as a strict TypeScript project of somebody else's would."""

import subprocess

from .data import ROOT


def check_types(file, *options):
    compiler = ROOT / "node_modules/typescript/bin/tsc"
    settings = ["--ignoreConfig", "--noEmit", "--strict", "--target", "es2022", "--module", "preserve", *options]
    result = subprocess.run(["node", compiler, *settings, file], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
