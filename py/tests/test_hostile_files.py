"""Every reader of ours, on files that are damaged at random, and on small ones that ask for great resources."""

import asyncio
import io
import json
import random
import re
import struct
import tracemalloc
import zipfile
from contextlib import suppress
from types import SimpleNamespace

import numpy as np
import onnx
import pytest
import safetensors.numpy

from support.data import DATA
from support.manuscripts import docx_parts, odt_parts, paragraph, pdf, zipped
from vocoloco import InputError, VocoLocoError
from vocoloco.hosts.native.store import DiskStore
from vocoloco.models.piper.model import Piper
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.storage.store import PythonFile
from vocoloco.studio.projects.backup import read_backup
from vocoloco.studio.projects.store import ProjectStore
from vocoloco.text.documents import read_document
from vocoloco.text.encoding import decode
from vocoloco.text.pronunciations.dictionary_file import parse_dictionary
from vocoloco.text.subtitles import read_subtitles
from vocoloco.types.voice import unpack_voice
from vocoloco.video.source import VideoInfo
from vocoloco.video.subtitle_tracks import read_track
from vocoloco.weights.readers import onnx as onnx_reader
from vocoloco.weights.readers import safetensors as safetensors_reader
from vocoloco.weights.readers.header import MalformedError

SAMPLES = DATA / "studio-v1"
PAGE = b"<html><head><title>A</title></head><body><h1 id='a'>One</h1><p>It&#233; <sup>2</sup>.</p><hr></body></html>"
EPUB = {
    "META-INF/container.xml": b'<container><rootfile full-path="a.opf"/></container>',
    "a.opf": b'<package><item id="a" href="a.html"/><item id="n" href="n.ncx"/><itemref idref="a"/></package>',
    "n.ncx": b'<ncx><navMap><navPoint><navLabel><text>One</text></navLabel><content src="a.html#a"/></navPoint></navMap></ncx>',  # noqa: E501
    "a.html": PAGE,
}
ODD_VALUES = [b"null", b"-1", b"1e308", b"9" * 30, b'""', b"[]", b"{}", b"true", b'"\\ud800"', b"[" * 2000, b"\xff"]


def members_of(name):
    with zipfile.ZipFile(SAMPLES / name) as archive:
        return {member: archive.read(member) for member in archive.namelist()}


def onnx_file():
    weight = onnx.numpy_helper.from_array(np.ones((2, 2), np.float32), "w")
    node = onnx.helper.make_node("Conv", ["x", "w", "a.bias"], ["y"])
    return onnx.helper.make_model(onnx.helper.make_graph([node], "g", [], [], [weight])).SerializeToString()


class InMemory(bytes):
    async def read(self, _path, start, stop, *_):
        return self[start:stop]


@pytest.fixture
def read(tmp_path):
    def run(name, content):
        if name.endswith(("mp4", "webm", "mkv")):
            video = SimpleNamespace(file=PythonFile(io.BytesIO(content)), info=VideoInfo(name, 4, 0, "vp8"))
            return asyncio.run(read_track(video, 1))
        match name.rpartition(".")[2]:
            case "voice":
                return unpack_voice(content, name)
            case "vocoloco":
                project = asyncio.run(read_backup(ProjectStore(DiskStore(tmp_path)), io.BytesIO(content), name))
                return project.summary()
            case "srt" | "vtt" | "ass":
                return read_subtitles(content, name)
            case "csv":
                return parse_dictionary(decode(content, name).text)
            case "safetensors":
                return asyncio.run(safetensors_reader.read_header(InMemory(content), name, len(content)))
            case "onnx":
                return asyncio.run(
                    onnx_reader.read_header(lambda *span: InMemory(content).read("", *span), len(content))
                )
        return read_document(content, name)

    return run


def damaged(content, chance):
    """Bytes flipped, cut or repeated, or one number or string in it made odd."""
    start, values = chance.randrange(len(content) + 1), list(re.finditer(rb'\d+|"[^"]*"|null', content[:20_000]))
    stop = start + chance.choice([0, 1, 4, 40, len(content)])
    if values and chance.random() < 0.5:
        start, stop = chance.choice(values).span()
        return content[:start] + chance.choice(ODD_VALUES) + content[stop:]
    return content[:start] + chance.choice([b"", chance.randbytes(4), content[start:stop] * 3]) + content[stop:]


CLEAN = {
    "a.txt": b"Chapter 1\n\nIt was dark,\nand cold.\n\n* * *\n\nCHAPTER II\n\nThe end.",
    "a.md": b"---\ntitle: A\n---\n# One\n\n> It *was* [dark](x)[^1].\n\n1. a\n   - b\n\n| a | b |\n|-|-|\n| 1 | 2 |",
    "a.html": PAGE,
    "a.epub": EPUB,
    "a.docx": docx_parts(paragraph("One", "Heading1"), paragraph("It rained.")),
    "a.odt": odt_parts('<text:h text:outline-level="1">One</text:h><text:p>It<text:s text:c="2"/>rained.</text:p>'),
    "a.pdf": pdf([[(740, 20, "One"), (700, 11, "It rained all"), (686, 11, "day long."), (40, 9, "1")]] * 2),
    "a.srt": b"1\n00:00:01,000 --> 00:00:02,500\nAnna: <i>Hi</i>\n\n2\n00:00:03,000 --> 00:00:04,000\n- Yes.\n- No.\n",
    "a.vtt": b"WEBVTT\n\nNOTE a\n\n00:01.000 --> 00:02.500 line:0\n<v Anna>Hi &amp; bye\n",
    "a.ass": b"[Events]\nFormat: Layer, Start, End, Name, Text\nDialogue: 0,0:00:01.00,0:00:02.00,Mia,{\\i1}Hi\\Nyou\n",
    **{name: (DATA / "videos" / name).read_bytes() for name in ("text.mp4", "text.webm", "styled.mkv")},
    "a.csv": b'written,said\n"SQL","sequel"\nSiobhan,shiv-AWN # a name\n',
    "a.safetensors": safetensors.numpy.save({"a": np.ones((2, 3), np.float32), "b": np.ones(2, np.float16)}),
    "a.onnx": onnx_file(),
    **{
        name: members_of(name) for name in ("sample.voice", "narration.vocoloco", "dub.vocoloco", "transcript.vocoloco")
    },
}


@pytest.mark.parametrize("name", CLEAN)
def test_a_damaged_file_is_read_or_explained(read, name, pytestconfig):
    clean, chance = CLEAN[name], random.Random(name)
    assert read(name, zipped(clean) if isinstance(clean, dict) else clean)
    for _ in range(3000 if pytestconfig.getoption("--slow") else 150):
        if not isinstance(clean, dict):
            content = damaged(clean, chance)
        elif chance.random() < 0.3:
            content = damaged(zipped(clean), chance)
        else:
            member = chance.choice([*clean, next(iter(clean))])
            content = zipped(clean | {member: damaged(clean[member], chance)})
        with suppress(VocoLocoError, MalformedError):
            read(name, content)


def claiming_little(name, member):
    """Its directory says that the member has 100 bytes, and it unpacks to 120 MB."""
    content = bytearray(zipped({member: bytes(120_000_000)} | {k: v for k, v in CLEAN[name].items() if k != member}))
    struct.pack_into("<I", content, content.index(b"PK\x01\x02") + 24, 100)
    return bytes(content)


def with_record(name, member, **fields):
    return zipped(CLEAN[name] | {member: json.dumps(json.loads(CLEAN[name][member]) | fields)})


GREEDY = {
    "lying.voice": lambda: claiming_little("sample.voice", "voice.json"),
    "lying.vocoloco": lambda: claiming_little("dub.vocoloco", "project.json"),
    "bzip2.voice": lambda: zipped(CLEAN["sample.voice"], zipfile.ZIP_BZIP2),
    "bzip2.vocoloco": lambda: zipped(CLEAN["dub.vocoloco"], zipfile.ZIP_BZIP2),
    "strings.voice": lambda: with_record("sample.voice", "voice.json", codes={"a": [["x" * 10_000] + [""] * 10_000]}),
    "lists.voice": lambda: with_record("sample.voice", "voice.json", codes={"a": [[]] * 3_000_000}),
    "lists.vocoloco": lambda: with_record("dub.vocoloco", "project.json", items=[[]] * 3_000_000),
    "silence.vocoloco": lambda: zipped(CLEAN["dub.vocoloco"] | {"audio.pcm": bytes(60_000_000)}),
    "members.epub": lambda: zipped(EPUB | {f"{number:0100}": b"" for number in range(15_000)}, zipfile.ZIP_STORED),
    "paragraphs.epub": lambda: zipped(EPUB | {"a.html": b"<p></p>" * 1_000_000 + PAGE}),
    "attributes.epub": lambda: zipped(EPUB | {"a.html": b"<p " + b"a\n" * 3_000_000 + b">" + PAGE}),
    "lying.docx": lambda: claiming_little("a.docx", "word/document.xml"),
    "paragraphs.odt": lambda: zipped(odt_parts("<text:p/>" * 1_000_000)),
    "marks.txt": lambda: ("a" + "\u0301\u0323" * 60_000).encode(),
}


@pytest.mark.parametrize("name", GREEDY)
def test_a_greedy_file_is_refused_in_little_memory(read, name):
    content = GREEDY[name]()
    tracemalloc.start()
    try:
        with pytest.raises(InputError):
            read(name, content)
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("between", ["", "\xad", "\uff9e"])
def test_a_heap_of_combining_marks_is_refused_however_it_is_broken_up(between):
    with pytest.raises(InputError, match="Line 2 has over 500 combining marks"):
        Piper.segments(SpeechRequest("Hello.\na" + f"\u0301\u0323{between}" * 300))
