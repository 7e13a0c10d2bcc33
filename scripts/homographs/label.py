"""Has spaCy tag passages of novels, and the training sentences, for the small tagger to learn from."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

import spacy

from vocoloco.text.normalise.spelling import raw_spoken
from vocoloco.text.phonemes.homographs.tokens import token_spans, tokenize

from .examples import WRITTEN, marked_lines, unmarked
from .novels import chosen_passages
from .wikipedia import split_wikipedia

# The quick teacher often mistakes these. The other is sixty times slower, so it gets only their passages.
HARD_WORDS = frozenset(("read", "wound", "tear", "content"))
LONGEST_HARD_TOKENS = 50


def tagged(texts: list[str], teacher: str) -> Iterator[dict[str, list[str]]]:
    """A contraction takes the tag of its first piece."""
    pipeline = spacy.load(teacher, exclude=["parser", "senter", "ner", "lemmatizer", "attribute_ruler"])
    for text, document in zip(texts, pipeline.pipe(texts, batch_size=32), strict=True):
        tags = [document.char_span(*span, alignment_mode="expand")[0].tag_ for span in token_spans(text)]
        yield {"tokens": tokenize(text), "tags": tags}


def is_hard(passage: str) -> bool:
    words = tokenize(passage.lower())
    return len(words) <= LONGEST_HARD_TOKENS and not HARD_WORDS.isdisjoint(words)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", choices=("novels", "hard", "marked"))
    parser.add_argument("folder", type=Path, help="the novels' folder, or for `marked` the data set's")
    parser.add_argument("work", type=Path, help="the folder to write to")
    arguments = parser.parse_args()
    if arguments.source == "marked":
        lines = split_wikipedia(arguments.folder)[0] + marked_lines(WRITTEN)
        texts = [raw_spoken(unmarked(line), "en") for line in lines]
    elif arguments.source == "hard":
        texts = sorted(filter(is_hard, chosen_passages(arguments.folder)), key=len)
    else:
        texts = list(chosen_passages(arguments.folder))
    teacher = "en_core_web_trf" if arguments.source == "hard" else "en_core_web_lg"
    with (arguments.work / f"{arguments.source}.jsonl").open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(passage) + "\n" for passage in tagged(texts, teacher))


if __name__ == "__main__":
    main()
