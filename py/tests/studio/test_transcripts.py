"""Transcript projects: saving as they go, corrections, and files. A script stands in for Whisper."""

import asyncio
import json
import os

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
from vocoloco.types.errors import GpuError, StorageError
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


def test_a_command_reads_the_recording_again_if_its_copy_was_cut_short(command, heard, tmp_path):
    heard.is_flaky = True
    recording = write_wav(tmp_path / "talk.wav", noise(8000 * 30), 8000)
    command("transcribe", recording)
    os.truncate(next(cache_directory().glob("unfinished/*/audio.pcm")), 1000)
    status, output, errors = command("transcribe", recording, "--format=json")
    assert (status, json.loads(output)["duration"], "cut short" in errors, heard) == (0, 30, True, [0, 1, 1, 2])


def test_the_page_refuses_to_go_on_with_a_recording_that_was_cut_short(studio, project, tmp_path):
    os.truncate(tmp_path / "projects" / project.id / "audio.pcm", 64_000)
    with pytest.raises(StorageError, match="cut short, to 2 s of 30"):
        asyncio.run(studio.reopen(project).listen(studio.engine))


def test_a_dictation_that_recorded_nothing_is_not_listed(studio):
    head = TranscriptionHead(title="Dictation", model="whisper-tiny")
    asyncio.run(Transcription.for_dictation(studio.engine, studio.project_store.store, "f" * 20, head))
    assert asyncio.run(studio.project_store.summaries()) == []


@pytest.mark.parametrize("style", ["srt", "vtt"])
def test_the_format_follows_the_name_and_text_stays_text(command, heard, tmp_path, style):
    assert command("transcribe", write_wav(tmp_path / "talk.wav", noise(8000 * 30), 8000), "-o", f"a.{style}")[0] == 0
    cues = read_subtitles((tmp_path / f"a.{style}").read_bytes(), "a").cues
    assert " ".join(cue.text for cue in cues).split() == " ".join(SAID).split()
    assert [cue.start / 1000 for cue in pysubs2.load(tmp_path / f"a.{style}")] == [cue.start for cue in cues]


def test_a_correction_keeps_the_times_of_the_other_words(studio, project):
    asyncio.run(TranscriptEditor(project).edit(1, {"text": "We met Mr John Smith at noon."}))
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
        editor.edit(2, {"text": "He said\nthat and left."}),
        editor.edit(4, {"speaker": "Zoë"}),
        editor.edit(1, {"text": ""}),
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
        *((project.undo, state) for state in states[-2::-1]),
        *((project.redo, state) for state in states[1:]),
    ]:
        asyncio.run(step())
        assert list(studio.reopen(project)) == expected


def test_a_speaker_lasts_until_the_next_and_reaches_every_file_and_the_dub(project):
    editor = TranscriptEditor(project)
    for paragraph, name in ((1, "A"), (3, "Ben"), (2, "A")):
        asyncio.run(editor.edit(paragraph, {"speaker": name}))
    asyncio.run(editor.edit(2, {"speaker": "Anna", "everywhere": True}))
    write = {
        style: write_transcript(project.transcript(), style, project.speakers()) for style in ("txt", "json", "vtt")
    }
    assert write["txt"] == f"Anna: {SAID[0]}\n\n{SAID[1]}\n\nBen: {SAID[2]}\n"
    assert [part["speaker"] for part in json.loads(write["json"])["segments"]] == ["Anna", "Anna", "Ben"]
    assert "<v Ben>Smyth never" in write["vtt"]
    assert [(cue.start, cue.speaker) for cue in project.cues()] == [(0, "Anna"), (10, "Anna"), (20, "Ben")]


@pytest.mark.parametrize(("names", "left"), [(["A", "B", ""], ["A", "B"]), (["A", "B", "C"], ["A", "C"])])
def test_a_turn_keeps_its_speaker_when_its_first_paragraph_is_emptied(project, names, left):
    editor = TranscriptEditor(project)
    for paragraph, name in enumerate(names, 1):
        asyncio.run(editor.edit(paragraph, {"speaker": name}))
    before = list(project)
    asyncio.run(editor.edit(2, {"text": " "}))
    assert list(project.speakers()) == left
    asyncio.run(project.undo())
    assert list(project) == before


def test_turns_keep_their_speakers_when_they_are_heard_again(studio, project):
    editor = TranscriptEditor(project)
    for paragraph, name in ((1, "A"), (2, "B")):
        asyncio.run(editor.edit(paragraph, {"speaker": name}))
    asyncio.run(editor.hear_again(studio.engine, 1, 2, "it"))
    assert list(project.speakers()) == ["A", "B"]


def test_words_that_are_deleted_and_typed_again_keep_their_times(project):
    times = [(word.start, word.end) for word in project.by_id[1].words]
    for text in ("", "We met\nMr", SAID[0]):
        asyncio.run(TranscriptEditor(project).edit(1, {"text": text}, "spell", is_open=True))
    assert (texts(project), [(word.start, word.end) for word in project.by_id[1].words]) == (SAID, times)
