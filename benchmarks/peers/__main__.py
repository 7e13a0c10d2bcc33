"""Times VocoLoco beside its peers, on one adapter and in one run. A ratio above 1 means that VocoLoco is faster."""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from vocoloco.types.errors import VocoLocoError

from . import browser, native, ours, report, voices, workloads
from .contest import ContestError

IN_BROWSER = {"starter-voice": voices.starter, "kokoro": voices.kokoro}
NATIVE: dict[str, Callable[[argparse.Namespace], workloads.Workload]] = {
    "omnivoice": lambda given: workloads.OmniVoiceStep(given.rows, given.frames, given.layers),
    "whisper-encoder": lambda given: workloads.WhisperEncoder(given.window_seconds, given.layers),
    "whisper-token": lambda given: workloads.WhisperToken(given.tokens, ours.TOKENS_PER_READBACK),
    "codec": lambda given: workloads.CodecDecoder(given.codec_frames),
}
_MOST_TOKENS = 400


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    everything, window = [*NATIVE, *IN_BROWSER], workloads.WHISPER_WINDOW_SECONDS
    parser = argparse.ArgumentParser("scripts/peers.py", description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help=f"any of {', '.join(everything)} (default: all)")
    add("--runs", type=count, default=7, help="timed runs of each contender (default: %(default)s)")
    add("--json", action="store_true", help="print JSON in place of tables")
    add("--gpu", action="store_true", help="require a hardware GPU; without this, Chromium uses SwiftShader")
    add("--runtime", choices=("wgpu", "dawn"), default="wgpu", help="what runs our engine outside the browser")
    add("--torch-on-cpu", action="store_true", help="run PyTorch on the CPU, to test this script without CUDA")
    add = parser.add_argument_group("sizes, to be cut on a software adapter").add_argument
    add("--layers", type=count, help="only this many layers of OmniVoice and of Whisper's encoder")
    add("--rows", type=count, default=390, help="OmniVoice's L: prompt and target (default: %(default)s)")
    add("--frames", type=count, default=250, help="OmniVoice's T: the target (default: %(default)s)")
    add("--window-seconds", type=count, default=window, help="of Whisper's encoder (default: %(default)s)")
    add("--tokens", type=count, default=32, help="that Whisper decodes in one run (default: %(default)s)")
    add("--codec-frames", type=count, default=168, help="that the codec decodes (default: %(default)s)")
    add("--sentence", default="The harbour lights came on just before the storm arrived.", help="for the real voices")
    given = parser.parse_intermixed_args()
    if unknown := set(given.workloads) - set(everything):
        parser.error(f"there is no workload {min(unknown)!r}: choose among {', '.join(everything)}")
    if given.rows <= given.frames:
        parser.error("--rows counts the prompt too, so it must exceed --frames")
    if given.window_seconds > window or given.tokens > _MOST_TOKENS:
        parser.error(f"Whisper takes up to {window} s, and {_MOST_TOKENS} tokens")
    given.workloads = given.workloads or everything
    return given


def results(given: argparse.Namespace, scratch: Path) -> Iterator[report.Result]:
    if chosen := [make for name, make in NATIVE.items() if name in given.workloads]:
        yield from native.contests(
            (make(given) for make in chosen),
            runtime=given.runtime,
            runs=given.runs,
            needs_hardware=given.gpu,
            torch_on_cpu=given.torch_on_cpu,
        )
    for name, prepare in IN_BROWSER.items():
        if name in given.workloads:
            voice = prepare(given.sentence, scratch / name / "served")
            yield browser.contest(voice, scratch / name, runs=given.runs, needs_hardware=given.gpu)


def main() -> None:
    given = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["VOCOLOCO_CACHE"] = scratch  # which keeps random weights out of the user's own store
        try:
            if given.json:
                print(report.as_json(list(results(given, Path(scratch)))))
            else:
                for result in results(given, Path(scratch)):
                    print(report.as_table(result), flush=True)
        except (ContestError, VocoLocoError) as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
