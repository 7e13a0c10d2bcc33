"""Runs whole jobs with this checkout and with an earlier commit, one after the other, and prints what each cost."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import jiwer
import numpy as np
import transformers

from support.data import DATA
from support.long_recordings import ENGLISH, assemble
from vocoloco import Audio

from . import faster_whisper_peer, start_up

Costs = dict[str, float]

_WORKLOADS = ("transcribe", "check", "speak", "scaling", "start")
_CLIPS_SECONDS = 49


@dataclass(frozen=True)
class Version:
    name: str
    python: str
    scratch: Path

    def run(self, *arguments: object) -> Costs:
        """In a cache of its own, and where the checkout's package cannot be taken for its own."""
        figures, cache = self.scratch / "costs.json", {"VOCOLOCO_CACHE": str(self.scratch / self.name)}
        command = [self.python, *map(str, (Path(__file__).with_name("counted.py").resolve(), figures, *arguments))]
        subprocess.run(command, cwd=self.scratch, env=os.environ | cache, stdout=sys.stderr, check=True)
        return dict(json.loads(figures.read_text()))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/throughput.py", description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help=f"any of {', '.join(_WORKLOADS)} (default: all)")
    add("--baseline", default="69b5324", help="the earlier commit, or none (default: %(default)s)")
    add("--baseline-python", help=argparse.SUPPRESS)
    add("--recording", type=Path, help="of English, with its words beside it in a .txt (default: the test clips)")
    add("--minutes", type=float, default=10, help="of the test clips, shuffled (default: %(default)s)")
    add("--transcriber", default="whisper-tiny", help="default: %(default)s")
    add("--voice", default="piper-ljspeech", help="a model that speaks (default: %(default)s)")
    add("--sentences", type=int, default=100, help="to speak; two fifths as many are checked (default: %(default)s)")
    given = parser.parse_intermixed_args()
    if unknown := set(given.workloads) - set(_WORKLOADS):
        parser.error(f"there is no workload {min(unknown)!r}")
    return given


def dense_speech(minutes: float, scratch: Path) -> Path:
    random, path = np.random.default_rng(0), scratch / f"{minutes:g}-minutes.wav"
    rounds = [random.permutation(ENGLISH) for _ in range(max(1, round(60 * minutes / _CLIPS_SECONDS)))]
    recording = assemble(*map(str, np.concatenate(rounds)))
    Audio(recording.samples, 16_000).save(path)
    path.with_suffix(".txt").write_text(recording.text, encoding="utf-8")
    return path


def script(count: int, scratch: Path) -> Path:
    sentences, path = (DATA / "sentences.txt").read_text(encoding="utf-8").splitlines(), scratch / f"{count}.txt"
    path.write_text("\n\n".join(islice(cycle(sentences), count)), encoding="utf-8")
    return path


def word_errors(recording: Path, heard: str) -> Costs:
    """After Whisper's own normaliser, so that "Mr." and "mister" agree."""
    normalise = transformers.AutoTokenizer.from_pretrained("openai/whisper-tiny").normalize
    said = recording.with_suffix(".txt").read_text(encoding="utf-8")
    return {"Word errors, %": 100 * jiwer.wer(normalise(said), normalise(heard))}


def show(title: str, columns: dict[str, Costs]) -> None:
    print(f"\n| {title} | {' | '.join(columns)} |\n|---|{len(columns) * '---:|'}")
    for row in dict.fromkeys(name for costs in columns.values() for name in costs):
        cells = (f"{costs[row]:,.1f}".removesuffix(".0") if row in costs else "–" for costs in columns.values())
        print(f"| {row} | {' | '.join(cells)} |", flush=True)


def measure(given: argparse.Namespace, versions: list[Version], scratch: Path) -> None:
    wanted, heard = given.workloads or _WORKLOADS, scratch / "heard.txt"
    listen = ("--model", given.transcriber, "-o", heard)
    say, check = (
        ("say", "--model", given.voice, "--seed=1", "-o", "a.wav"),
        ("--check", "--transcriber", given.transcriber),
    )
    for version in versions:  # which converts the models, tunes and fills the driver's cache
        version.run(*say, "Good morning.", *check)

    if "transcribe" in wanted:
        recording, columns = (given.recording or dense_speech(given.minutes, scratch)).resolve(), {}
        for version in versions:
            columns[version.name] = version.run("transcribe", recording, *listen)
            columns[version.name] |= word_errors(recording, heard.read_text(encoding="utf-8"))
        text, costs = faster_whisper_peer.transcribe(given.transcriber, recording, scratch)
        show(f"Transcribing {recording.name}", columns | {"faster-whisper": costs | word_errors(recording, text)})
    for workload, count, options in (("check", given.sentences * 2 // 5, check), ("speak", given.sentences, ())):
        if workload in wanted:
            costs_by_name = {one.name: one.run(*say, "-f", script(count, scratch), *options) for one in versions}
            show(f"{count} sentences: {workload}", costs_by_name)
    if "start" in wanted:
        show(
            "A return visit",
            {one.name: start_up.return_visit(one.python, scratch / f"{one.name}-profile") for one in versions},
        )
    if "scaling" in wanted:
        lengths = (given.minutes, 10 * given.minutes)
        runs: dict[str, tuple[object, ...]] = {
            f"{length:g} minutes": ("transcribe", dense_speech(length, scratch), *listen) for length in lengths
        }
        counts = (given.sentences, 10 * given.sentences)
        runs |= {f"{count} sentences": (*say, "-f", script(count, scratch)) for count in counts}
        show("Ten times the input", {name: versions[-1].run(*arguments) for name, arguments in runs.items()})


if __name__ == "__main__":
    transformers.logging.set_verbosity_error()
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as folder:
        pythons = {arguments.baseline: arguments.baseline_python, "now": sys.executable}
        measure(arguments, [Version(name, path, Path(folder)) for name, path in pythons.items() if path], Path(folder))
