"""Writes English in IPA the way espeak's British voice does, which is what the starter voice expects."""

import re

from vocoloco.text.english.lexicon import Lexicon


def _table(pairs: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in pairs.split())


_VOWELS = _table("AA=ɑː AE=a AH=ʌ AO=ɔː AW=aʊ AY=aɪ EH=ɛ ER=ɜː EY=eɪ IH=ɪ IY=iː OW=əʊ OY=ɔɪ UH=ʊ UW=uː")
_UNSTRESSED = _table("AH=ə ER=ə IY=i")
_BEFORE_SILENT_R = _table("IH=iə IY=iə EH=eə UH=ʊə AY=aɪə AW=aʊə")
_CONSONANTS = _table("CH=tʃ DH=ð G=ɡ HH=h JH=dʒ NG=ŋ R=ɹ SH=ʃ TH=θ Y=j ZH=ʒ")
_STRESS_MARKS = {"1": "ˈ", "2": "ˌ"}
_WEAK_FORMS = _table("a=ɐ an=ɐn the=ðə to=tə of=ɒv was=wɒz and=and for=fɔː")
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
        sounds = _british(dotted, lexicon.spell(dotted.replace(".", ""))) if dotted else _word(word, lexicon)
        if said.split(" ")[-1] == "ðə" and sounds.lstrip("ˈˌ")[:1] in set("aeiuɐɑɒɔəɛɜɪʊʌ"):
            said = said[:-1] + "ɪ"
        said += f" {sounds}"
    return said.strip()


def _word(word: str, lexicon: Lexicon) -> str:
    lower = word.lower()
    if lower in _WEAK_FORMS:
        return _WEAK_FORMS[lower]
    sounds = _british(lower, lexicon.pronounce(word))
    return re.sub("[ˈˌ]", "", sounds) if lower in _UNSTRESSED_WORDS and word != "US" else sounds


def _british(spelling: str, phones: list[str]) -> str:
    names = [phone.rstrip("012") for phone in phones] + ["", ""]
    sounds = []
    for index, phone in enumerate(phones):
        name, following = names[index : index + 2]
        if name in _VOWELS:
            is_r_silent = following == "R" and names[index + 2] not in _VOWELS
            vowel = _BEFORE_SILENT_R.get(name) if is_r_silent else None
            sounds.append(_STRESS_MARKS.get(phone[-1], "") + (vowel or _vowel(phone, following, spelling, index == 0)))
            if name == "ER" and following in _VOWELS:
                sounds.append("ɹ")
        elif name != "R" or following in _VOWELS:
            sounds.append(_CONSONANTS.get(name, name.lower()))
    return "".join(sounds)


def _vowel(phone: str, following: str, spelling: str, is_first: bool) -> str:
    name = phone[:2]
    if phone == "AH0" and is_first:
        return "ɐ"
    if name == "AA" and following != "R" and re.search("o|wa|wha|qua", spelling):
        return "ɒ"
    if name == "AO" and following in ("F", "S", "TH", "NG", "G") and not re.search("a[uw]", spelling):
        return "ɒ"
    return _UNSTRESSED[name] if phone.endswith("0") and name in _UNSTRESSED else _VOWELS[name]
