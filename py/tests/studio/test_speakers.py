"""From embeddings and channels to labelled words, and the corrections of them. No network runs."""

import asyncio
import io

import numpy as np
import pytest

from support.signals import noise
from vocoloco.audio.downmix import Downmixer
from vocoloco.engine.speakers.clustering import speakers_of
from vocoloco.engine.speakers.labelling import labelled
from vocoloco.storage.store import write_document
from vocoloco.studio.projects.backup import read_backup, write_backup
from vocoloco.studio.transcription.editor import TranscriptEditor
from vocoloco.studio.transcription.project import Paragraph, Transcription, TranscriptionHead
from vocoloco.types.errors import InputError
from vocoloco.types.transcript import TranscriptSegment, Turn, Word


def segment(text, start=0.0):
    """A word every 0.4 s."""
    return TranscriptSegment.of(
        [Word(f" {word}", start + 0.4 * n, start + 0.4 * n + 0.4) for n, word in enumerate(text.split())]
    )


def same_groups(first, second):
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))


@pytest.mark.parametrize(
    ("voices", "windows", "count"),
    [(1, 1, None), (1, 2, 3), (1, 90, None), (3, 90, None), (3, 90, 3), (6, 2000, None), (6, 2000, 6)],
)
def test_voices_are_grouped_across_blocks(voices, windows, count):
    random = np.random.default_rng(0)
    truth = np.repeat(random.permutation(np.arange(windows // 10 + 1) % voices), 10)[:windows]
    found = speakers_of(
        (random.normal(size=(voices, 192))[truth] + random.normal(size=(windows, 192))).astype("f4"), count
    )
    assert len(set(found)) == windows if count and count > windows else same_groups(truth, found)


@pytest.mark.parametrize(
    ("change", "is_exact", "first"),
    [
        (1.3, False, "Is it true?"),
        (1.9, False, "Is it true?"),
        (0.7, False, "Is it true?"),
        (2.0, True, "Is it true? Yes it"),
        (3.2, False, "Is it true? Yes it is quite true"),
    ],
)
def test_a_change_of_speaker_divides_a_segment_at_a_break_if_one_is_near(change, is_exact, first):
    whole = segment("Is it true? Yes it is quite true and all know it")
    (parts,) = labelled([whole], [Turn(0.2, change, 7), Turn(change, 4, 3)], is_exact=is_exact)
    assert [(part.speaker, part.text) for part in parts] == [
        ("Speaker 1", first),
        ("Speaker 2", whole.text.removeprefix(f"{first} ")),
    ]
    assert parts[0].words + parts[1].words == whole.words


def test_a_call_is_told_by_its_channels_despite_crosstalk_and_a_faint_side():
    mixer, voice = Downmixer(), noise(8000 * 3)
    for gains in [(1, 0.1), (0.0005, 0.0001), (0.003, 0.03), (1, 0.1)]:
        list(mixer.push(np.outer(voice, gains).astype("f4"), 8000))
    list(mixer.flush())
    assert mixer.channels.turns() == [(0, 3, 0), (6, 9, 1), (9, 12, 0)]


@pytest.fixture
def project(studio):
    async def make():
        parts = [segment("Is it true? Yes it is."), segment("I saw it.", 3), segment("Thank you.", 5)]
        items = [Paragraph(number, **vars(part)) for number, part in enumerate(parts, 1)]
        head = TranscriptionHead(title="Talk", model="whisper-tiny")
        async with studio.project_store.new_folder() as folder:
            return await Transcription.unsaved(studio.project_store.store, head, items).save_as(folder)

    return asyncio.run(make())


class Ears:
    async def speaker_turns(self, *_):
        return [Turn(0, 1.2, 0), Turn(1.2, 4.5, 1), Turn(5, 6, 0)]


def script(project):
    return " | ".join(f"{part.speaker}: {part.text}" for part in project.transcript().segments)


def test_speakers_are_found_renamed_given_words_and_merged_and_each_is_undone(studio, project):
    editor, states = TranscriptEditor(project), []
    for step, expected in [
        (editor.edit(3, {"speaker": "Ann"}), ": Is it true? Yes it is. | : I saw it. | Ann: Thank you."),
        (
            project.find_speakers(Ears(), "auto"),
            "Ann: Is it true? | Speaker 2: Yes it is. | Speaker 2: I saw it. | Ann: Thank you.",
        ),
        (
            editor.rename_speaker("Speaker 2", " Bo "),
            "Ann: Is it true? | Bo: Yes it is. | Bo: I saw it. | Ann: Thank you.",
        ),
        (
            editor.give_words((4, 2), (2, 0), "Cy"),
            "Ann: Is it true? | Bo: Yes it | Cy: is. | Cy: I | Bo: saw it. | Ann: Thank you.",
        ),
        (
            editor.rename_speaker("Cy", "Bo"),
            "Ann: Is it true? | Bo: Yes it | Bo: is. | Bo: I | Bo: saw it. | Ann: Thank you.",
        ),
    ]:
        states.append(script(project))
        asyncio.run(step)
        assert script(project) == script(studio.reopen(project)) == expected
    assert [part.speaker for part in project] == ["Ann", "Bo", "", "", "", "Ann"]
    asyncio.run(write_backup(project, file := io.BytesIO()))
    assert script(asyncio.run(read_backup(studio.project_store, file, "a"))) == expected
    for state in reversed(states):
        asyncio.run(project.undo())
        assert script(project) == state
    with pytest.raises(InputError, match="needs a name"):
        asyncio.run(editor.rename_speaker("Ann", " "))


def test_words_that_are_given_away_do_not_take_the_unnamed_rest_along(project):
    asyncio.run(TranscriptEditor(project).give_words((2, 0), (2, 2), "Bo"))
    assert script(project) == ": Is it true? Yes it is. | Bo: I saw it. | Unknown: Thank you."


def test_the_turns_of_channels_in_format_1_are_read(project):
    asyncio.run(write_document(project.store, project.id, "turns.json", b'{"format":1,"turns":[[0,2.4,1],[3,6,0]]}'))
    asyncio.run(project.find_speakers(None, "channels"))
    assert [part.speaker for part in project] == ["Speaker 1", "Speaker 2", ""]


def test_only_whole_words_are_replaced_if_asked(project):
    asyncio.run(TranscriptEditor(project).replace_all("i", "We", whole_words=True))
    assert project.transcript().text == "Is it true? Yes it is. We saw it. Thank you."
