import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vocoloco.text.subtitles import MAX_CUES, MAX_SUBTITLE_BYTES, Cue, read_subtitles
from vocoloco.types.errors import InputError

CLEAN = "1\n00:00:01,000 --> 00:00:02,500\nOù est Zoë?\n\n2\n00:00:03,000 --> 00:00:04,000\nLà-bas,\nau fond.\n"
CUES = [(1, 2.5, "Où est Zoë?"), (3, 4, "Là-bas,\nau fond.")]


def read(text):
    return read_subtitles(text.encode(), "film.txt")


def timed(subtitles):
    return [(cue.start, cue.end, cue.text) for cue in subtitles.cues]


def srt(*texts):
    return "".join(f"{n}\n00:00:{n:02},000 --> 00:00:{n:02},900\n{text}\n\n" for n, text in enumerate(texts, 1))


def said(*texts):
    return [(cue.speaker, cue.text) for cue in read(srt(*texts)).cues]


SAVED_AS = {
    "BOM": "\ufeff" + CLEAN,
    "CRLF, a space between cues, no final newline": CLEAN.replace("\n\n", "\n \n").replace("\n", "\r\n").rstrip(),
    "CR": CLEAN.replace("\n", "\r"),
    "CRLF converted twice": CLEAN.replace("\n", "\r\r\n"),
    "double spaced": CLEAN.replace("\n", "\n\n"),
    "indented": "\n\n" + CLEAN.replace("\n", " \t\n  "),
    "no blank lines": CLEAN.replace("\n\n", "\n"),
    "no numbers": CLEAN[2:].replace("\n2\n", "\n"),
    "neither": CLEAN[2:].replace("\n\n2\n", "\n"),
    "a blank line after the times": CLEAN.replace("500\n", "500\n\n"),
    "dots": CLEAN.replace(",000", ".000").replace(",500", ".500"),
    "colons": CLEAN.replace(",000", ":000").replace(",500", ":500"),
    "no hours": CLEAN.replace("00:00:", "00:"),
    "short fields": CLEAN.replace("00:00:0", "0:0:").replace(",500", ",5").replace(",000", ",00"),
    "no fractions": CLEAN.replace(",000", ""),
    "a fraction that did not carry": CLEAN.replace("04,000", "03,1000"),
    "tight arrows": CLEAN.replace(" --> ", "-->"),
    "machine translated": CLEAN.replace("-->", "->").replace(":", ": "),
    "coordinates": CLEAN.replace("500\n", "500  X1:40 X2:600 Y1:20 Y2:50\n"),
    "numbers and text beside the times": CLEAN.replace("1\n00", "1 00").replace("500\n", "500 "),
}


@pytest.mark.parametrize("text", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_as_people_save_it_gives_the_clean_cues(text):
    subtitles = read(text)
    assert (timed(subtitles), subtitles.skipped) == (CUES, [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_encodings(encoding):
    texts = ["Où est Zoë?", "Elle est déjà partie à l’école.", "Très bien, ça ne fait rien.", "À bientôt, Hélène."]
    subtitles = read_subtitles(srt(*texts).encode(encoding), "film.srt")
    assert ([cue.text for cue in subtitles.cues], subtitles.is_guess) == (texts, encoding == "cp1252")


def test_a_guess_can_be_overridden():
    subtitles = read_subtitles(srt("Čaj").encode("cp1250"), "film.srt", encoding="windows-1250")
    assert (subtitles.cues[0].text, subtitles.encoding, subtitles.is_guess) == ("Čaj", "cp1250", False)


@pytest.mark.parametrize("style", ["srt", "vtt", "ass", "ssa"])
def test_what_pysubs2_writes_is_read(style):
    file = pysubs2.SSAFile()
    file.events = [pysubs2.SSAEvent(1230, 2500, r"{\i1}One,{\i0} two\Nthree"), pysubs2.SSAEvent(35e6, 35e6 + 10, "4")]
    assert timed(read(file.to_string(style))) == [(1.23, 2.5, "One, two\nthree"), (35000, 35000.01, "4")]


@pytest.mark.parametrize(
    "text",
    [
        "if a < b and c > d",
        "Press <Enter> for {x} or a[i] & R&D.",
        "The World Health Organization (WHO) agreed.",
        "I went there\n(with my dog)\nand came back.",
        "(This is an aside.)",
        "(a) comes first",
        "Note: it opens at 10:30.",
        "WARNING: wet floor",
        "Listen: no.",
        "-5 degrees",
        "It was late\n- or so I thought.",
        "input --> output",
        "1987",
        "It was in\n1987",
        "NOTE that it rains",
        "می‌روم",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert said(text, "End.", text) == [("", text), ("", "End."), ("", text)]


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ('{\\an8}<I>One</I> <font color="#f00">two</font><br/>three\\Nfour', "One two\nthree\nfour"),
        ("Tom &amp; Jerry&nbsp;&lt;i&gt; &#233;", "Tom & Jerry <i> é"),
        ("<c.loud>Ne<00:00:01.200>ver</c> <lang fr>ça</lang>", "Never ça"),
        ("<ruby>漢<rp>(</rp><rt>かん</rt><rp>)</rp>字<rt>じ</ruby>", "漢字"),
        ("[door slams] Who is it [sighs], then?", "Who is it, then?"),
        ("(LAUGHS) Fine. (dog barking)", "Fine."),
        ("I was (chuckles) there.", "I was there."),
        ("[car alarm\nwailing]\nRun!", "Run!"),
        ("♪ Row, row\nrow your\nboat ♪\nStop that.", "Stop that."),
        ("- [gasps]\n- What?", "What?"),
        ("（拍手）ありがとう", "ありがとう"),
        ("\u202bשלום!\u202c", "שלום!"),
    ],
)
def test_styling_and_sounds_are_removed(text, spoken):
    assert said(text) == [("", spoken)]


def test_speakers():
    assert said("<v.loud Dr. Ruiz>Hi.</v>\n<v Bo>Hello.") == [("Dr. Ruiz", "Hi."), ("Bo", "Hello.")]
    assert said("MAN 2 (on radio):\nOver.", ">> JO: Out.") == [("MAN 2", "Over."), ("JO", "Out.")]
    assert said("[Zoë]: Oui.", "Bien.") == [("Zoë", "Oui."), ("", "Bien.")]
    assert said("Anna: One.", "Ben: Two.") == [("Anna", "One."), ("Ben", "Two.")]
    assert said("田中：はい。", "ええ。", "田中：いいえ。")[2] == ("田中", "いいえ。")
    assert said("- Ready? - Yes.") == [("", "Ready?"), ("", "Yes.")]


def test_two_speakers_share_a_cue_by_length():
    cues = read("1\n00:00:10,000 --> 00:00:13,000\n- ANN: Going?\n-No.\n").cues
    assert cues == [Cue(10, 12, "Going?", "ANN", 2), Cue(12, 13, "No.", "", 2)]


def test_webvtt_blocks_and_settings():
    subtitles = read(
        "WEBVTT - a film\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nREGION\nid:low\n\nNOTE one\ntwo\n\n"
        "opening\n00:01.000 --> 00:02.000 align:start line:0%\nOne\n\n00:02.000 --> 00:03.000\n\nNOTE later\n\n"
        "00:03.000 --> 00:04.000\nTwo"
    )
    assert subtitles.cues == [Cue(1, 2, "One", line=14), Cue(3, 4, "Two", line=21)]
    assert [(entry.line, entry.reason) for entry in subtitles.skipped] == [(17, "it is empty")]


def test_rolling_captions_say_each_line_once():
    subtitles = read(
        "WEBVTT\n\n00:00:00.000 --> 00:00:02.000\n \nso<00:00:00.500><c> today</c>\n\n"
        "00:00:02.000 --> 00:00:02.010\nso today\n \n\n"
        "00:00:02.010 --> 00:00:04.000\nso today\nwe<00:00:03.000><c> bake</c>\n"
    )
    assert timed(subtitles) == [(0, 2, "so today"), (2.01, 4, "we bake")]
    assert [(entry.line, entry.reason) for entry in subtitles.skipped] == [(7, "it repeats line 3")]


def test_substation():
    subtitles = read(
        "[Script Info]\nTitle: a --> b\n\n[Events]\nFormat: Layer, Name, Start, End, Text\n"
        "Dialogue: 0,Mia,0:00:05.00,0:00:06.50,{\\k20}Well, {a note}yes\\hand\\nno\\Nmaybe\n"
        "Dialogue: 1,Mia,0:00:05.00,0:00:06.50,{\\bord0}Well, yes and no\\Nmaybe\n"
        "Comment: 0,,0:00:01.00,0:00:02.00,Check this\n"
        "Dialogue: 0,,0:00:01.00,0:00:02.00,{\\p1}m 0 0 l 9 9\n"
        "Dialogue: 0,,0:00:01.00,0:00:07.00,{\\p1}m 0 0{\\p0\\pos(1,2)}Sign\n"
        "Dialogue: 0,,soon,0:00:02.00,Lost\nDialogue: 0,Mia\n[Fonts]\nfontname: a.ttf\nM3!!\n"
    )
    assert subtitles.cues == [Cue(1, 7, "Sign", "", 10), Cue(5, 6.5, "Well, yes and no\nmaybe", "Mia", 6)]
    assert [(entry.line, entry.reason) for entry in subtitles.skipped] == [
        (7, "it repeats line 6"),
        (8, "it is a comment"),
        (9, "it is a drawing"),
        (11, "its times cannot be read"),
        (12, "some of its fields are missing"),
    ]


def test_a_damaged_format_line_gives_way_to_the_usual_one():
    text = "[Events]\nFormat: Layer, Start, Edn\nDialogue: 0,0:00:01.00,0:00:02.00,Default,Mia,0,0,0,,One, two"
    assert read(text).cues == [Cue(1, 2, "One, two", "Mia", 3)]


def test_every_skipped_cue_has_its_line_and_the_rest_are_sorted():
    blocks = [
        "Made by a fan",
        "1\n10:00:05,000 --> 10:00:09,000\nLate",
        "2\n00:00:04,000 --> 00:00:03,000\nBackward",
        "3\n00:00:61,000 --> 00:01:02,000\nToo many seconds",
        "4\nsoon --> later\nWords",
        "5\n00:00:05,000 --> 00:00:06,000",
        "6\n00:00:06,000 --> 00:00:07,000\n<i>[thunder]</i>",
        "7\n10:00:04,000 --> 10:00:06,000\nOverlapping",
        "Left over",
        "8\n101:00:00,000 --> 101:00:01,000\nFar",
        "9\n-00:00:01,000 --> 00:00:01,000\nEarly",
    ]
    subtitles = read("\n\n".join(blocks))
    assert timed(subtitles) == [(36004, 36006, "Overlapping"), (36005, 36009, "Late")]
    assert [(entry.line, entry.reason, entry.text.split("\n")[-1]) for entry in subtitles.skipped] == [
        (1, "it has no times", "Made by a fan"),
        (8, "it does not end after it starts", "Backward"),
        (12, "its times cannot be read", "Too many seconds"),
        (16, "its times cannot be read", "Words"),
        (20, "it is empty", ""),
        (23, "it has only sounds or music", "[thunder]"),
        (30, "it has no times", "Left over"),
        (33, "it ends after the limit of 100 hours", "Far"),
        (37, "its times cannot be read", "Early"),
    ]


@given(st.lists(st.sampled_from(["", "", "7", "word", "word", "0:01,0 --> 0:02,0", "0:09,0 --> 0:03,0", "0:x --> y"])))
def test_no_word_of_a_jumbled_file_vanishes(lines):
    lines = [f"word{index}x" if line == "word" else line for index, line in enumerate(lines)]
    subtitles = read("\n".join([*lines, "", "9:00,0 --> 9:01,0", "End"]))
    entries = subtitles.cues + subtitles.skipped
    text = " ".join(entry.text for entry in entries)
    assert all(text.count(line) == 1 for line in lines if line.startswith("word"))
    assert {number for number, line in enumerate(lines, 1) if "-->" in line} <= {entry.line for entry in entries}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: "", "film.txt has no subtitles"),
        (lambda: "Just a letter.", "film.txt has no subtitles"),
        (lambda: srt("♪♪"), "line 2 was skipped because it has only sounds"),
        (lambda: srt("a" * 6000), "limit of 5,000 characters"),
        (lambda: "0:01 --> 0:02\na\n" * (MAX_CUES + 1), "limit of 50,000 cues"),
        (lambda: "a" * (MAX_SUBTITLE_BYTES + 1), "limit of 20 MB"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(InputError, match=message):
        read(make())
