"""Splits the Wikipedia Homograph Data. As a command, it prints the tenth that is set aside for the tests."""

import argparse
import csv
import random
from pathlib import Path

from .examples import unmarked

SPLIT_SEED = 13
# The data set's ids that do not give their reading's part of speech.
_LABELS = {
    "affect": "verb",
    "aged": "years",
    "aged_adj": "old",
    "august": "month",
    "august_nam": "forename",
    "axes_nou": "axis",
    "axes_nou-vrb": "tool",
    "bass": "music",
    "bass_corp": "fish",
    "bologna": "sausage",
    "bologna_geo": "city",
    "bow_nou-knot": "knot",
    "bow_nou-ship": "bend",
    "celtic": "people",
    "celtic_adj-nou-sports": "team",
    "compress": "verb",
    "correlate_nou-vrb": "verb",
    "intrigue_nou-vrb": "verb",
    "isolate": "verb",
    "jesus": "bible",
    "jesus_es": "spanish",
    "job": "work",
    "job_bible": "bible",
    "lead_nou": "metal",
    "lead_nou-vrb": "guide",
    "mate": "companion",
    "mate_nou": "drink",
    "mobile": "moving",
    "mobile_geo": "city",
    "mobile_nou-art": "sculpture",
    "nestle_nam": "name",
    "polish": "shine",
    "polish_geo": "name",
    "ravel_nam": "name",
    "ravel_nou": "verb",
    "read_past": "past",
    "read_present": "verb",
    "reading_en": "book",
    "reading_geo": "town",
    "rodeo": "show",
    "rodeo_geo": "street",
    "row_1": "line",
    "row_2": "quarrel",
    "sake": "purpose",
    "sake_jp": "drink",
    "sow": "verb",
    "tear_vrb": "rip",
    "transform": "verb",
    "wound_vrb": "past",
}


def split_wikipedia(folder: Path) -> tuple[list[str], list[str], list[str]]:
    """Marked sentences: 85% for training, 5% for development and the 10% that are held out."""
    with (folder / "train.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    lines = []
    for row in rows:
        sentence, end = row["sentence"].encode(), int(row["end"])
        part = {"vrb": "verb", "adj": "adj"}.get(row["wordid"].partition("_")[2][:3], "noun")
        label = _LABELS.get(row["wordid"], part)
        lines.append(f"{sentence[:end].decode()}|{label}{sentence[end:].decode()}")
    random.Random(SPLIT_SEED).shuffle(lines)
    tenth, twentieth = len(lines) // 10, len(lines) // 20
    held_out, development, training = lines[:tenth], lines[tenth : tenth + twentieth], lines[tenth + twentieth :]
    # A sentence can be listed once for each of its words.
    unseen = {unmarked(line) for line in held_out}
    return [line for line in training if unmarked(line) not in unseen], development, held_out


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with train.tsv")
    held_out = split_wikipedia(parser.parse_args().data)[2]
    print("# A tenth of the Wikipedia Homograph Data (Apache-2.0), changed to marked sentences. For scoring only.")
    print("\n".join(held_out))


if __name__ == "__main__":
    main()
