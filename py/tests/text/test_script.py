"""Splitting a text into segments: sentences, the cap, pauses, speakers, decoration and the dictionary."""

import re
import unicodedata
from dataclasses import replace
from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vocoloco.models.omnivoice.model import OmniVoice
from vocoloco.text.pronunciations.dictionary import require_dictionary
from vocoloco.text.script import Reading, segments, speakers, spoken, warnings
from vocoloco.types.errors import InputError


def seconds(text):
    return len(text) / 16


PLAIN = Reading(seconds, shortest=0)
ENGLISH = replace(PLAIN, language="en")
MERGING = Reading(seconds, "en")
JAPANESE_LINES = ["朝が来た", "窓を開ける", "風が入る", "風が入る", "鳥が鳴く", "お茶を飲む", "靴を履く", "駅へ歩く"]


def texts(text, reading=PLAIN):
    return [segment.text for segment in segments(text, reading)]


def said(text, reading=ENGLISH, cast=None):
    found = segments(text, reading, cast)
    assert "".join(segment.text for segment in found) == text
    return [(segment.spoken, segment.pause_after) for segment in found]


@pytest.mark.parametrize(
    "marked",
    [
        "Dr. Okafor packed 3.5 kg of rope, tape, etc. |Then she left.",
        '"Stop!" he said. |"Why?" |J. R. Smith came, e.g. by train.\n|Good',
        "The U.S. Army left the U.S. |Then came plan B. |It failed, and so did I. |Bob knew.",
        "See No. 5 and Fig. 2. |She said no. |Pi is 3.75. |It ran 5 m. |Dogs can.",
        "Well... maybe. |Wait… |No. . . never.",
        "hello there. |how are you, dr. who? |fine",
        "Go to https://example.org/a.b?c=1!x now. |**Done.** |See [the list. |Really](http://x.y/z.A) now.",
        "Am 3. Mai kam z. B. Dr. Weber zum 2. Treffen. |Das war 1987. |»Ach«, sagte er.",
        "« Bonjour ! » |M. Dupont est là ? |Oui.",
        "¿Vino la Sra. Ruiz? |¡Sí! |Vive en la Av. Sol.",
        "А. С. Пушкин жил на ул. Мойки. |Он писал.",
        "雨が止んだ。|「駅まで歩こうか？」と聞いた。|３．５キロだ!|行こう",
        "आज छुट्टी है। |डॉ. राम कल आएंगे॥ |ठीक",
        "آج چھٹی ہے۔ |کیا تم آؤ گے؟ |ہاں",
        "Բարև։ |Ինչպես ես: |Լավ",
        "ሰላም ነው። |እንዴት ነህ፧ |ደህና",
        "မင်္ဂလာပါ။ |နေကောင်းလား။",
        "សួស្តី។ |សុខសប្បាយទេ៕",
        "བཀྲ་ཤིས་བདེ་ལེགས། །|ཐུགས་རྗེ་ཆེ།",
        "Τι κάνεις; |Καλά. |So; it goes.",
        "გამარჯობა ყველას. |როგორ ხართ?",
        "วันนี้อากาศดีมากและฟ้าใส |นาย สมชายมีแมว 3 ตัวที่น่ารักมาก ๆ |เขามีความสุข",
        "A heading\n\n|A line\nthat wraps.",
        "It was late when the last train of the evening pulled into\r\nLondon, and nobody met us.\r\n\r\n|The end",
        "# Shopping\n|- two eggs\n  or three\n|- some milk\n|1. Pay up\n|2. go home",
        "The answer was no. |12 people left. |He loved art. |40 men came to no. 5 with us.",
        "It was so.[3] |Then he left.² |It cost 7s. 6d. in all--Mr. Fox paid.",
        "eggs\n|milk\n|bread",
        "<p>One thing</p>|<p>Another<br>|line</p>",
    ],
)
def test_sentences_end_at_each_scripts_own_marks(marked):
    assert texts(marked.replace("|", "")) == marked.split("|")


@pytest.mark.parametrize(("sentences", "count"), [(["雨が止んだ。", "駅まで歩こうか？"], 40), (["आज छुट्टी है। "], 60)])
def test_repeated_sentences_are_all_kept(sentences, count):
    assert texts("".join(sentences * count)) == sentences * count


@pytest.mark.parametrize("gap", ["\n", "   ", "  \n  ", "\u3000\u3000"])
def test_short_japanese_lines_are_sentences_and_keep_their_repeats(gap):
    assert [words for words, _ in said(gap.join(JAPANESE_LINES), PLAIN)] == [f"{line}。" for line in JAPANESE_LINES]


def test_wrapped_japanese_joins_without_a_space():
    line = "長い文章は画面の幅に合わせて途中で折り返されることがよくあり"
    assert spoken(f"{line}\nます。", PLAIN) == f"{line}ます。"


def test_a_text_without_punctuation_is_cut_between_words():
    words = [f"w{'o' * (index % 7)}rd" for index in range(700)]
    found = said(" ".join(words))
    assert [word for piece, _ in found for word in piece[:-1].split()] == words
    assert all(12 < seconds(piece) <= 20 and piece.endswith(",") and pause == 0.1 for piece, pause in found[:-2])
    assert found[-1][0].endswith("rd.")


def test_the_cap_counts_the_spoken_form_and_keeps_a_quantity_whole():
    text = "We counted it all twice and then paid Dr. Okafor $2.5 million for 777,777 kg of it"
    assert seconds(text) < 6
    for longest in (6, 7, 8):
        found = said(text, replace(ENGLISH, longest=longest))
        assert len(found) > 1
        assert " ".join(piece[:-1] for piece, _ in found) == spoken(text, ENGLISH)[:-1]


def test_a_long_sentence_is_cut_at_a_clause_and_the_first_is_kept_short():
    clause = "the tide came in over the flats and the boats swung round"
    sentence = f"Then {clause}, {clause}, {clause}, {clause}. "
    halves = [f"Then {clause}, {clause}, ", f"{clause}, {clause}. "]
    assert texts(sentence * 2, MERGING) == [*halves, sentence]
    assert texts(f"Yes. {sentence}", MERGING) == [f"Yes. {halves[0]}", halves[1]]
    assert texts(sentence * 2, replace(MERGING, longest=11))[2:] == halves


def test_short_pieces_join_a_neighbour():
    long = "This one is long enough."
    assert said("Yes.", MERGING) == [("Yes.", 0)]
    assert said(f"Yes. {long} {long}", MERGING) == [(f"Yes. {long}", 0.25), (long, 0)]
    assert said(f"{long} No.\n\n{long} Oh", MERGING) == [(f"{long} No.", 0.6), (f"{long} Oh.", 0)]
    assert said(f"Yes. [pause 2s] {long}", MERGING) == [("Yes.", 2), (long, 0)]
    assert said(f"Yes. {long}", replace(MERGING, longest=seconds(long))) == [("Yes.", 0.25), (long, 0)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One. Two.\n\nThree\n\n", [("One.", 0.25), ("Two.", 0.6), ("Three.", 0)]),
        ("One. [pause 1.5s] Two.[PAUSE 500ms]\n\nThree [pause]", [("One.", 1.5), ("Two.", 0.5), ("Three.", 1)]),
        ("One [pause 1,5 s] two [pause 0s]. Three", [("One,", 1.5), ("two.", 0), ("Three.", 0)]),
        ("🎉\n\n[pause 2] [pause 1s] One.", [("", 3), ("One.", 0)]),
        ("***\n\nOne.\n\n---\n\nTwo. 🎉", [("One.", 1.5), ("Two.", 0)]),
        ("A [pause for effect] here.", [("A [pause for effect] here.", 0)]),
    ],
)
def test_pauses(text, expected):
    assert said(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I.\n\n{0}\n\nNo.\n\n{0}", [("one.", 0.6), (None, 0.6), ("No.", 0.6), (None, 0)]),
        ("Act 1\n{0}\nNo.\n{0}", [("Act one.", 0.6), (None, 0.25), ("No.", 0.25), (None, 0)]),
        ("{0}\n# I\n{0}", [(None, 0.6), ("one.", 0.6), (None, 0)]),
        ("<h2>V</h2><p>No.</p><p>{0}</p>", [("five.", 0.6), ("No.", 0.6), (None, 0)]),
        ("I. The Long Road\n\nWho is at the door? I.", [("one. The Long Road.", 0.6), ("Who is at the door? I.", 0)]),
        ("V. Smith wrote it\n\n{0}", [("V. Smith wrote it.", 0.6), (None, 0)]),
    ],
)
def test_headings_and_short_paragraphs_stand_alone(text, expected):
    long = "This one is long enough."
    assert said(text.format(long), MERGING) == [(words or long, pause) for words, pause in expected]


@pytest.mark.parametrize(
    "mark", ["\n\n* * *\n\n", "\n***\n", "\r\n\r\n---\r\n\r\n", "\n\n#\n\n", "\n\n  ⁂\n\n", "<hr>"]
)
def test_a_scene_break_is_a_longer_pause(mark):
    assert said(f"One.{mark}Two.", MERGING) == [("One.", 1.5), ("Two.", 0)]
    assert said(f"One.{mark}Ann: Two.".replace(">A", ">\nA"), MERGING, {"Ann": MERGING})[0] == ("One.", 1.5)


def test_an_underlined_heading_is_no_scene_break():
    assert said("Rain\n----\n\nIt fell.") == [("Rain.", 0.6), ("It fell.", 0)]


@pytest.mark.parametrize("text", ["One [pause 31s]", "One [pause 20s] [pause 20s] two", "[pause 2 min] One"])
def test_a_pause_has_a_limit(text):
    with pytest.raises(InputError, match="at most 30 s"):
        segments(text, PLAIN)


def test_labels_in_the_cast_switch_the_speaker_and_the_reading():
    text = "They met.\nANN: I have 2.\nNote: no more.\n**Bo:** Ich habe 2.\n\nSo it ended.\n太郎：はい"
    cast = {"Ann": ENGLISH, "Bo": replace(MERGING, language="de"), "太郎": PLAIN}
    found = segments(text, MERGING, cast)
    assert "".join(segment.text for segment in found) == text
    assert [(segment.speaker, segment.spoken, segment.pause_after) for segment in found] == [
        ("", "They met.", 0.6),
        ("Ann", "I have two.", 0.25),
        ("Ann", "Note: no more.", 0.6),
        ("Bo", "Ich habe zwei.", 0.6),
        ("", "So it ended.", 0.6),
        ("太郎", "はい。", 0),
    ]
    assert said("Ann: Hello.") == [("Ann: Hello.", 0)]


def test_speakers_are_proposed_in_order():
    text = (
        "Ann: Hi.\n**Dr. Bo**: Hi.\nANN: So.\nShe said: no.\nhttps://x.org\nAt 10:30 we left\nराम: हाँ\nSpeaker 2: Yes"
        "\nChapter 2: Home"
    )
    assert speakers(text) == ["Ann", "Dr. Bo", "राम", "Speaker 2"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**Done** 🎉 see you soon 👋🏽", "Done see you soon."),
        ("Us 👨‍👩‍👧 in 🇬🇧, 1️⃣ ❤️ it", "Us in, it."),
        (
            "## A _fine_ `day` ##\n> ~~Not~~ snake_case, *3* cats, 2 * 3",
            "A fine day. Not snake_case, three cats, two times three.",
        ),
        ("Read [the guide](https://x.org/a_(b)) (www.x.org), <b>now</b>&nbsp;&amp; go.", "Read the guide, now and go."),
        ("See https://example.org/7?a=1.", "See."),
        ("| Fruit | Count |\n|---|---|\n| Figs | 3 |", "Fruit, Count. Figs, three."),
        ("Ha [laughter] [sic] <|text_end|> <Enter>", "Ha [sic] <|text_end|> <Enter>."),
        ("\ufeffso\xadft   and\tclean\0", "soft and clean."),
        ("Wait [pause 2s] here", "Wait, here."),
        ("🎉", ""),
        ("We don´t mind, she`ll stay if we`re quick, I canʼt", "We don't mind, she'll stay if we're quick, I can't."),
        ("By hand¹ in 1890,² as Fox[12] says [4, 5] here.[a]", "By hand in eighteen ninety, as Fox says here."),
        ("[T]he word[s] of [1845], x[3]", "[T]he word[s] of [eighteen forty-five], x[three]."),
        ("Go to www.example.org today", "Go to W W W dot example dot org today."),
        ("See https://bbc.co.uk/news/.", "See bbc dot co dot U K slash news."),
        ("Mail ann.lee@my-site.com", "Mail ann dot lee at my dash site dot com."),
        ("Done.\nhttps://example.org\nNext", "Done. Next."),
        ("a horse_man_", "a horseman."),
    ],
)
def test_decoration_leaves_the_spoken_copy(text, expected):
    assert spoken(text, ENGLISH) == expected


def test_supported_tags_stay_whole():
    reading = replace(ENGLISH, tags=frozenset({"laughter", "take-2"}), dictionary={"laughter": "mirth"})
    assert spoken("[Laughter] laughter [take-2] [sigh] 2", reading) == "[laughter] mirth [take-2] two."
    assert spoken("Ha <|sfx:laughter|> <|emotion:anger|>yes", reading) == "Ha [laughter] yes."


@pytest.mark.parametrize("text", ["", " \n", "🎉🎉", "***", "[pause 1s]", "https://example.org", "?!", "[laughter]"])
def test_nothing_speakable_is_refused(text):
    with pytest.raises(InputError, match="nothing that can be spoken"):
        segments(text, ENGLISH)


@pytest.mark.parametrize(
    "closed", ["雨だ。", "下雨了。", "छुट्टी है।", "چھٹی ہے۔", "مرحبا.", "Բարև։", "ሰላም።", "ពី។", '"Hi".']
)
def test_a_sentence_is_closed_in_its_own_script(closed):
    assert spoken(closed[:-1], PLAIN) == spoken(closed, PLAIN) == closed


@pytest.mark.parametrize("language", ["fa", None])
def test_persian_keeps_its_joiners_and_reads_its_digits(language):
    first, second = "من فردا ساعت ۸ به کتابخانه می\u200cروم.", "تو هم می\u200cآیی؟"
    found = said(f"{first} {second}", replace(PLAIN, language=language))
    assert found == [(first.replace("۸", "هشت"), 0.25), (second, 0)]


def test_accents_stay_for_every_voice():
    assert spoken("Müller’s café", ENGLISH) == "Müller’s café."
    assert spoken("Müller’s 2nd café", replace(PLAIN, reads_phonemes=True)) == "Müller's second café."


DICTIONARY = {
    "sql": "sequel",
    "sql server": "the server",
    "US": "you ess",
    "us": "uss",
    "C#": "C sharp",
    "a": "sql",
    "Inc.": "Ink",
    "東京": "とうきょう",
    "🎉": "hooray",
    "café": "caffay",
    "3": "drei",
    "서울": "Seoul",
    "Ⅴ": "5",
    "राम": "Ram",
    "don": "dawn",
    "x.org": "ex org",
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SQL, **Sql**  Server, SQL\nserver, MySQL, sql's", "sequel, sequel Server, the server, MySQL, sequel's."),
        ("US us Us", "you ess uss uss."),
        ("a C# 🎉 Ⅴ", "sql C sharp hooray five."),
        ("Acme Inc. sold. Acme Inc. Then", "Acme Ink sold. Acme Ink. Then."),
        ("私は東京でSQLを", "私はとうきょうでsequelを。"),
        ("cafe\u0301 cafés don't 3 3.3 33", "caffay cafés don't drei three point three thirty-three."),
        ("서울은 동서울 राम रामा", "Seoul은 동서울 Ram रामा।"),
        ("x.org or https://x.org/sql", "ex org or."),
    ],
)
def test_the_dictionary_replaces_whole_words_once(text, expected):
    assert spoken(text, replace(ENGLISH, dictionary=DICTIONARY)) == expected


@pytest.mark.parametrize(
    "entries", [["a"], {"a": 1}, {1: "a"}, {"a": "?"}, {"a": "b\0"}, dict.fromkeys(map(str, range(5001)), "a")]
)
def test_a_bad_dictionary_is_refused(entries):
    with pytest.raises(InputError, match="dictionary"):
        require_dictionary(entries)


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("We have 12.", None, []),
        ("Kuusi 12", None, ["12 .* language is unknown"]),
        ("১২ টি", "bn", ["no number rules for Bengali"]),
        ("Dne 3. května", "cs", ["rules for Czech do not cover"]),
        ("Ẹ n lẹ 12", "yo", ["no number rules for Yoruba", "only 15.66 hours of Yoruba.*native"]),
    ],
)
def test_warnings(text, language, expected):
    reading = replace(PLAIN, language=language, training_hours=language and OmniVoice.training_hours(language))
    notices = warnings(segments(text, reading), reading)
    assert all(re.search(pattern, notice) for pattern, notice in zip(expected, notices, strict=True))


LETTERS = ["a", "Word", "é", "e\u0301", "語", "の", "カ", "क्षि", "है", "می\u200cر", "ที่", "น้ำ", "한", "Ω", "ሰ", "ស្តី"]
MARKS = [*" .,!?;:\n。、।۔؟\"'()-—", "  ", ". ", "\n\n", "\r\n"]
MARKUP = [
    *"0123456789$%*_#<>[]|&\0\4۸",
    "Dr. ",
    "[a](/ˈeɪ/)",
    "\n***\n",
    "⁶",
    "👋🏽",
    "[pause 1ms]",
    "[sigh]",
    "http://x.y/",
    "\nAnn: ",
    "<br>",
    " km",
]
PROSE = st.lists(st.sampled_from(LETTERS * 2 + MARKS), min_size=20, max_size=150).map("".join)
ANYTHING = st.lists(st.sampled_from(LETTERS + MARKS + MARKUP) | st.characters(), min_size=20, max_size=150).map("".join)


@settings(max_examples=200)
@given(ANYTHING, st.sampled_from([None, "en", "de", "ru", "zh", "fa", "yo"]), st.floats(2, 6), st.booleans())
def test_any_text_adds_up_and_respects_the_cap(text, language, longest, reads_phonemes):
    text = f"Go {text}"
    reading = Reading(
        seconds, language, longest, tags=frozenset({"sigh"}), dictionary={"word": "term"}, reads_phonemes=reads_phonemes
    )
    found = segments(text, reading, {"Ann": reading})
    assert "".join(segment.text for segment in found) == text
    assert all(segment.text and 0 < seconds(segment.spoken) <= longest for segment in found)
    assert not any(re.search("[\0-\x1f]", segment.spoken) for segment in found)


@settings(max_examples=200)
@given(PROSE, st.floats(0.75, 4))
def test_every_letter_is_spoken_in_order_and_with_its_marks(text, longest):
    def letters(text):
        return [
            character for character in text if unicodedata.category(character) in ("Ll", "Lu", "Lo", "Mn", "Mc", "Cf")
        ]

    text = f"Go {text}"
    found = segments(text, Reading(seconds, "yo", longest))
    assert all(letters(segment.spoken) == letters(segment.text) for segment in found)
    assert all(seconds(segment.spoken) <= longest for segment in found)
    for place in accumulate(len(segment.text) for segment in found[:-1]):
        assert unicodedata.category(text[place]) not in ("Mn", "Mc", "Cf")
        assert text[place - 1] not in "\u200c\u094d\u17d2"


@pytest.mark.parametrize("unit", ["A short sentence, of 12 words. ", "word ", "語", "7", "a, ", "Oh. "])
def test_the_text_measured_grows_in_step_with_the_text(unit):
    def measured(characters):
        lengths = []
        segments(
            unit * (characters // len(unit)), Reading(lambda text: lengths.append(len(text)) or seconds(text), "en")
        )
        return sum(lengths)

    assert measured(20_000) <= 4.2 * measured(5_000)
