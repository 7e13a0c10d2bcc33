"""Transcript projects: saving as they go, corrections, and files. A script stands in for Whisper."""

import asyncio
import json

import numpy as np
import pysubs2
import pytest

from support.audio import write_wav
from support.signals import noise
from vocoloco import Audio
from vocoloco.hosts.native.files import cache_directory
from vocoloco.models.whisper.model import Whisper
from vocoloco.studio.export.transcript import write_transcript
from vocoloco.studio.transcription.editor import TranscriptEditor
from vocoloco.studio.transcription.project import Transcription, TranscriptionHead
from vocoloco.text.subtitles import read_subtitles
from vocoloco.types.errors import GpuError
from vocoloco.types.transcript import Passage, TranscriptSegment, Word

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

SAID = ["We met Mr Smyth at noon.", "He said a <b> --> c & left.", "Smyth never came back."]


def segment(index, text):
    start = 10.0 * index
    words = tuple(
        Word(f" {word}", start + n, start + n + 0.5, 0.2 if word == "Smyth" else 0.9)
        for n, word in enumerate(text.split())
    )
    return TranscriptSegment(start, words[-1].end, text, words)


@pytest.fixture
def heard(monkeypatch):
    """The windows that were decoded. If `is_flaky` is set, the second fails once."""

    async def passages(_self, _pcm_file, request, _report):
        if request.stop:
            yield Passage((segment(request.start / 10, f"Anew in {request.language}."),), request.language, {})
            return
        for index in range((request.bookmark or {}).get("next", 0), len(SAID)):
            windows.append(index)
            if windows == [0, 1] and windows.is_flaky:
                raise GpuError("The GPU failed.")
            yield Passage((segment(index, SAID[index]),), "en", {"next": index + 1})

    windows = type("Windows", (list,), {"is_flaky": False})()
    monkeypatch.setattr(Whisper, "passages", passages)
    return windows


@pytest.fixture
def project(studio, heard):
    async def make():
        async with studio.project_store.new_folder() as folder:
            head = TranscriptionHead(title="Talk", model="whisper-tiny")
            made = await Transcription.for_dictation(studio.engine, studio.project_store.store, folder, head)
        async with made.recording() as pcm_file:
            pcm_file.append(Audio(np.zeros(30 * 16_000, np.float32), 16_000))
        await made.listen(studio.engine)
        return made

    return asyncio.run(make())


def texts(project):
    return [paragraph.text for paragraph in project]


def test_a_stopped_command_carries_on_and_then_keeps_nothing(command, heard, tmp_path):
    heard.is_flaky = True
    recording = write_wav(tmp_path / "talk.wav", noise(8000 * 30), 8000)
    assert command("transcribe", recording)[:2] == (1, "")
    assert command("transcribe", recording)[:2] == (0, "\n\n".join(SAID) + "\n")
    assert heard == [0, 1, 1, 2]
    assert list((cache_directory() / "unfinished").iterdir()) == []


@pytest.mark.parametrize("style", ["srt", "vtt"])
def test_the_format_follows_the_name_and_text_stays_text(command, heard, tmp_path, style):
    assert command("transcribe", write_wav(tmp_path / "talk.wav", noise(8000 * 30), 8000), "-o", f"a.{style}")[0] == 0
    cues = read_subtitles((tmp_path / f"a.{style}").read_bytes(), "a").cues
    assert " ".join(cue.text for cue in cues).split() == " ".join(SAID).split()
    assert [cue.start / 1000 for cue in pysubs2.load(tmp_path / f"a.{style}")] == [cue.start for cue in cues]


def test_a_correction_keeps_the_times_of_the_other_words(studio, project):
    asyncio.run(TranscriptEditor(project).correct(1, "We met Mr John Smith at noon."))
    words = studio.reopen(project).by_id[1].words
    assert [(word.word.strip(), word.start) for word in words if word.start % 1 == 0 and word.end % 1 == 0.5] == [
        ("We", 0), ("met", 1), ("Mr", 2), ("at", 4), ("noon.", 5),
    ]  # fmt: skip
    assert 2.5 <= words[3].start < words[4].end <= 4
    assert all(word.probability == 1 for word in words)


def test_every_edit_is_undone_and_redone_exactly(studio, project):
    editor, states = TranscriptEditor(project), [list(project)]
    edits = [
        editor.replace_all("SMYTH", r"Smith \1"),
        editor.correct(2, "He said\nthat and left."),
        editor.name_speaker(4, "Zoë"),
        editor.correct(1, ""),
        editor.hear_again(studio.engine, 2, 4, "it"),
    ]
    for edit in edits:
        asyncio.run(edit)
        states.append(list(studio.reopen(project)))
    assert [paragraph.text for paragraph in states[2]] == [
        r"We met Mr Smith \1 at noon.",
        "He said",
        "that and left.",
        r"Smith \1 never came back.",
    ]
    assert texts(project) == ["Anew in it.", r"Smith \1 never came back."]
    for step, expected in [
        *((editor.undo, state) for state in states[-2::-1]),
        *((editor.redo, state) for state in states[1:]),
    ]:
        asyncio.run(step())
        assert list(studio.reopen(project)) == expected


def test_a_speaker_lasts_until_the_next_and_reaches_every_file_and_the_dub(project):
    editor = TranscriptEditor(project)
    for paragraph, name in ((1, "A"), (3, "Ben"), (2, "A")):
        asyncio.run(editor.name_speaker(paragraph, name))
    asyncio.run(editor.name_speaker(2, "Anna", everywhere=True))
    write = {
        style: write_transcript(project.transcript(), style, project.speakers()) for style in ("txt", "json", "vtt")
    }
    assert write["txt"] == f"Anna: {SAID[0]}\n\n{SAID[1]}\n\nBen: {SAID[2]}\n"
    assert [part["speaker"] for part in json.loads(write["json"])["segments"]] == ["Anna", "Anna", "Ben"]
    assert "<v Ben>Smyth never" in write["vtt"]
    assert [(cue.start, cue.speaker) for cue in project.cues()] == [(0, "Anna"), (10, "Anna"), (20, "Ben")]
