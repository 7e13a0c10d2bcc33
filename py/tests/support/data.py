"""The committed test data."""

import asyncio
import csv
from pathlib import Path

from vocoloco.hosts.native.folders import read_range
from vocoloco.types.progress import ignore
from vocoloco.weights.readers import onnx

DATA = Path(__file__).parent.parent / "data"
ROOT = DATA.parent.parent.parent
SPEECH = DATA / "speech"


def read_table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


CLIPS = {row["file"].removesuffix(".flac"): row for row in read_table(SPEECH / "clips.tsv")}


def clip_path(name):
    return SPEECH / CLIPS[name]["file"]


def onnx_header(path):
    async def read(start, stop):
        return read_range(path, start, stop, ignore)

    return asyncio.run(onnx.read_header(read, path.stat().st_size))
