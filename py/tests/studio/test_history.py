"""Typing into a narration, going back to takes, and undoing all of it."""

import asyncio

import pytest

from vocoloco import InputError
from vocoloco.studio.export import voice_track
from vocoloco.studio.narration.casting import Casting
from vocoloco.studio.narration.editor import Editor

pytestmark = pytest.mark.usefixtures("quick_voice")

TEXT = "The harbour lights came on, and the boats went home.\n\nNobody came that night. We waited until the morning."
TWO = "The harbour lights came on. The boats went home to port."


@pytest.fixture
def project(studio):
    return studio.render(studio.narration(TEXT))


@pytest.fixture
def edit(studio, project):
    return lambda method, *given, **named: asyncio.run(getattr(Editor(studio.engine, project), method)(*given, **named))


def shown(project):
    return [(line.text.strip(), line.spoken, line.speaker, line.pause_after) for line in project]


def test_every_edit_is_undone_and_redone_and_no_take_is_lost(studio, project, edit):
    states = [shown(project)]
    for step in (
        lambda: edit("edit", 1, {"text": TWO}),
        lambda: edit("remove", [2]),
        lambda: edit("configure", {"Anna": Casting()}, options={"dictionary": {"boats": "ships"}, "speed": 2}),
        lambda: edit("edit", 3, {"speaker": "Anna", "spoken": "We sat up"}),
    ):
        step()
        states.append(shown(studio.render(project)))
    takes = len(project.by_id[1].takes)
    for move, expected in [
        *((project.undo, one) for one in states[-2::-1]),
        *((project.redo, one) for one in states[1:]),
    ]:
        asyncio.run(move())
        assert shown(reopened := studio.reopen(project)) == expected
        assert (len(reopened.by_id[1].takes), all(map(reopened.current_take, reopened))) == (takes, True)


def test_what_is_typed_on_the_way_leaves_no_trace(studio, project, edit):
    edit("edit", 1, {"text": TWO})
    directly = shown(project)
    asyncio.run(project.undo())
    for text in ("", "[pause 99s] Hi", "One is here. [pause 2s] Two is there. Three is not.", TWO):
        edit("edit", 1, {"text": text}, "spell")
        assert "".join(line.text for line in studio.reopen(project)).startswith(text)
    assert (shown(project), len(project.undos)) == (directly, 1)


def test_cancelled_typing_can_be_redone(project, edit):
    before = shown(project)
    edit("edit", 1, {"text": TWO}, "spell")
    typed = shown(project)
    edit("edit", 1, {}, "spell")
    assert (shown(project), asyncio.run(project.redo()), shown(project)) == (before, 1, typed)


def test_typing_that_is_sent_again_after_a_reload_is_not_there_twice(studio, project, edit):
    edit("edit", 1, {"text": TWO}, "spell")
    asyncio.run(Editor(studio.engine, reloaded := studio.reopen(project)).edit(1, {"text": TWO}, "spell"))
    assert shown(reloaded) == shown(project)


def test_text_that_cannot_be_spoken_is_kept_and_holds_up_the_export(studio, project, edit):
    edit("edit", 1, {"text": "Wait [pause 99s] here."})
    edit("configure", {}, options={"dictionary": {"a": "b"}})
    assert "at most 30 s" in studio.render(project).by_id[1].problem
    with pytest.raises(InputError, match="no take yet, from 'Wait"):
        voice_track.whole(project)


def test_a_take_comes_back_with_its_own_pause(studio, project, edit):
    original = shown(project)[0]
    edit("edit", 1, {"text": "The lights went out at last. [pause 2s]"})
    paused = shown(studio.render(project))[0]
    for take, expected in ((0, original), (1, paused)):
        edit("choose", 1, take)
        assert (shown(project)[0], project.current(project.by_id[1])) == (expected, take)
    assert (original[3], paused[3]) == (0.6, 2)


def test_keeping_a_take_keeps_a_pause_that_was_added_since(project, edit):
    edit("edit", 2, {"text": "Nobody came that night. [pause 2s]"})
    edit("choose", 2, 0)
    assert shown(project)[1] == ("Nobody came that night. [pause 2s]", "Nobody came that night.", "", 2)


def test_a_take_of_words_that_have_moved_to_another_segment_is_refused(project, edit):
    edit("edit", 1, {"text": TWO})
    with pytest.raises(InputError, match="divided"):
        edit("choose", 1, 0)
    asyncio.run(project.undo())
    assert edit("choose", 1, 0) == [1]
