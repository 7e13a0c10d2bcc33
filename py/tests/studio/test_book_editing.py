"""Edits that reach across a book, with a stand-in for the voice's network."""

import asyncio
import itertools
import json

import pytest

from support.commands import assert_refused
from support.manuscripts import manuscript
from vocoloco import InputError
from vocoloco.studio.export import voice_track
from vocoloco.studio.narration.casting import Casting
from vocoloco.studio.narration.project import DIALOGUE

pytestmark = pytest.mark.usefixtures("quick_voice", "in_scratch_folder")

BOOK = (
    "# The harbour lights\n\nThe boats came into the harbour. Nobody was there to see it.\n\nIt rained all that night."
    "\n\n* * *\n\nThe morning was clear again.\n\n# The long way home\n\nShe walked back from the Harbour."
)


def text_of(project):
    return "".join(segment.text for segment in project)


def id_of(project, words):
    return next(segment.id for segment in project if words in segment.text)


def test_replacing_costs_only_the_takes_that_change_and_renames_the_chapter(studio, quick_voice):
    project = studio.render(studio.narration(BOOK))
    quick_voice.clear()
    studio.edit(project, "replace_all", "HARBOUR", r"bay \1")
    assert text_of(project) == BOOK.replace("harbour", r"bay \1").replace("Harbour", r"bay \1")
    assert project.head.chapters[0] == r"The bay \1 lights"
    studio.render(project)
    assert len(quick_voice) == 3
    asyncio.run(project.undo())
    assert (text_of(project), project.head.chapters[0]) == (BOOK, "The harbour lights")


def test_paragraphs_are_inserted_split_and_joined_without_new_takes_for_the_rest(studio, quick_voice):
    project = studio.render(studio.narration(BOOK))
    quick_voice.clear()
    for near, is_before, text in (("Nobody", True, "It was the first of May."), ("walked", False, "That was all.")):
        new = studio.edit(project, "insert_paragraph", id_of(project, near), is_before=is_before)
        studio.edit(project, "edit", new, {"text": text})
    studio.edit(project, "end_paragraph", id_of(project, "boats"), ends=True)
    studio.edit(project, "end_paragraph", id_of(project, "Nobody"), ends=False)
    project = studio.render(studio.reopen(project))
    assert len(quick_voice) == 2
    assert text_of(project).split("\n\n")[1:4] == [
        "It was the first of May.",
        "The boats came into the harbour.",
        "Nobody was there to see it. It rained all that night.",
    ]
    assert [project.by_id[id_of(project, word)].pause_after for word in ("May", "boats", "Nobody")] == [0.6, 0.6, 0.25]
    assert [(segment.chapter, segment.spoken) for segment in project][-1] == (1, "That was all.")


def test_a_chapter_whose_segments_are_all_removed_is_gone(studio):
    project = studio.render(studio.narration(BOOK))
    studio.edit(project, "remove", [segment.id for segment in project if segment.chapter == 0])
    assert [timeline.chapter for timeline in voice_track.chapters(project)] == ["01 The long way home"]
    with pytest.raises(InputError, match="nothing to export"):
        voice_track.chapters(project, 0)


def test_pauses_are_settings_that_cost_no_take(studio, quick_voice):
    project = studio.render(studio.narration(BOOK))
    quick_voice.clear()
    studio.edit(project, "configure", {}, pauses={"sentence": 0.1, "paragraph": 1, "heading": 2, "scene": 3})
    entries = voice_track.whole(studio.render(studio.reopen(project))).entries
    gaps = [later.start - entry.start - entry.take.seconds for entry, later in itertools.pairwise(entries)]
    assert (gaps, quick_voice) == (pytest.approx([2, 0.1, 1, 3, 3, 2], abs=1e-3), [])
    with pytest.raises(InputError, match="pause"):
        studio.edit(project, "configure", {}, pauses={"scene": -1})


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("“Come in,” she said. “It is cold. Shut the door.”", ["“Come in,”", "“It is cold. Shut the door.”"]),
        ("‘I don’t know,’ said the boys’ aunt.", ["‘I don’t know,’"]),
        ('He read "The Times" and said, "No."', ['"No."']),
        ("“It began badly.\n\n“Then it ended.” She sat down.", ["“It began badly. “Then it ended.”"]),
    ],
)
def test_quoted_dialogue_goes_to_its_own_voice(studio, text, quoted):
    later = studio.narration(text)
    studio.edit(later, "configure", {DIALOGUE: Casting()})
    for project in (studio.narration(text, {DIALOGUE: Casting()}), later):
        said = "".join(one.text if one.speaker == DIALOGUE else "|" for one in project)
        assert [" ".join(part.split()) for part in said.split("|") if part] == quoted
        assert text_of(project) == text


def test_the_voice_for_dialogue_can_be_taken_back_and_given_again(studio):
    project = studio.narration("“Come in,” she said.")
    for take_back in (lambda: asyncio.run(project.undo()), lambda: studio.edit(project, "end_dialogue")):
        studio.edit(project, "configure", {DIALOGUE: Casting()})
        assert [segment.speaker for segment in project] == [DIALOGUE, ""]
        take_back()
        assert {segment.speaker for segment in project} == set(project.head.cast) == {""}
    asyncio.run(project.undo())
    assert [segment.speaker for segment in studio.render(studio.reopen(project))] == [DIALOGUE, ""]


def test_a_passage_is_given_to_a_voice_in_whole_words(studio):
    project = studio.narration(BOOK, {"Anna": Casting()})
    first, last = (id_of(project, "boats"), len("Theboatsca")), (id_of(project, "Nobody"), len("Nobodyw"))
    studio.edit(project, "give", first, last, "Anna")
    assert [one.text.strip() for one in project if one.speaker] == ["came into the harbour.", "Nobody was"]
    assert text_of(project) == BOOK


def test_the_command_lists_the_chapters_and_says_what_it_leaves_out(command, tmp_path):
    (tmp_path / "a.docx").write_bytes(manuscript({"One": "It rained.", "Two": "It cleared."}))
    _, output, errors = command("say", "-f", "a.docx", "--dry-run")
    titles = ["Copyright", "Contents", "One", "Two"]
    assert json.loads(output)["chapters"] == [
        {"number": number, "title": title, "included": number > 2} for number, title in enumerate(titles, 1)
    ]
    assert "Left out: chapter 1 (“Copyright”); chapter 2 (“Contents”)." in errors
    _, output, _ = command("say", "-f", "a.docx", "--dry-run", "--chapters", "4", "--pause", "heading=2")
    assert "".join(segment["text"] for segment in json.loads(output)["segments"]) == "Two\n\nIt cleared."
    assert_refused(command("say", "-f", "a.docx", "--dry-run", "--chapters", "5"), "no chapter 5")
