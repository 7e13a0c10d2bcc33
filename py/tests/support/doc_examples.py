"""Finds the code blocks of the README and the docs. Each is an example to run, unless something says why not."""

import re
import shlex
from dataclasses import dataclass

from markdown_it import MarkdownIt

from .data import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
LANGUAGES = {"sh": "sh", "bash": "sh", "shell": "sh", "python": "python", "js": "js", "ts": "ts"}
# A block without a language is a diagram, a synopsis or the contents of a file.
NOT_CODE = ("", "text", "json", "srt", "vtt")
# The paragraph before any other block that cannot be run.
MARK = re.compile(r"<!-- not run: .+ -->")
# Commands that are left out of their blocks, and why.
NOT_RUN = {
    r"python3 scripts/(start|test)\.py|pipx? install ": "it installs; e2e/test_installed.py does that",
    r"python3 scripts/peers\.py": "it installs the peers",
}


@dataclass(frozen=True)
class Example:
    language: str
    code: str
    place: str


def examples(page):
    """In order. Each command of a shell block is an example by itself."""
    tokens, found = MarkdownIt().parse(page.read_text(encoding="utf-8")), []
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type != "fence" or (before and MARK.fullmatch(before.content.strip())):
            continue
        place, language = f"{page.parent.name}/{page.name}:{token.map[0] + 1}", token.info.strip()
        if language in NOT_CODE:
            is_command = re.match(r"(vocoloco|curl|import) ", token.content) and not re.search(r"\[-", token.content)
            assert not is_command, f"{place} looks like an example, so name its language"
        elif LANGUAGES[language] == "sh":
            runnable = [line for line in commands(token.content) if not any(re.match(rule, line) for rule in NOT_RUN)]
            found += [Example("sh", line, place) for line in runnable]
        else:
            found.append(Example(LANGUAGES[language], token.content, place))
    return found


def commands(block):
    """A command goes on past a backslash, or until its quotes are closed."""
    pending = ""
    for line in block.replace("\\\n", "").splitlines(keepends=True):
        pending += line
        try:
            words = shlex.split(pending, comments=True)
        except ValueError:
            continue
        if words:
            yield pending.strip()
        pending = ""
    assert not pending, f"a quote is not closed in: {pending}"
