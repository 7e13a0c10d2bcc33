"""Folds a word to the letters that a language's rules can read."""

import unicodedata

from vocoloco.text.phonemes.alphabet import table

# Letters that are not a plain one with an accent.
_LOOKALIKES = str.maketrans(table("ß=ss æ=ae Æ=Ae œ=oe Œ=Oe ø=o Ø=O ł=l Ł=L đ=d Đ=D ð=th þ=th Þ=Th ı=i"))


def folded(word: str, kept: str = "") -> str:
    """ASCII letters and those in `kept`, with the apostrophes and hyphens that still join some."""
    word = unicodedata.normalize("NFC", word).translate(_LOOKALIKES)
    decomposed = "".join(letter if letter in kept else unicodedata.normalize("NFKD", letter) for letter in word)
    letters = "".join(
        each for each in decomposed if each in kept or each in "-'" or (each.isascii() and each.isalpha())
    )
    return "-".join(part for part in letters.split("-") if part.strip("'"))
