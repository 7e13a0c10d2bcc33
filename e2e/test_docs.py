"""The examples in the README and the docs. All are parsed every day, and run with --slow."""

import ast
import re
import shlex
import subprocess
from itertools import takewhile

import click
import pytest

from support.doc_examples import PAGES, examples
from support.doc_reader import Reader
from vocoloco_server.cli import commands

WITH_EXAMPLES = [page for page in PAGES if examples(page)]


def parse_command(command, words):
    """As far as click goes before it runs anything. The files that it names need not exist yet."""
    if isinstance(command, click.Group):
        name, *rest = words if words and not words[0].startswith("-") else ["serve", *words]
        return parse_command(command.commands[name], rest)
    try:
        return command.make_context(command.name, words)
    except click.BadParameter as error:
        if "does not exist" not in error.message:
            raise
    return None


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_every_example_parses(page):
    for example in examples(page):
        print(example.place, example.code)
        if example.language == "python":
            ast.parse(example.code)
        elif example.language == "js":
            subprocess.run(["node", "--check", "--input-type=module"], input=example.code, text=True, check=True)
        elif example.code.startswith("vocoloco") and not re.search("--help|--version", example.code):
            words = shlex.split(example.code, comments=True)[1:]
            parse_command(commands, list(takewhile(lambda word: word not in ("|", ">", "<", "&&"), words)))


@pytest.mark.slow
@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_every_example_runs(page, request, random_model, tmp_path, tmp_path_factory):
    models = tmp_path_factory.mktemp("models")
    for name, shape in (("omnivoice", "small"), ("voxcpm-1.5", "voxcpm-small"), ("higgs-v3", "higgs-small")):
        (models / name).symlink_to(random_model(shape))

    def open_page():
        # A document of the server's origin, under its policy, that starts nothing by itself.
        return request.getfixturevalue("visit")(f"{request.getfixturevalue('server')}healthz", "docs")

    with Reader(tmp_path, models, open_page) as reader:
        for example in examples(page):
            reader.run(example)


def test_a_new_block_is_run_unless_it_is_marked(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "<!-- not run: it fails -->\n```sh\nfalse\n```\n\n"
        "```sh\n# Two commands\necho 'a\nb' \\\n > said\nfalse\n```\n\n"
        "- Indented:\n\n  ```python\n  open('missing')\n  ```\n"
    )
    passing, *failing = examples(page)
    assert [example.language for example in failing] == ["sh", "python"]
    with Reader(tmp_path, tmp_path, None) as reader:
        reader.run(passing)
        assert (tmp_path / "said").read_text() == "a\nb\n"
        for example in failing:
            with pytest.raises(AssertionError):
                reader.run(example)
