"""Scores the whole English front end on a file of marked sentences."""

import argparse
import asyncio
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from vocoloco.storage.assets import WEB
from vocoloco.text.phonemes import load_phonemizer
from vocoloco.text.phonemes.homographs.readings import EnglishAccent, load_readings, with_s
from vocoloco.text.phonemes.homographs.tokens import token_spans
from vocoloco.text.phonemes.pronunciation import Pronunciation

from .examples import Example, labelled, marked_lines, parse_marked

TABLE = load_readings()
# The front end writes these two as Kokoro does.
_AS_KOKORO = str.maketrans("ɾʔ", "Tt")


def front_end(accent: EnglishAccent) -> Callable[[str], Pronunciation]:
    async def read_asset(path: str) -> bytes:
        return (WEB / path).read_bytes()

    return asyncio.run(load_phonemizer(accent, read_asset))


def read_examples(path: Path) -> list[Example]:
    """A word with one reading cannot be missed, so it earns nothing."""
    return [example for example in parse_marked(marked_lines(path)) if len(TABLE[example.word]) > 1]


def mistakes(examples: list[Example], accent: EnglishAccent) -> list[Example]:
    pronounce = front_end(accent)

    def is_right(example: Example) -> bool:
        start, stop = token_spans(example.spoken)[example.index]
        said = next((token for token in pronounce(example.spoken).tokens if token.start <= start < token.stop), None)
        if said is None:
            return False
        expected = labelled(TABLE[example.word], example.label).phonemes(accent)
        if example.tokens[example.index].endswith("'s"):
            expected = with_s(expected, accent)
        expected = expected.translate(_AS_KOKORO)
        is_in_compound = (said.start, said.stop) != (start, stop)
        return expected in said.phonemes if is_in_compound else expected == said.phonemes

    return [example for example in examples if not is_right(example)]


def commonest_share(examples: list[Example]) -> float:
    """The score of always giving each word the reading that it has most often in these very examples."""
    counts = Counter((example.word, labelled(TABLE[example.word], example.label).name) for example in examples)
    most: Counter[str] = Counter()
    for (word, _), count in counts.items():
        most[word] = max(most[word], count)
    return most.total() / len(examples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--accent", choices=("en-us", "en-gb"), default="en-us")
    parser.add_argument(
        "--mistakes", action="store_true", help="list them; a test set is spent once they guide a change"
    )
    arguments = parser.parse_args()
    examples = read_examples(arguments.sentences)
    wrong = mistakes(examples, arguments.accent)
    right = len(examples) - len(wrong)
    print(
        f"{right} of {len(examples)}: {right / len(examples):.1%}. Commonest reading: {commonest_share(examples):.1%}."
    )
    for example in wrong if arguments.mistakes else ():
        print(f"{example.word}|{example.label}: {example.spoken}")


if __name__ == "__main__":
    main()
