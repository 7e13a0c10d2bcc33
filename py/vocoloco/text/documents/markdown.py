"""Reads the text of a Markdown file."""

import re
from typing import TYPE_CHECKING, Any

from vocoloco.text.documents.document import Block, Omissions, mark_scene_break
from vocoloco.text.documents.html import TAGS, read_html
from vocoloco.text.documents.reflow import gap_between, names_speaker
from vocoloco.text.languages.writing import with_plain_apostrophes
from vocoloco.text.pronunciations.overrides import replace_overrides

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_FRONT_MATTER = re.compile(
    r"\s*+(---|\+\+\+) *\n((?:#.*\n)*+[\w-]++ *[:=].*\n(?:.*\n){0,200}?)(?:\1|\.\.\.) *(?:\n|\Z)"
)
_FIELD = re.compile(r"^(title|author|lang|language) *[:=](.*)", re.MULTILINE)
_DEFINITION = re.compile(r"^( {0,3})(?=\[([^\]\n]{1,100})\]:(?!\s*<?(?:\w+://|www\.|mailto:|[./#]+\w)))", re.MULTILINE)
_REFERENCE = re.compile(r"\[([^\[\]\n]{1,100})\](?![:(])")
_TILDES = re.compile(r"(?<=\n\n) {0,3}~{3,} *(?=\n *\n)")
# markdown-it drops whatever follows a list or a quotation that is nested too deeply for it.
_DEEP_INDENT = re.compile(r"^([ \t]{24})[ \t]++", re.MULTILINE)
_DEEP_MARKERS = re.compile(
    r"^([ \t]*+(?:(?:>|[-*+] |\d{1,9}[.)] ) *+){6})(?:(?:>|[-*+] |\d{1,9}[.)] ) *+)++", re.MULTILINE
)
_CODE = re.compile(r"[{}=<>\\|$#]|\w[(_.]\w{2}|\(\)| --?\w")
_FOOTNOTE_MARK = re.compile(r"\[\^[\w-]{1,40}\](?:: )?")
_TAG_NAME = re.compile(r"</?(\w*)")
_SYNTAX = re.compile(r"[*_`\[<&\\~]| {2}\n")
# markdown-it takes quadratic time on some long paragraphs, so it gets them in pieces.
_PIECE = re.compile(r".{1,2000}(?:\s|\Z)|.{2000}", re.DOTALL)
# Without these, nothing in a text can be code.
_NOT_PROSE = re.compile(r"^(?:[ \t>]|[-*+] |\d{1,9}[.)] |`{3}|~{3})++", re.MULTILINE)
_HARD_BREAK = "\u2028"


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """The title, author and language that the front matter gives, and the text after it."""
    found = _FRONT_MATTER.match(text)
    if not found:
        return {}, text
    return {key: value.strip().strip("\"'") for key, value in _FIELD.findall(found[2])}, text[found.end() :]


def markdown_blocks(text: str, left_out: Omissions) -> list[Block]:
    from markdown_it import MarkdownIt  # noqa: PLC0415 (the page installs it on first use)

    outline = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").disable("inline")
    inline = MarkdownIt("commonmark").enable("strikethrough")
    inline.validateLink = lambda url: True  # type: ignore[method-assign]
    links: dict[str, Any] = {}
    blocks: list[Block] = []
    level, number, follows_rule = 0, "", False
    cells: list[str] = []
    for token in outline.parse(_prepared(text, left_out), links):
        if token.type == "inline":
            cells.append(_joined(_inline_text(inline, token.content, links, left_out)))
        elif token.type == "html_block":
            blocks += _html_blocks(token.content, left_out)
        elif token.type in ("code_block", "fence") and not _is_prose(token):
            left_out.add("code block", token.content)
        elif token.type in ("code_block", "fence"):
            blocks += markdown_blocks(_NOT_PROSE.sub("", token.content), left_out)
        elif token.type == "hr":
            follows_rule = True
        elif token.type == "heading_open":
            level = int(token.tag[1])
        elif token.type == "list_item_open":
            number = f"{token.info}{token.markup} " if token.info else ""
        elif token.type in ("paragraph_close", "heading_close", "tr_close"):
            if follows_rule and not level:
                mark_scene_break(blocks)
            if any(cells):
                blocks.append(Block(number + ", ".join(filter(None, cells)), level))
            level, number, follows_rule, cells = 0, "", False, []
    return blocks


def _prepared(text: str, left_out: Omissions) -> str:
    """Without what a writer means one way, and Markdown would take in another."""
    for mark in _FOOTNOTE_MARK.findall(text):
        left_out.add("note mark", mark)
    text = _TILDES.sub("***", _FOOTNOTE_MARK.sub("", text))
    text = _DEEP_MARKERS.sub(r"\1", _DEEP_INDENT.sub(r"\1", text))
    # `[Ben]: Yes/no` defines a link only if one is used.
    used = {label.lower() for label in _REFERENCE.findall(text)}
    return _DEFINITION.sub(lambda line: line[1] if line[2].lower() in used else f"{line[1]}\\", text)


def _is_prose(token: "Token") -> bool:
    """An indented paragraph, or all that follows a fence which is never closed."""
    if token.type == "code_block":
        return not _CODE.search(token.content)
    first, stop = token.map or (0, 0)
    return stop - first - 1 == len(token.content.splitlines())


def _html_blocks(source: str, left_out: Omissions) -> list[Block]:
    if source.lstrip().startswith("<!--") and "-->" not in source:  # which would hide the rest of the book
        return markdown_blocks(source.replace("<!--", ""), left_out)
    return read_html(source, left_out).blocks


def _escaped(override: re.Match[str]) -> str:
    """Or Markdown would take it for a link."""
    return override[0] if override.string.endswith("\\", 0, override.start()) else "\\" + override[0]


def _inline_text(parser: "MarkdownIt", source: str, links: dict[str, Any], left_out: Omissions) -> str:
    if not _SYNTAX.search(source):
        return source
    if "`" in source:
        # Two of them in "she`ll" and "we`re" open no code.
        source = with_plain_apostrophes(source)
    pieces = []
    for piece in _PIECE.findall(replace_overrides(source, _escaped)):
        for token in parser.parseInline(piece, links)[0].children or ():
            if token.type in ("text", "code_inline"):
                pieces.append(token.content)
            elif token.type == "image":
                left_out.add("picture")
            elif token.type in ("softbreak", "hardbreak"):
                pieces.append("\n" if token.type == "softbreak" else _HARD_BREAK + "\n")
            elif token.type == "html_inline" and (tag := _TAG_NAME.match(token.content)):
                # "<Enter>" is the writer's own word.
                is_text = tag[1] and tag[1].lower() not in TAGS
                pieces.append(_HARD_BREAK + "\n" if tag[1].lower() == "br" else token.content if is_text else "")
    return "".join(pieces)


def _joined(text: str) -> str:
    pieces: list[str] = []
    is_hard = False
    for line in text.split("\n"):
        words = " ".join(line.split())
        if words and pieces:
            # Editors leave spaces at the end of wrapped lines, which Markdown takes for a hard break.
            is_wrapped = len(pieces[-1]) >= 60 and not names_speaker(words)
            is_kept = (is_hard and not is_wrapped) or names_speaker(words)
            pieces.append("\n" if is_kept else gap_between(pieces[-1], words))
        if words:
            pieces.append(words)
            is_hard = line.endswith(_HARD_BREAK)
    return "".join(pieces)
