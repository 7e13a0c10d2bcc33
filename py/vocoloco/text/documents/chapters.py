"""Groups a document's paragraphs into chapters, and sets its front and back matter apart."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from vocoloco.text.documents.document import Block, Chapter, Omissions
from vocoloco.text.documents.headings import SENTENCE_END, find_headings
from vocoloco.text.languages.headings import division_of

CONTENTS, COPYRIGHT, INDEX, COLOPHON = "Contents", "Copyright", "Index", "Colophon"
_TITLED = {
    CONTENTS: r"(table of )?contents|(list of )?illustrations|inhalt(sverzeichnis)?|table des matières|sommaire|índice"
    r"|indice|inhoud|содержание|оглавление|目次|目录",
    COPYRIGHT: r"(un)?copyright( page| notice)?|imprint|impressum",
    INDEX: r"(general |alphabetical )?index",
    COLOPHON: r"colophon|kolophon|colofón",
}
_GUTENBERG_START = re.compile(r"\*{3} ?START OF TH(E|IS) PROJECT GUTENBERG|\*END\*? ?THE SMALL PRINT", re.IGNORECASE)
_GUTENBERG_END = re.compile(r"\W*END OF (TH(E|IS) )?PROJECT GUTENBERG", re.IGNORECASE)
_RIGHTS = re.compile(
    r"©|(?i:copyright,? (\(c\) |by )?\d{4}|all rights reserved|no part of this (book|publication))|ISBN"
)
_ILLUSTRATION = re.compile(r"\[Illustration(?:[.:][^\[\]]{0,2000})?\]")
# In characters: the most that a copyright page has, that lies before it, and that an entry in a list of contents has.
_PAGE, _FRONT, _ENTRY = 2500, 8000, 150


def top_headings(levels: Mapping[int, int]) -> list[int]:
    """Where chapters begin, given each heading's place and level. One heading above all others is the book's title."""
    ranked = sorted(levels.values())
    has_title = len(ranked) > 2 and ranked[0] < ranked[1] and next(iter(levels.values())) == ranked[0]
    return [place for place, level in levels.items() if level <= ranked[1 if has_title else 0]]


def heading_titles(blocks: Sequence[Block]) -> dict[int, str]:
    """Matter does not count, since the headings of a licence say nothing of the book's own."""
    body = range(*_gutenberg_body(blocks))
    levels = {index: blocks[index].level for index in body if blocks[index].level and not blocks[index].matter}
    return {index: " ".join(blocks[index].text.split()) for index in top_headings(levels)}


def with_found_headings(blocks: list[Block]) -> list[Block]:
    """For a manuscript whose writer typed "Chapter 1", and used no style."""
    if sum(bool(block.level) for block in blocks) > 1:
        return blocks
    found = find_headings([line for block in blocks for line in ("" if block.matter else block.text, "")])
    return [replace(block, level=2) if 2 * index in found else block for index, block in enumerate(blocks)]


def chapters_of(blocks: Sequence[Block], titles: Mapping[int, str], left_out: Omissions) -> list[Chapter]:
    """`titles` has the first block of each chapter. What comes before them all is a chapter without a title."""
    matter = _matter(blocks, titles)
    edges = {index for index in range(1, len(blocks)) if matter[index] != matter[index - 1]}
    starts = {index for index in titles if index < len(blocks) and not matter[index]}
    chapters = []
    for start, stop in pairwise(sorted({0, *starts, *edges, len(blocks)})):
        texts = [_without_illustrations(block.text, left_out) for block in blocks[start:stop]]
        headings = frozenset(" ".join(block.text.split()) for block in blocks[start:stop] if block.level)
        title = titles.get(start, "")
        if text := "\n\n".join(filter(None, texts)):
            chapters.append(
                Chapter(title if _kind_titled(title) else matter[start] or title, text, bool(matter[start]), headings)
            )
    return chapters


def _without_illustrations(text: str, left_out: Omissions) -> str:
    for mark in _ILLUSTRATION.findall(text):
        left_out.add("picture", mark)
    return _ILLUSTRATION.sub("", text).strip()


def _matter(blocks: Sequence[Block], titles: Mapping[int, str]) -> list[str]:
    """For each block, the name of the matter that it is part of, or ""."""
    matter, (first, last) = [block.matter for block in blocks], _gutenberg_body(blocks)
    starts = sorted({first, last, *(index for index in titles if first < index < last)})
    before = 0
    for start, stop in pairwise(starts):
        size = sum(len(block.text) for block in blocks[start:stop])
        kind = _kind_titled(titles.get(start, ""))
        if kind and kind != CONTENTS:
            matter[start:stop] = [kind] * (stop - start)
        elif before < _FRONT and len(starts) > 2 and not division_of(titles.get(start, "")):
            rights = [index for index in range(start, stop) if _RIGHTS.search(blocks[index].text)]
            if rights and sum(len(block.text) for block in blocks[rights[0] : rights[-1] + 1]) < _PAGE:
                is_own_page = start > first and size < _PAGE and rights[0] < start + 3
                low, high = (start, stop) if is_own_page else (rights[0], rights[-1] + 1)
                matter[low:high] = [COPYRIGHT] * (high - low)
        before += size
    last_heading = {_letters(block.text): index for index, block in enumerate(blocks) if block.level}
    is_listing = False
    for index, block in enumerate(blocks):
        # An entry may be set as a heading, which then comes again. A chapter of its own ends the list.
        is_entry = (
            index < last_heading[_letters(block.text)] if block.level else index not in titles and _is_entry(block)
        )
        opens = CONTENTS in (_kind_titled(block.text.partition("\n")[0]), _kind_titled(titles.get(index, "")))
        is_listing = opens or (is_listing and is_entry and not matter[index])
        matter[index] = CONTENTS if is_listing else matter[index]
    matter[:first] = ["Project Gutenberg's header"] * first
    matter[last:] = ["Project Gutenberg's licence"] * (len(blocks) - last)
    return matter


def _kind_titled(title: str) -> str:
    plain = title[:40].strip(" .:").lower()
    return next((kind for kind, pattern in _TITLED.items() if re.fullmatch(pattern, plain)), "")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text[:200])).lower()


def _is_entry(block: Block) -> bool:
    lines = block.text.split("\n")
    return all(len(line) < _ENTRY or not SENTENCE_END.search(line[-4:]) for line in lines)


def _gutenberg_body(blocks: Sequence[Block]) -> tuple[int, int]:
    first = next((index + 1 for index, block in enumerate(blocks[:300]) if _GUTENBERG_START.search(block.text)), 0)
    ends = (index for index in range(first, len(blocks)) if _GUTENBERG_END.match(blocks[index].text[:100]))
    return first, next(ends, len(blocks))
