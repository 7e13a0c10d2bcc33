"""What a voice that reads phonemes is given, what it passes over, and what the user is told."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vocoloco.text.normalise.spelling import raw_spoken
from vocoloco.text.script import Reading, raw_segment, segments, spoken, warnings
from vocoloco.types.errors import InputError

VOICE = Reading(lambda text: len(text) / 14, "en", reads_phonemes=True)


def notices(text, reading=VOICE, cast=None):
    return warnings(segments(text, reading, cast), reading, cast)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        (
            "en",
            "Hawaiʻi has α and β-rays, Δt, 5 ㎡ and 10⁶.",
            "Hawaii has alpha and beta-rays, delta t, five square meters and ten to the sixth.",
        ),
        ("en", "A ﬁne Ｗｉｄｅ 𝐁𝐨𝐥𝐝 Straße in Łódź, re\u0301sume\u0301.", "A fine Wide Bold Strasse in Lódź, résumé."),
        (
            "es",
            "¿El Sr. Muñoz tiene 21 años? ¡10⁶ & α!",
            "¿El señor Muñoz tiene veintiún años? ¡diez elevado a seis y alfa!",
        ),
        ("it", "Perché il Dott. Rossi ha 3 + 4 città?", "Perché il dottor Rossi ha tre più quattro città?"),
    ],
)
def test_what_has_a_reading_is_read(language, text, expected):
    reading = replace(VOICE, language=language)
    assert spoken(text, reading) == raw_spoken(text, language) == expected
    assert notices(text, reading) == []


def test_the_rest_is_passed_over_and_its_place_is_given():
    text = "The first sentence is plain. We took the night train to Moscow (Москва, Россия) and saw 東京 later. 你好。"
    assert [segment.spoken for segment in segments(text, VOICE)][
        1
    ] == "We took the night train to Moscow and saw later."
    (notice,) = notices(text)
    assert "“Москва, Россия” in segment 2 (…night train to Moscow (Москва, Россия) and saw" in notice
    assert "“東京” in segment 2" in notice
    assert "“你好” in segment 2" in notice


def test_a_greek_word_is_not_spelled_out():
    assert spoken("He wrote το καλόν here.", VOICE) == "He wrote here."


def test_the_notice_is_short_for_a_big_book():
    (notice,) = notices(f"He said the words {'語' * 300} once more. " * 1000)
    assert "and 995 more" in notice
    assert len(notice) < 800


def test_what_the_dictionary_or_another_voice_reads_is_not_reported():
    assert notices("We saw 東京 🎉 today.", replace(VOICE, dictionary={"東京": "Tokyo"})) == []
    assert notices("We met today.\n太郎: はい。", cast={"太郎": Reading(len, "ja")}) == []


@pytest.mark.parametrize("read", [segments, raw_segment])
def test_a_text_with_nothing_readable_is_refused(read):
    with pytest.raises(InputError, match=r"cannot read '世界'.*Latin alphabet"):
        read("世界。", VOICE)


@given(st.text(), st.sampled_from(["en", "es", "it"]))
def test_no_character_refuses_a_text(text, language):
    reading = replace(VOICE, language=language)
    found = segments(f"Go. {text}", reading)
    assert found[0].spoken.startswith("Go")
    assert all("\n" not in notice for notice in warnings(found, reading))
    assert raw_spoken(f"Go {text}", language).startswith("Go")


GERMAN = "Das ist ein schöner Tag, und wir gehen mit dem Hund in den Wald. "
ENGLISH = "This book is for the use of anyone who would like to have it. "


@pytest.mark.parametrize(
    ("text", "is_named", "is_warned"),
    [
        (GERMAN, False, True),
        (ENGLISH * 80 + GERMAN * 2000, False, True),
        (GERMAN, True, False),
        (ENGLISH * 20 + GERMAN, False, False),
    ],
    ids=["German", "after an English preface", "named", "a quotation"],
)
def test_a_text_in_another_language_gets_a_warning(text, is_named, is_warned):
    found = notices(text, replace(VOICE, is_language_named=is_named))
    assert [notice.startswith("The text seems to be in German") for notice in found] == [True] * is_warned
