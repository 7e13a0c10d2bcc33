"""Finished books, as FFmpeg and epubcheck see them. A stand-in speaks, or a recording takes its place."""

import asyncio
import re
import shutil
import subprocess
import tracemalloc
import zipfile
from dataclasses import replace
from pathlib import Path
from xml.dom import minidom
from xml.etree import ElementTree

import av
import numpy as np
import pytest

from support.commands import assert_refused
from support.data import clip_path
from support.manuscripts import manuscript, png, zipped
from support.probe import book_of, probe, statistics
from support.studio import long_book
from vocoloco.hosts.native.media import read_audio
from vocoloco.studio.export.read_along.upgrading import upgrade
from vocoloco.studio.projects.backup import read_backup
from vocoloco.types.progress import ignore
from vocoloco_server.cli.outputs import audio_outputs

pytestmark = pytest.mark.usefixtures("quick_voice", "in_scratch_folder")

CHAPTERS = {
    "Leaving the harbour": "The boats left at dawn. Nobody saw them go.\nIt was cold &amp; wet that day.",
    "Zoë is lost at sea": "They drifted for a week.",
    "The long way home": "At last they saw the light.",
}
PAGE = (
    '<html xmlns="http://www.w3.org/1999/xhtml"><head><title>A</title><link rel="stylesheet" href="a.css"/></head>'
    '<body><h1>Leaving the harbour</h1><p class="first"><b>T</b>he boats <i>left at dawn. Nobody</i> saw them go.</p>'
    "</body></html>"
)
EPUB = {
    "mimetype": "application/epub+zip",
    "META-INF/container.xml": '<container><rootfile full-path="OPS/a.opf"/></container>',
    "OPS/a.opf": '<package><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/>'
    '<item id="b" href="a.css" media-type="text/css"/><itemref idref="a"/></package>',
    "OPS/a.xhtml": PAGE,
    "OPS/a.css": ".first { color: navy }",
}


@pytest.fixture
def say(command):
    Path("a.docx").write_bytes(manuscript(CHAPTERS))
    Path("a.epub").write_bytes(zipped(EPUB))
    Path("a.png").write_bytes(png())

    def run(*arguments, source="a.docx"):
        status, output, errors = command("say", "-f", source, "--cover", "a.png", "--seed", "1", *arguments)
        assert status == 0, errors
        return output

    return run


def decoded(path):
    return read_audio(Path(path), 600)


@pytest.mark.parametrize("suffix", ["m4b", "mp3", "opus"])
def test_a_book_has_its_chapters_tags_and_cover(say, suffix):
    say("-o", f"book.{suffix}", "--pause", "scene=2")
    say("-o", "part.wav", "--by-chapter", "--pause", "scene=2")
    ends = np.cumsum([probe(path)["seconds"] for path in sorted(Path().glob("part*.wav"))])
    found = book_of(f"book.{suffix}")
    assert (found["tags"]["title"], found["tags"]["artist"], found["cover"]) == ("Salt & Rope", "Zoë Marsh", png())
    assert [title for title, *_ in found["chapters"]] == list(CHAPTERS)
    assert [start for _, start, _ in found["chapters"]] == pytest.approx([0, *ends[:-1]], abs=0.01)
    assert decoded(f"book.{suffix}").duration == pytest.approx(ends[-1], abs=0.1)
    assert "synthetic" in found["tags"]["comment"].lower()


def test_a_backup_keeps_the_cover_the_author_the_pauses_and_the_epub(say, studio):
    say("-o", "a.wav", "--project", "a.vocoloco", "--author", "Zoë", "--pause", "heading=2", source="a.epub")
    with Path("a.vocoloco").open("rb") as file:
        project = asyncio.run(read_backup(studio.project_store, file, "a.vocoloco"))
    files = [asyncio.run(project.attachment(name)) for name in (project.head.cover, project.head.epub)]
    assert files == [png(), Path("a.epub").read_bytes()]
    assert (project.head.author, project.head.pauses) == ("Zoë", {"heading": 2})


def test_the_acx_preset_meets_the_shops_rules_by_ffmpegs_meters(studio, capsys):
    project = long_book(studio, decoded(clip_path("en-lj-0001")), chapters=2, takes=2)
    asyncio.run(audio_outputs(Path("book.mp3"), None, None, None, preset="acx").write(project, ignore))
    lines, paths = capsys.readouterr().out.splitlines(), sorted(Path().glob("book*.mp3"))
    assert len(paths) == 2
    for line, path in zip(lines, paths, strict=True):
        seconds, rms, peak, before, after = map(float, re.findall(r"(-?[\d.]+) (?:s|dB)\b", line))
        measured = statistics(path)
        assert [seconds, rms, peak] == pytest.approx(
            [probe(path)["seconds"], measured["rms"], measured["peak"]], abs=0.2
        )
        assert [before, after] == pytest.approx([measured["before"], measured["after"]], abs=0.1)
        assert -23 <= measured["rms"] <= -18
        assert measured["peak"] < -3
        assert 0.5 <= measured["before"] <= 1 <= measured["after"] <= 5
        with av.open(str(path)) as container:
            sizes = {packet.size for packet in container.demux(audio=0) if packet.size}
            assert (container.streams.audio[0].rate, sizes) == (44_100, {626, 627})  # 192 kbit/s in every frame


def test_the_preset_refuses_another_format(say, command):
    assert_refused(command("say", "Yes.", "--preset", "acx", "-o", "a.m4b"), "writes MP3")


def read_along(path):
    """The marked text and the times of each clip, and the pages."""
    with zipfile.ZipFile(path) as book:
        files = {name: book.read(name) for name in book.namelist()}
    pages = [ElementTree.fromstring(content) for name, content in files.items() if name.endswith(".xhtml")]
    marked = {span.get("id"): "".join(span.itertext()) for page in pages for span in page.iterfind(".//{*}span")}
    overlays = [ElementTree.fromstring(content) for name, content in files.items() if name.endswith(".smil")]
    return files, [
        (marked[text.get("src").partition("#")[2]], *(float(audio.get(edge)[:-1]) for edge in ("clipBegin", "clipEnd")))
        for overlay in overlays
        for text, audio in overlay.iterfind(".//{*}par")
    ]


def test_a_read_along_book_marks_each_sentence_while_it_is_spoken(say):
    say("-o", "book.epub", "--chapters", "3")
    say("-o", "book.wav", "--chapters", "3", "--subtitles", "srt")
    _, clips = read_along("book.epub")
    sentences = ["Leaving the harbour", "The boats left at dawn.", "Nobody saw them go.", "It was cold & wet that day."]
    assert [text for text, *_ in clips] == sentences
    starts = re.findall(r"00:00:(\d\d),(\d+) -->", Path("book.srt").read_text())
    assert [start for _, start, _ in clips] == pytest.approx([float(".".join(start)) for start in starts], abs=0.15)
    assert clips[-1][2] == pytest.approx(probe("book.wav")["seconds"], abs=0.01)


def test_a_read_along_book_keeps_the_pages_and_styles_of_its_epub(say):
    say("-o", "book.epub", source="a.epub")
    files, clips = read_along("book.epub")
    assert files["OPS/a.css"].decode() == EPUB["OPS/a.css"]
    assert PAGE[PAGE.index("<body>") :] in re.sub("</?span[^>]*>", "", files["OPS/a.xhtml"].decode())
    assert (
        "".join(text for text, *_ in clips).replace(" ", "") == "LeavingtheharbourTheboatsleftatdawn.Nobodysawthemgo."
    )


def test_a_page_of_epub_2_keeps_its_look_in_the_terms_of_epub_3():
    old = '<center><big>A</big></center><td valign="top" width="20" summary="" style="top: 0"/><img width="9"/>'
    upgrade(page := minidom.parseString(f'<body xmlns="http://www.w3.org/1999/xhtml">{old}</body>'))
    assert "".join(node.toxml() for node in page.documentElement.childNodes) == (
        '<div style="text-align: center"><span style="font-size: larger">A</span></div>'
        '<td style="vertical-align: top; width: 20px; top: 0"/><img width="9"/>'
    )


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("epubcheck"), reason="epubcheck is not installed")
@pytest.mark.parametrize("source", ["a.docx", "a.epub"])
def test_epubcheck_passes_a_read_along_book(say, source):
    say("-o", "book.epub", source=source)
    command = ["java", "-jar", shutil.which("epubcheck"), "--failonwarnings", "book.epub"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.slow
def test_a_longer_book_needs_no_more_memory_to_export(studio):
    """What grows is a few numbers for each take and each frame. A minute of the sound itself would be 5 MB."""
    peaks, clip = [], decoded(clip_path("en-lj-0001"))
    for chapters in (1, 20):
        project = long_book(studio, replace(clip, samples=clip.samples[:132_300]), chapters, takes=30)
        tracemalloc.start()
        asyncio.run(audio_outputs(Path("book.m4b"), None, -18, None).write(project, ignore))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert book_of("book.m4b")["chapters"][-1][2] > 3600
    assert peaks[1] < peaks[0] + 2e6
