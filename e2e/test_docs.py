"""The README and the docs: their links and paths resolve, and their examples parse. With --slow, those are run."""

import ast
import re
import shlex
import subprocess
from functools import cache
from itertools import pairwise, takewhile

import click
import pytest
from markdown_it import MarkdownIt

from support.data import ROOT
from support.doc_examples import PAGES, examples
from support.doc_reader import Reader
from vocoloco_server.cli import commands

WITH_EXAMPLES = [page for page in PAGES if examples(page)]
SOURCE_FOLDERS = ("benchmarks", "docs", "e2e", "examples", "py", "scripts", "server", "web")
SOURCE_SUFFIXES = (".py", ".js", ".ts", ".wgsl", ".tsv", ".toml")
# They look like files of the repository, but a build writes them.
BUILT = {"vocoloco.d.ts"}


def page_id(page):
    return page.relative_to(ROOT).as_posix()


@cache
def repository_paths():
    """Of files and folders, without what is installed or vendored."""
    found, folders = [*ROOT.iterdir()], [ROOT / name for name in SOURCE_FOLDERS]
    for folder in folders:
        inside = [path for path in folder.iterdir() if path.name not in ("node_modules", "vendor", "__pycache__")]
        found += inside
        folders += [path for path in inside if path.is_dir()]
    return found


def named(tail):
    """The docs may leave out the start of a path."""
    return [path for path in repository_paths() if path.as_posix().endswith(f"/{tail.rstrip('/')}")]


def is_repository_path(word):
    """A path in storage or in a site has another first folder, or a placeholder in capitals."""
    if word in BUILT or not re.fullmatch(r"[a-z_][a-z0-9_./-]*", word):
        return False
    first, slash, _ = word.partition("/")
    is_folder = first in SOURCE_FOLDERS or (ROOT / "py/vocoloco" / first).is_dir()
    return word.endswith(SOURCE_SUFFIXES) or bool(slash and is_folder)


@cache
def parsed(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def inline_tokens(page):
    return [child for token in parsed(page) for child in token.children or ()]


def links(page):
    """The file and the anchor of each relative link or picture."""
    for token in inline_tokens(page):
        target = token.attrs.get("href") or token.attrs.get("src")
        if target and "://" not in target:
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them."""
    titles = (title.content for token, title in pairwise(parsed(page)) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_every_link_resolves(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file)


def test_every_page_is_within_two_links_of_the_readme():
    listed = {file for file, _ in links(PAGES[0]) if file in PAGES}
    assert set(PAGES[1:]) - listed - {file for page in listed for file, _ in links(page)} == set()


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_every_path_in_backticks_exists(page):
    words = [word for token in inline_tokens(page) if token.type == "code_inline" for word in token.content.split()]
    assert [word for word in words if is_repository_path(word) and not named(word)] == []


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_a_name_is_in_the_file_that_is_given_for_it(page):
    for name, path in re.findall(r"`([\w.]+)`\s+in\s+`([\w./-]+\.\w+)`", page.read_text(encoding="utf-8")):
        words = {word for file in named(path) for word in re.findall(r"\w+", file.read_text(encoding="utf-8"))}
        assert set(name.split(".")) <= words, f"{name} is not in {path}"


def test_every_page_that_the_source_names_exists():
    sources = [path for path in repository_paths() if path.suffix in SOURCE_SUFFIXES or path.name == "NOTICE"]
    for source in sources:
        for path in re.findall(r"\bdocs/[\w/-]+\.md", source.read_text(encoding="utf-8")):
            assert (ROOT / path).exists(), f"{source} names {path}"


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


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=page_id)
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
@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=page_id)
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
