"""Runs whole jobs beside an earlier commit, which gets an environment of its own. `--help` lists the options."""

import argparse
import sys

from environment import ROOT, Environment, run
from peers import set_up

if __name__ == "__main__":
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--baseline", default="69b5324")
    commit, chosen = parser.parse_known_args()[0].baseline, []
    if commit != "none":
        earlier = Environment(f".venv-{commit}")
        earlier.once("commit", [], lambda: earlier.install(f"git+{ROOT.as_uri()}@{commit}"))
        chosen = ["--baseline-python", earlier.python]
    run(set_up().python, "-m", "benchmarks.throughput", *chosen, *sys.argv[1:])
