import io
import re
import unicodedata
from itertools import pairwise

import av
import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vocoloco.text.subtitles import Cue, build_cues, read_subtitles, spread_words, write_subtitles
from vocoloco.types.transcript import Word

AWKWARD = [
    "<i>not italic</i> and a < b > c",
    "{x} {\\an8} {y:i}",
    "C:\\new\\Notes\\home",
    "input --> output",
    "one\n\ntwo",
    "see\n7\n00:00:01,000 --> 00:00:02,000\nbelow",
    "&amp; R&D &#65;",
    "ANNA: not a label",
    "- one\n- two",
    "42",
    "it was\n42",
]
AWKWARD_CUES = [Cue(index, index + 0.5, text) for index, text in enumerate(AWKWARD)]
STYLES = pytest.mark.parametrize("style", ["srt", "vtt"])


def as_seen(text):
    """Format characters have no width, and full-width braces look like braces."""
    return "".join(each for each in unicodedata.normalize("NFKC", text) if unicodedata.category(each) != "Cf")


def spoken(text, seconds_per_word=0.3):
    words = re.findall(r" ?\S+", text)
    return [Word(word, index * seconds_per_word, (index + 1) * seconds_per_word) for index, word in enumerate(words)]


def test_the_files_are_plain_where_the_text_is():
    cues = [Cue(3599.9996, 36000.25, "He said: go.", "Zoë"), Cue(0, 1, "One\ntwo"), Cue(2, 3, " ")]
    assert write_subtitles(cues, "srt") == (
        "1\n00:00:00,000 --> 00:00:01,000\nOne\ntwo\n\n2\n01:00:00,000 --> 10:00:00,250\n[Zoë]: He said: go.\n\n"
    )
    assert write_subtitles(cues, "vtt") == (
        "WEBVTT\n\n00:00:00.000 --> 00:00:01.000\nOne\ntwo\n\n01:00:00.000 --> 10:00:00.250\n<v Zoë>He said: go.\n\n"
    )


@STYLES
def test_ffmpeg_shows_awkward_text_as_it_is(style):
    with av.open(io.BytesIO(write_subtitles(AWKWARD_CUES, style).encode())) as file:
        shown = [(packet.pts, as_seen(each.dialogue.decode())) for packet in file.demux() for each in packet.decode()]
    assert shown == [(cue.start * 1000, cue.text) for cue in AWKWARD_CUES]


def test_pysubs2_reads_awkward_text_as_it_is():
    events = pysubs2.SSAFile.from_string(write_subtitles(AWKWARD_CUES, "srt"))
    assert [as_seen(event.plaintext) for event in events] == AWKWARD
    events = pysubs2.SSAFile.from_string(write_subtitles(AWKWARD_CUES, "vtt"))
    assert [event.start for event in events] == [cue.start * 1000 for cue in AWKWARD_CUES]


_SYNTAX = [
    *"<>{}\\&;:-/ \n\n1Nié語ש",
    "-->",
    "<i>",
    "<v A>",
    "&lt;",
    "00:00:01,000",
    "NOTE",
    "WEBVTT",
    "JO: ",
    "- ",
    "→",
]
_TEXTS = st.lists(st.sampled_from(_SYNTAX), max_size=12).map(
    lambda parts: "\n".join(" ".join(line.split()) for line in "".join(parts).split("\n")).strip()
)


@STYLES
@given(st.lists(st.tuples(_TEXTS.filter(bool), st.sampled_from(["", "Zoë", "<b> & {c}", "dr. 7: x"])), min_size=1))
def test_text_and_speakers_come_back(style, rows):
    cues = [Cue(index, index + 1, *row) for index, row in enumerate(rows)]
    subtitles = read_subtitles(write_subtitles(cues, style).encode(), "a")
    assert ([(cue.text, cue.speaker) for cue in subtitles.cues], subtitles.skipped) == (rows, [])


def test_right_to_left_lines_keep_their_order_and_state_their_direction():
    cues = [Cue(0, 1, "PDF را می‌خوانم.\nتو هم؟"), Cue(1, 2, "She said שלום to me.")]
    assert "\n\u202bPDF را می‌خوانم.\u202c\n\u202bتو هم؟\u202c\n" in write_subtitles(cues, "srt")
    assert "\n\u200fPDF را می‌خوانم.\u200f\n" in write_subtitles(cues, "vtt")
    assert "\nShe said שלום to me.\n" in write_subtitles(cues, "srt")


def test_cues_break_at_sentences_and_lines_at_clauses():
    text = (
        "We left the harbour before dawn, and nobody saw us go. Dr. Okafor kept the only map in a tin box. "
        "By noon the wind had dropped so far that the sail hung like a curtain, and we took turns at the oars."
    )
    assert [cue.text for cue in build_cues(spoken(text))] == [
        "We left the harbour before dawn,\nand nobody saw us go.",
        "Dr. Okafor kept the only map in a tin box.",
        "By noon the wind had dropped so far\nthat the sail hung like a curtain,",
        "and we took turns at the oars.",
    ]


def test_a_long_pause_ends_a_cue():
    words = [Word("I", 0, 0.2), Word(" think", 0.2, 0.5), Word(" not.", 3, 3.2)]
    assert build_cues(words, "Ann") == [Cue(0, 1, "I think", "Ann"), Cue(3, 4, "not.", "Ann")]


def test_a_quick_cue_is_lengthened_towards_reading_speed():
    words = spoken("Thirty-four characters, to be read", 0.1)
    assert [build_cues(words, until=until)[0].end for until in (None, 1.5, 0.2)] == [2.0, 1.5, 0.5]
    assert build_cues(spread_words("雨が止んだので駅まで歩こう", 0, 1))[0].end == pytest.approx(2, abs=0.05)


def test_japanese_breaks_after_its_punctuation():
    words = spread_words("雨が止んだので、駅まで歩こうか？「うん、そうしよう」と彼女は笑って答えた。", 0, 6)
    assert [cue.text for cue in build_cues(words)] == [
        "雨が止んだので、駅まで歩こうか？",
        "「うん、そうしよう」と\n彼女は笑って答えた。",
    ]


_LATIN = [" a", " the", " harbour", " went,", " home.", " Dr.", " well", "-known", " " + "long" * 15, " two words", " "]
_JAPANESE = ["雨", "が", "止んだ。", "駅まで", "「はい」", "ちょっと、", "歩こうか？", "東京特許許可局" * 3]


@st.composite
def _timed_words(draw, vocabulary):
    rows = st.tuples(
        st.sampled_from(vocabulary), st.sampled_from([0, 0, 0, -0.1, 0.5, 3]), st.floats(0, 0.6) | st.just(9)
    )
    words, clock = [], 1.0
    for text, gap, seconds in draw(st.lists(rows, max_size=40)):
        words.append(Word(text, clock + gap, clock + gap + seconds))
        clock = words[-1].end
    return words


@pytest.mark.parametrize(("vocabulary", "line_characters"), [(_LATIN, 42), (_JAPANESE, 16)], ids=["Latin", "Japanese"])
@given(data=st.data())
def test_cues_keep_every_word_and_every_limit(vocabulary, line_characters, data):
    words = data.draw(_timed_words(vocabulary))
    cues = build_cues(words)
    assert "".join("".join(cue.text for cue in cues).split()) == "".join("".join(word.word for word in words).split())
    assert all(cue.end <= following.start for cue, following in pairwise(cues))
    for cue in cues:
        lines = cue.text.split("\n")
        assert 0 < round(cue.end - cue.start, 3) <= 7
        assert len(lines) <= 2
        assert all(0 < len(line) <= line_characters and line[0] not in " 、。？」っょ" for line in lines)


@given(st.text(st.sampled_from("ab .\n雨。「กี่เ👋") | st.characters(), min_size=1), st.floats(0, 9), st.floats(0, 9))
def test_spread_words_cover_the_text_and_the_time(text, start, seconds):
    words = spread_words(text, start, start + seconds)
    assert "".join(word.word for word in words) == text
    assert (words[0].start, words[-1].end) == (start, start + seconds)
    assert all(word.start <= word.end == following.start for word, following in pairwise(words))


def test_spread_words_keep_marks_and_punctuation_with_their_letters():
    assert [word.word for word in spread_words("Hi, you 「雨」だ。 เก่งดี", 0, 1)] == [
        *("Hi,", " you", " 「雨」", "だ。", " เก่", "ง", "ดี")
    ]
    assert spread_words("a bb", 0, 4) == [Word("a", 0, 1), Word(" bb", 1, 4)]
