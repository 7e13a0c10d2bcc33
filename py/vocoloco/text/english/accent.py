"""Rewrites an American pronunciation as British IPA, which is what the starter voice was trained on.

American English has merged several vowels that British keeps apart. The spelling often tells which is meant.
"""

import re
from dataclasses import dataclass


def table(pairs: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in pairs.split())


_VOWELS = table("AA=ɑː AE=a AH=ʌ AO=ɔː AW=aʊ AY=aɪ EH=ɛ ER=ɜː EY=eɪ IH=ɪ IY=iː OW=əʊ OY=ɔɪ UH=ʊ UW=uː")
_BEFORE_SILENT_R = table("IH=iə IY=iə EH=eə UH=ʊə AY=aɪə AW=aʊə")
_CONSONANTS = table("CH=tʃ DH=ð G=ɡ HH=h JH=dʒ NG=ŋ R=ɹ SH=ʃ TH=θ Y=j ZH=ʒ")


@dataclass(frozen=True)
class _Vowel:
    name: str
    stress: str
    letters: str  # empty where the spelling cannot be lined up with the sounds
    before: list[str]
    after: list[str]
    word: str

    def is_followed_by(self, *names: str) -> bool:
        return bool(self.after) and self.after[0] in names


def british(word: str, phones: list[str]) -> str:
    """`word` is in lower case, and `phones` is ARPAbet."""
    names = [phone.rstrip("012") for phone in phones]
    places = [index for index, name in enumerate(names) if name in _VOWELS]
    stresses = "".join(phones[index][2:] or "0" for index in places)
    letters = _vowel_letters(word, len(places))

    sounds = []
    for index, name in enumerate(names):
        following = names[index + 1] if index + 1 < len(names) else ""
        if name in _VOWELS:
            syllable = places.index(index)
            vowel = _Vowel(name, stresses[syllable], letters[syllable], names[:index], names[index + 1 :], word)
            sounds.append(_glide(vowel) + _stress_mark(stresses, syllable) + _sound(vowel))
            sounds.append("ɹ" if name == "ER" and following in _VOWELS else "")
        elif name == "N" and following in ("K", "G"):
            sounds.append("ŋ")
        elif name != "R" or following in _VOWELS:
            sounds.append(_CONSONANTS.get(name, name.lower()))
    return "".join(sounds)


def _vowel_letters(word: str, count: int) -> list[str]:
    without_silent_e = re.sub(r"(?<=[^aeiou])e(?=(?:s|d|ly|ments?|ful|less)?$)", "", word)
    for spelling in (word, without_silent_e):
        groups = re.findall(r"[aeiouy]+w?", spelling.replace("qu", "q"))
        if len(groups) == count:
            return groups
    return [""] * count


def _stress_mark(stresses: str, syllable: int) -> str:
    if stresses[syllable] == "1":
        return "ˈ"
    is_beside_main_stress = "1" in stresses[max(0, syllable - 1) : syllable + 2]
    return "ˌ" if stresses[syllable] == "2" and not is_beside_main_stress else ""


def _glide(vowel: _Vowel) -> str:
    """The y sound of "new" and "during"."""
    is_long_u = vowel.name == "UW" or (vowel.name == "UH" and vowel.is_followed_by("R"))
    is_after_t_d_n = vowel.before[-1:] in (["T"], ["D"], ["N"])
    return "j" if is_long_u and is_after_t_d_n and vowel.letters in ("u", "ue", "ew", "eu") else ""


def _sound(vowel: _Vowel) -> str:
    name = vowel.name
    if vowel.is_followed_by("R") and name in _BEFORE_SILENT_R:
        is_silent = len(vowel.after) == 1 or vowel.after[1] not in _VOWELS
        if is_silent or name == "UH" or (name in ("IH", "IY") and vowel.letters.startswith("e")):
            return _BEFORE_SILENT_R[name]
    if name == "AA" and not vowel.is_followed_by("R") and re.search("o|wa|wha|qua", vowel.word):
        return "ɒ"
    if name == "AO" and vowel.is_followed_by("F", "S", "TH", "NG", "G") and not re.search("a[uw]", vowel.word):
        return "ɒ"
    if vowel.stress == "0" and name == "IY":
        return "i" if vowel.after in ([], ["Z"], ["D"]) or vowel.is_followed_by("AH") else "ɪ"
    if vowel.stress == "0" and name in ("AH", "ER"):
        return _weak_vowel(vowel)
    return _VOWELS[name]


def _weak_vowel(vowel: _Vowel) -> str:
    if not vowel.before:
        return {"u": "ʌ", "e": "ɪ"}.get(vowel.letters, "ɐ")
    if vowel.name == "ER" or vowel.after in (["L"], ["L", "Z"]):
        return "ə"
    is_ending = vowel.after in (["D"], ["Z"], ["T"], ["T", "S"], ["S", "T"])
    is_prefix = vowel.before in (["R"], ["D"], ["B"], ["P", "R"])
    return "ɪ" if vowel.letters in ("i", "y") or (vowel.letters == "e" and (is_ending or is_prefix)) else "ə"
