"""Turns a sentence into the phonemes that the starter voice expects: words, weak forms and pauses."""

import re

from vocoloco.text.english.accent import british, table
from vocoloco.text.english.lexicon import Lexicon

_WEAK_FORMS = table("a=ɐ an=ɐn the=ðə to=tə of=ɒv was=wɒz and=and for=fɔː")
_UNSTRESSED_WORDS = frozenset(
    "i you he she it we they me him her us them my your his its our their am is are were be been has have had "
    "do does did will would shall should can could in on at by with from as or but if that than".split()
)
# An initialism with dots, a word (camelCase is several), or a mark that the voice pauses on.
_TOKEN = re.compile(r"((?:[A-Za-z]\.){2,})|((?:[A-Z]?[a-z]+|[A-Z]+s?(?![a-z]))(?:'[A-Za-z]+)*)|([.,;:!?]+(?!\w)|[,;])")
_PAUSES = re.compile(r"\s*(?:[—–()]|--+|\s-\s)\s*")


def to_phonemes(text: str, lexicon: Lexicon) -> str:
    """Takes the spoken form. Characters other than letters and punctuation are passed over."""
    said = ""
    for dotted, word, marks in _TOKEN.findall(_PAUSES.sub(", ", text)):
        if marks:
            said = said and said.rstrip(".,;:!?") + marks[0]
            continue
        sounds = british(dotted, lexicon.spell(dotted.replace(".", ""))) if dotted else _word(word, lexicon)
        if said.split(" ")[-1] == "ðə" and sounds.lstrip("ˈˌ")[:1] in set("aeiuɐɑɒɔəɛɜɪʊʌ"):
            said = said[:-1] + "ɪ"
        said += f" {sounds}"
    return said.strip()


def _word(word: str, lexicon: Lexicon) -> str:
    lower = word.lower()
    if lower in _WEAK_FORMS:
        return _WEAK_FORMS[lower]
    sounds = british(lower, lexicon.pronounce(word))
    return re.sub("[ˈˌ]", "", sounds) if lower in _UNSTRESSED_WORDS and word != "US" else sounds
