"""Cuts the novels of novels.txt into passages."""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from vocoloco.text.normalise.spelling import raw_spoken
from vocoloco.text.phonemes.homographs.readings import load_readings
from vocoloco.text.phonemes.homographs.tokens import tokenize

NOVELS = Path(__file__).with_name("novels.txt")
NOT_THE_STORY = ("colophon", "endnotes", "imprint", "loi", "titlepage", "uncopyright")
SENTENCE_BREAK = re.compile(r"(?<=[.!?”])(?<!Mr\.)(?<!Mrs\.)(?<!Dr\.)(?<!St\.) (?=“?[A-Z])")
LONGEST_PASSAGE_TOKENS = 70
# Of the passages without a two-way word. Speech and commands are short, so short ones are favoured.
SHORT_PASSAGE_TOKENS, SHORT_SHARE, LONG_SHARE = 20, 0.5, 0.15


def passages(novel: Path) -> Iterator[str]:
    """One or two sentences at a time, from a Standard Ebooks source folder."""
    chance = random.Random(novel.name)
    for chapter in sorted((novel / "src/epub/text").glob("*.xhtml")):
        if chapter.stem in NOT_THE_STORY:
            continue
        for paragraph in ElementTree.parse(chapter).iterfind(".//{*}p"):
            text = " ".join("".join(paragraph.itertext()).replace("\N{WORD JOINER}", "").split())
            sentences = SENTENCE_BREAK.split(text)
            while sentences:
                count = chance.choice((1, 1, 2))
                yield raw_spoken(" ".join(sentences[:count]), "en")
                del sentences[:count]


def chosen_passages(folder: Path) -> Iterator[str]:
    two_way = {word for word, readings in load_readings().items() if len(readings) > 1}
    chance = random.Random(0)
    for name in NOVELS.read_text(encoding="utf-8").split():
        for passage in passages(folder / name):
            words = tokenize(passage.lower())
            share = SHORT_SHARE if len(words) <= SHORT_PASSAGE_TOKENS else LONG_SHARE
            if 2 < len(words) <= LONGEST_PASSAGE_TOKENS and (not two_way.isdisjoint(words) or chance.random() < share):
                yield passage
