"""Trains the tagger or the senses of `vocoloco.text.phonemes.homographs`, and overwrites the package's file.

It needs this project, torch, spaCy 3.8 with srsly 2.5.1, and spaCy's en_core_web_lg and en_core_web_trf 3.8.0.
DATA is a folder with the Wikipedia Homograph Data's training files joined as train.tsv. NOVELS holds a clone of
github.com/standardebooks/NAME for each name in novels.txt. From scripts/:

    python -m homographs.make_readings MISAKI/data
    python -m homographs.label novels NOVELS WORK
    python -m homographs.label hard NOVELS WORK
    python -m homographs.label marked DATA WORK
    python -m homographs.train tagger DATA WORK
    python -m homographs.train senses DATA NOVELS
    python -m homographs.score homographs/development.txt

The senses are fitted on top of the tagger, so a new tagger needs new senses.
"""

import argparse
import json
import random
from pathlib import Path

import torch

from vocoloco.text.phonemes.homographs.readings import Reading, depends_on_sense, load_readings
from vocoloco.text.phonemes.homographs.senses import SENSES_FILE
from vocoloco.text.phonemes.homographs.tagger import TAGGER_FILE, Tagger

from . import train_senses, train_tagger
from .examples import WRITTEN, Example, marked_lines, parse_marked
from .novels import chosen_passages
from .vectors import word_vectors
from .wikipedia import split_wikipedia

WRITTEN_SENSES = Path(__file__).with_name("senses.txt")
# The weights of an example of a sense. The novels' are many, and their labels are the least sure.
NOVEL_WEIGHT, WIKIPEDIA_WEIGHT, WRITTEN_WEIGHT = 0.5, 1.0, 2.0
# The commonest words say nothing of a sentence's topic.
FUNCTION_WORDS = 120

Tags = dict[tuple[str, ...], list[str]]
Table = dict[str, list[Reading]]


def read_tags(path: Path) -> Tags:
    passages = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return {tuple(passage["tokens"]): passage["tags"] for passage in passages}


def known_passages(examples: list[Example], tags: Tags, table: Table) -> list[train_tagger.Passage]:
    passages: dict[tuple[str, ...], train_tagger.Passage] = {}
    for example in examples:
        key = tuple(example.tokens)
        if key not in passages:
            passages[key] = train_tagger.taught(example.tokens, tags[key], set())
        train_tagger.corrected(passages[key], example, table[example.word])
    return list(passages.values())


def make_tagger(table: Table, wikipedia: list[Example], written: list[Example], work: Path) -> None:
    two_way = set(table)
    novels = read_tags(work / "novels.jsonl") | read_tags(work / "hard.jsonl")
    marked = read_tags(work / "marked.jsonl")
    passages = [train_tagger.taught(list(tokens), tags, two_way) for tokens, tags in novels.items()]
    passages += known_passages(wikipedia, marked, table)
    passages += known_passages(written, marked, table) * train_tagger.WRITTEN_REPEATS
    words, suffixes = train_tagger.vocabulary(passages, two_way)
    nouns_and_verbs = [
        word
        for word, readings in table.items()
        if [reading.name for reading in readings] == ["verb", "noun"] and not depends_on_sense(readings)
    ]
    network = train_tagger.fit(passages, words, suffixes, 4 * word_vectors(words), nouns_and_verbs)
    train_tagger.save(network, words, suffixes, TAGGER_FILE)


def make_senses(table: Table, wikipedia: list[Example], written: list[Example], novels: Path) -> None:
    tagger = Tagger()
    senses = {word: readings for word, readings in table.items() if depends_on_sense(readings)}
    weighted = [(one, WIKIPEDIA_WEIGHT) for one in wikipedia]
    weighted += [(one, WRITTEN_WEIGHT) for one in written + parse_marked(marked_lines(WRITTEN_SENSES))]
    weighted += [(one, NOVEL_WEIGHT) for one in train_senses.novel_examples(chosen_passages(novels), senses, tagger)]
    # The tagger lists the two-way words, and then the others from the commonest down.
    words = json.loads(TAGGER_FILE.read_bytes())["words"].split(" ")
    function_words = words[len(table) :][:FUNCTION_WORDS]
    topics = {
        word: vector
        for word, vector in zip(words, word_vectors(words), strict=True)
        if word.isalpha() and word not in function_words
    }
    cue_weights = {}
    for word, readings in senses.items():
        cases = [train_senses.case(one, weight, readings, tagger) for one, weight in weighted if one.word == word]
        cue_weights[word] = train_senses.fit_word(cases, topics)
    SENSES_FILE.write_text(json.dumps(cue_weights, ensure_ascii=False, separators=(",", ":")) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=("tagger", "senses"))
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path, help="WORK for the tagger, and NOVELS for the senses")
    arguments = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    table = {word: readings for word, readings in load_readings().items() if len(readings) > 1}
    wikipedia, written = (
        [example for example in parse_marked(lines) if example.word in table]
        for lines in (split_wikipedia(arguments.data)[0], marked_lines(WRITTEN))
    )
    make = make_tagger if arguments.part == "tagger" else make_senses
    make(table, wikipedia, written, arguments.folder)


if __name__ == "__main__":
    main()
