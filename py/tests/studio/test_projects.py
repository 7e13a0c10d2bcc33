"""Projects as they are stored: the journal, and backups."""

import asyncio
import io
import json
import shutil
import zipfile
import zlib

import numpy as np
import pytest

from support.data import DATA
from vocoloco import InputError
from vocoloco.studio.narration.editor import Editor
from vocoloco.studio.narration.narrator import next_step
from vocoloco.studio.narration.project import read_take
from vocoloco.studio.projects.backup import read_backup, write_backup
from vocoloco.studio.projects.files import file_stem
from vocoloco.types.errors import StorageError

pytestmark = pytest.mark.usefixtures("quick_voice")

TEXT = "The harbour lights came on. Nobody came that night."
SAMPLES = DATA / "studio-v1"


def journal_of(project, tmp_path):
    return tmp_path / "projects" / project.id / "journal"


def backup_of(project):
    file = io.BytesIO()
    asyncio.run(write_backup(project, file))
    return file.getvalue()


def imported(studio, content):
    return asyncio.run(read_backup(studio.project_store, io.BytesIO(content), "backup"))


def audio_of(project, line):
    async def read():
        async with project.audio_file() as file:
            return read_take(file, project.current_take(line)).samples

    return asyncio.run(read())


def test_a_write_torn_at_any_byte_loses_only_itself(studio, tmp_path):
    project = studio.render(studio.narration(TEXT), [1])
    journal = journal_of(project, tmp_path)
    before, whole = len(journal.read_bytes()), studio.render(project) and journal.read_bytes()
    for length in range(before, len(whole), 7):
        journal.write_bytes(whole[:length])
        assert [len(line.takes) for line in studio.reopen(project)] == [1, 0]
    assert [len(line.takes) for line in studio.reopen(studio.render(studio.reopen(project)))] == [1, 1]


def test_a_damaged_record_spares_those_after_it(studio, tmp_path):
    project = studio.render(studio.narration(TEXT))
    lines = journal_of(project, tmp_path).read_bytes().split(b"\n")
    lines[2] = lines[2].replace(b"harbour", b"harb0ur")
    journal_of(project, tmp_path).write_bytes(b"\n".join(lines))
    assert [(line.text[:11], len(line.takes)) for line in studio.reopen(project)] == [
        ("The harbour", 0),
        ("Nobody came", 1),
    ]


def test_two_tabs_keep_each_others_changes(studio):
    first = studio.narration(TEXT)
    second, heard = studio.reopen(first), []
    first.on_change = heard.append
    asyncio.run(Editor(studio.engine, second).edit(1, {"text": "It was dark by then. The lights came on."}))
    asyncio.run(Editor(studio.engine, first).edit(2, {"text": "Nobody came at all. We went home to bed."}))
    assert [line.id for line in studio.reopen(first)] == [line.id for line in first] == [1, 3, 2, 4]
    assert [change.put[0].id for change in heard if change.put] == [1, 2]
    asyncio.run(studio.project_store.store.remove(first.id))
    with pytest.raises(StorageError, match="has been deleted"):
        studio.render(second)
    assert asyncio.run(studio.project_store.summaries()) == []


def test_the_list_counts_takes_that_a_closed_tab_saved(studio):
    project = studio.narration(TEXT)
    for count, segments in enumerate([[], [1], [2]]):
        studio.render(project, segments)
        assert [entry["rendered"] for entry in asyncio.run(studio.project_store.summaries())] == [count]


def test_takes_that_a_crash_cut_off_are_made_again(studio, tmp_path):
    project = studio.render(studio.narration(TEXT))
    whole, audio = audio_of(project, project.by_id[2]), journal_of(project, tmp_path).with_name("audio.pcm")
    audio.write_bytes(audio.read_bytes()[:-2])
    project = studio.reopen(project)
    assert ([len(line.takes) for line in project], "cut short" in project.head.notes[0]) == ([1, 0], True)
    np.testing.assert_array_equal(audio_of(studio.render(project), project.by_id[2]), whole)


def test_saving_a_take_costs_the_same_in_a_long_project(studio, tmp_path):
    def growth(project):
        before = journal_of(project, tmp_path).stat().st_size
        return journal_of(studio.render(project, [1]), tmp_path).stat().st_size - before

    assert growth(studio.narration(f"{TEXT} " * 500)) == growth(studio.narration(TEXT))


def test_a_newer_project_is_refused_and_left_alone(studio, tmp_path):
    project, header = studio.narration(TEXT), b'{"format":2}'
    journal = journal_of(project, tmp_path)
    journal.write_bytes(newer := b"%08x %b\n%b" % (zlib.crc32(header), header, journal.read_bytes().split(b"\n", 1)[1]))
    with pytest.raises(StorageError, match="newer VocoLoco"):
        studio.reopen(project)
    assert journal.read_bytes() == newer


def test_a_backup_imports_as_a_new_project_with_its_takes(studio):
    project = studio.render(studio.narration(TEXT))
    copy = studio.reopen(imported(studio, backup_of(project)))
    assert (copy.head, list(copy)) == (project.head, list(project))
    assert len(asyncio.run(studio.project_store.summaries())) == 2
    np.testing.assert_array_equal(audio_of(copy, copy.by_id[2]), audio_of(project, project.by_id[2]))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format":1', '"format":2', "newer VocoLoco"),
        ('"offset":0', '"offset":99999999', "damaged"),
        ('"seed":1', '"seed":"one"', "damaged"),
        ('"speaker":""', '"speaker":"Nobody"', "damaged"),
        ('"voice_file":null', '"voice_file":"../../a.voice"', "damaged"),
        ('"pause_after":0.25', '"pause_after":NaN', "damaged"),
        ('"pause_after":0.25', '"pause_after":1e9', "damaged"),
        ('"head"', '"hat"', "damaged"),
    ],
)
def test_a_bad_backup_is_refused_and_leaves_nothing(studio, old, new, message):
    source, spoilt = zipfile.ZipFile(io.BytesIO(backup_of(studio.render(studio.narration(TEXT))))), io.BytesIO()
    with zipfile.ZipFile(spoilt, "w") as target:
        record = source.read("project.json").decode()
        assert old in record
        target.writestr("project.json", record.replace(old, new))
        target.writestr("audio.pcm", source.read("audio.pcm"))
    with pytest.raises(InputError, match=message):
        imported(studio, spoilt.getvalue())
    assert len(asyncio.run(studio.project_store.store.folders())) == 1


def test_a_cut_or_corrupt_backup_is_refused_and_leaves_nothing(studio):
    whole = backup_of(studio.render(studio.narration(TEXT)))
    for content in (b"", whole[:-100], whole[:5000] + b"\xff\x7f" + whole[5002:]):
        with pytest.raises(InputError, match="damaged"):
            imported(studio, content)
    assert len(asyncio.run(studio.project_store.store.folders())) == 1


@pytest.mark.parametrize("source", ["store", "backup"])
def test_format_1_opens_whole(studio, tmp_path, source):
    if source == "store":
        shutil.copytree(SAMPLES / "projects", tmp_path / "projects")
    else:
        for backup in sorted(SAMPLES.glob("*.vocoloco")):
            imported(studio, backup.read_bytes())
    opened = {
        entry["kind"]: asyncio.run(studio.project_store.open(entry["id"]))
        for entry in asyncio.run(studio.project_store.summaries())
    }
    narration, dub, transcript = opened["narration"], opened["dub"], opened["transcript"]

    assert [(line.text, line.speaker, len(line.takes)) for line in narration] == [
        ("Zoë left.\n\n", "", 2),
        ("Anna: Go.", "Anna", 1),
    ]
    assert [next_step(narration, line) for line in narration] == [None, None], "its takes still count as current"
    assert narration.by_id[1].takes[0].verdict.faults[0].describe("Zoe left.") == "“left” was not heard"
    assert asyncio.run(narration.voice(narration.head.cast["Anna"])).text == "A sample."
    assert audio_of(narration, narration.by_id[1]).std() > 0.01
    assert [(line.slot.start, dub.current(line)) for line in dub] == [(1.5, 0)]
    assert (transcript.transcript().text, [part.speaker for part in transcript.with_speakers()]) == (
        "has never been surpassed.",
        ["Linda"],
    )
    assert json.dumps(transcript.head.bookmark) != "null"


@pytest.mark.parametrize(
    ("title", "stem"),
    [
        ("Zoë: 第1章 / سلام?", "Zoë 第1章 سلام"),
        ("../..", "Speech"),
        ("con", "_con"),
        ("a\u202egpj.exe\n", "a gpj.exe"),
        ("語" * 99, "語" * 60),
    ],
)
def test_file_names_keep_letters_and_nothing_dangerous(title, stem):
    assert file_stem(title, "Speech") == stem
