"""Transcript projects: saving as they go, corrections, and files. A script stands in for Whisper."""

import asyncio
import html
import io
import json
import os
import re
from pathlib import Path

import av
import mammoth
import numpy as np
import pysubs2
import pytest
from markdown_it import MarkdownIt

from support.audio import write_wav
from support.commands import assert_refused
from support.signals import noise
from vocoloco import Audio
from vocoloco.hosts.native.files import cache_directory
from vocoloco.models.whisper.model import Whisper
from vocoloco.studio.export.transcript import write_transcript
from vocoloco.studio.projects.backup import write_backup
from vocoloco.studio.transcription.editor import TranscriptEditor
from vocoloco.studio.transcription.project import Transcription, TranscriptionHead
from vocoloco.text.subtitles import read_subtitles
from vocoloco.types.errors import GpuError, StorageError
from vocoloco.types.transcript import Passage, Transcript, TranscriptSegment, Word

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


@pytest.mark.parametrize("style", ["txt", "md", "docx"])
def test_a_saved_transcript_is_exported_again_with_its_names_and_times(command, heard, project, style):
    edit = TranscriptEditor(project).edit
    for paragraph, fields in ((1, {"speaker": "*Zoë*"}), (2, {"text": "1. <b>_Yes_ & no"}), (3, {"speaker": "Ben"})):
        asyncio.run(edit(paragraph, fields))
    with Path("a.vocoloco").open("wb") as file:
        asyncio.run(write_backup(project, file))
    heard.clear()
    for times in (["[0:00:00] ", "[0:00:10] ", "[0:00:20] "], ["", "", ""]):
        assert command("transcribe", "a.vocoloco", "-o", f"a.{style.upper()}", *["--times"] * any(times))[0] == 0
        content = Path(f"a.{style.upper()}").read_bytes()
        if style == "docx":
            read = mammoth.extract_raw_text(io.BytesIO(content)).value
        elif style == "md":
            read = html.unescape(re.sub("<[^>]*>", "", MarkdownIt().render(content.decode()))).replace("\n", "\n\n")
        else:
            read = content.decode()
        texts = [f"*Zoë*: {SAID[0]}", "1. <b>_Yes_ & no", f"Ben: {SAID[2]}"]
        assert read.strip().split("\n\n") == [time + text for time, text in zip(times, texts, strict=True)]
    assert heard == []


@pytest.mark.parametrize("name", ["Al", "Professor Okafor", "The minister for roads and bridges"])
def test_a_speakers_label_pushes_no_line_past_its_limit(name):
    text = "We had waited for the whole of that winter, and nobody from the ministry ever came to see the bridge. " * 3
    transcript = Transcript(text, "en", 99, (TranscriptSegment(0, 18, text.strip(), (), name),))
    written = write_transcript(transcript, "srt")
    assert max(map(len, written.decode().splitlines())) <= 42
    cues = read_subtitles(written, "a.srt").cues
    assert ({cue.speaker for cue in cues}, " ".join(cue.text for cue in cues).split()) == ({name}, text.split())
    assert max(len(cue.plaintext.splitlines()) for cue in pysubs2.SSAFile.from_string(written.decode())) == 2


def test_several_recordings_get_a_file_each_and_a_bad_one_stops_no_other(command, heard, tmp_path):
    first, last = (write_wav(tmp_path / name, noise(8000 * 30), 8000) for name in ("a.wav", "c.wav"))
    status, _, errors = command("transcribe", first, __file__, last, "-o", tmp_path, "--format=md")
    assert (status, "1 of 3 could not be transcribed: test_transcripts.py" in errors) == (2, True)
    assert [path.name for path in sorted(tmp_path.glob("*.md"))] == ["a.md", "c.md"]
    assert_refused(command("transcribe", first, last), "name a folder")
    assert_refused(command("transcribe", first, first, "-o", tmp_path), "Two of the outputs")


def test_a_stretch_can_be_chosen_and_an_unknown_suffix_gets_a_warning(command, heard, tmp_path):
    recording = write_wav(tmp_path / "talk.wav", noise(8000 * 30), 8000)
    _, output, _ = command("transcribe", recording, "--start=0:10", "--stop=20", "--language=de", "--times")
    assert output == "[0:00:10] Anew in de.\n"
    assert_refused(command("transcribe", recording, "--start=soon"), "not a time")
    assert_refused(command("transcribe", recording, "--start=20", "--stop=10"), "is empty")
    assert_refused(command("transcribe", recording, "--format=docx"), "cannot be printed")
    assert "No format ends in .pdf" in command("transcribe", recording, "-o", "a.pdf")[2]


def test_several_audio_tracks_are_listed_and_one_can_be_chosen(command, heard):
    with av.open("two.mkv", "w") as file:
        tracks = [file.add_stream("flac", rate=8000, layout="mono") for _ in range(2)]
        tracks[1].metadata["title"] = "Guest"
        for track, seconds in zip(tracks, (30, 35), strict=True):
            frame = av.AudioFrame.from_ndarray(noise(8000 * seconds)[None], "flt", "mono")
            frame.sample_rate, frame.pts = 8000, 0
            file.mux([*track.encode(frame), *track.encode(None)])
    _, output, errors = command("transcribe", "two.mkv", "--format=json")
    assert "2 audio tracks: 1 (untitled), 2 (Guest). This is track 1." in errors
    assert json.loads(output)["duration"] == 30
    assert json.loads(command("transcribe", "two.mkv", "--format=json", "--track=2")[1])["duration"] == 35
    assert_refused(command("transcribe", "two.mkv", "--track=3"), "no audio track 3")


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
    write = {style: write_transcript(project.transcript(), style).decode() for style in ("txt", "json", "vtt")}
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
    assert [part.speaker for part in project.with_speakers()] == left
    asyncio.run(project.undo())
    assert list(project) == before


def test_turns_keep_their_speakers_when_they_are_heard_again(studio, project):
    editor = TranscriptEditor(project)
    for paragraph, name in ((1, "A"), (2, "B")):
        asyncio.run(editor.edit(paragraph, {"speaker": name}))
    asyncio.run(editor.hear_again(studio.engine, 1, 2, "it"))
    assert [part.speaker for part in project.with_speakers()] == ["A", "B"]


def test_words_that_are_deleted_and_typed_again_keep_their_times(project):
    times = [(word.start, word.end) for word in project.by_id[1].words]
    for text in ("", "We met\nMr", SAID[0]):
        asyncio.run(TranscriptEditor(project).edit(1, {"text": text}, "spell", is_open=True))
    assert (texts(project), [(word.start, word.end) for word in project.by_id[1].words]) == (SAID, times)
