import pytest
from hypothesis import given
from hypothesis import strategies as st

from vocoloco.text.languages.codes import language_names, require_language
from vocoloco.text.normalise.spelling import raw_spoken
from vocoloco.types.errors import InputError


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        (
            "In 1987 we paid $4,306.50.",
            "In nineteen eighty-seven we paid four thousand three hundred six dollars and fifty cents.",
        ),
        ("Dr. Müller’s 2nd café", "Doctor Müller's second café"),
        ("3.14 is 12% & -5", "three point one four is twelve percent and minus five"),
        ("at 9:05, £1 or €0.01", "at nine oh five, one pound or one cent"),
        ("the 1990s, 1 kg, agent 007", "the nineteen nineties, one kilogram, agent zero zero seven"),
        ("$2.5 million", "two point five million dollars"),
    ],
)
def test_spoken_form(text, spoken):
    assert raw_spoken(text, "en") == spoken


@given(st.text("0123456789.,:$£%- sthkg"))
def test_no_digit_is_left_unspoken(text):
    assert not any(character.isdigit() for character in raw_spoken(text, "en"))


def test_languages_are_found_by_code_tag_or_name():
    names = language_names()
    assert len(names) == 646
    assert all(require_language(code, names, "m") == code for code in names)
    assert [require_language(given, names, "m") for given in ("French", "EN", "pt-BR", None)] == [
        "fr",
        "en",
        "pt",
        None,
    ]
    with pytest.raises(InputError, match=r"Did you mean French \(fr\)"):
        require_language("Frensh", names, "m")
