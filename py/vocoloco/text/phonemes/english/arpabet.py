"""Rewrites American ARPAbet, which CMUdict and the guesser give, in the manner of each gold lexicon.

American English has merged several vowels that British keeps apart. The spelling often tells which is meant.
"""

import re
from dataclasses import dataclass

from vocoloco.text.phonemes.alphabet import Rewrites, rewritten, table

_AMERICAN_VOWELS = table("AA=ɑ AE=æ AH=ʌ AO=ɔ AW=W AY=I EH=ɛ ER=ɜɹ EY=A IH=ɪ IY=i OW=O OY=Y UH=ʊ UW=u")
_BRITISH_VOWELS = table("AA=ɑː AE=a AH=ʌ AO=ɔː AW=W AY=I EH=ɛ ER=ɜː EY=A IH=ɪ IY=iː OW=Q OY=Y UH=ʊ UW=uː")
_BEFORE_SILENT_R = table("IH=ɪə IY=ɪə EH=ɛː EY=ɛː UH=ʊə UW=ʊə OW=ɔː AY=Iə AW=Wə")
_CONSONANTS = table("CH=ʧ DH=ð G=ɡ HH=h JH=ʤ NG=ŋ R=ɹ SH=ʃ TH=θ Y=j ZH=ʒ")
_AMERICAN_HABITS: Rewrites = (
    ("ɹɹ", "ɹ"),
    ("(?<=[AIOWYiuæɑɔəɛɪʊʌɹ])tən(?=[dz]?$)", "ʔn"),
    ("(?<=[AIOWYiuæɑɔəɛɪʊʌɹ])t(?=[Oiəɪ])", "ɾ"),
    ("(?<=[^AIOWYiuɹ])əl(?=[dz]?$)", "ᵊl"),
)
_BRITISH_HABITS: Rewrites = (("ɹɹ", "ɹ"), ("(?<=[^AIQWYiɪʊːɹ])ə(?=l[dz]?$)|(?<=[tdszʃʒ])ə(?=n[dz]?$)", "ᵊ"))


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


def american(phones: list[str]) -> str:
    sounds = ""
    for phone in phones:
        name, stress = phone.rstrip("012"), phone[2:]
        if name not in _AMERICAN_VOWELS:
            sounds += _CONSONANTS.get(name, name.lower())
        elif stress in ("1", "2"):
            sounds += ("ˈ" if stress == "1" else "ˌ") + _AMERICAN_VOWELS[name]
        else:
            sounds += {"AH": "ə", "ER": "əɹ"}.get(name, _AMERICAN_VOWELS[name])
    return rewritten(_with_one_main_stress(sounds), _AMERICAN_HABITS)


def british(word: str, phones: list[str]) -> str:
    """`word` is in lower case."""
    names = [phone.rstrip("012") for phone in phones]
    places = [index for index, name in enumerate(names) if name in _BRITISH_VOWELS]
    stresses = "".join(phones[index][2:] or "0" for index in places)
    letters = _vowel_letters(word, len(places))

    sounds = []
    for index, name in enumerate(names):
        following = names[index + 1] if index + 1 < len(names) else ""
        if name in _BRITISH_VOWELS:
            syllable = places.index(index)
            vowel = _Vowel(name, stresses[syllable], letters[syllable], names[:index], names[index + 1 :], word)
            sounds.append(_glide(vowel) + _stress_mark(stresses, syllable) + _sound(vowel))
            sounds.append("ɹ" if name == "ER" and following in _BRITISH_VOWELS else "")
        elif name == "N" and following in ("K", "G"):
            sounds.append("ŋ")
        elif name != "R" or following in _BRITISH_VOWELS:
            sounds.append(_CONSONANTS.get(name, name.lower()))
    return rewritten(_with_one_main_stress("".join(sounds)), _BRITISH_HABITS)


def _with_one_main_stress(sounds: str) -> str:
    return sounds.replace("ˈ", "ˌ", max(0, sounds.count("ˈ") - 1))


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
        is_silent = len(vowel.after) == 1 or vowel.after[1] not in _BRITISH_VOWELS
        if is_silent or name == "UH" or (name in ("IH", "IY") and vowel.letters.startswith("e")):
            return _BEFORE_SILENT_R[name]
    if name == "AA" and not vowel.is_followed_by("R") and re.search("o|wa|wha|qua", vowel.word):
        return "ɒ"
    if name == "AO" and vowel.is_followed_by("F", "S", "TH", "NG", "G") and not re.search("a[uw]", vowel.word):
        return "ɒ"
    if vowel.stress == "0" and name == "IY":
        return "i" if vowel.after in ([], ["Z"], ["D"]) else "ɪ"
    if vowel.stress == "0" and name in ("AH", "ER"):
        return _weak_vowel(vowel)
    return _BRITISH_VOWELS[name]


def _weak_vowel(vowel: _Vowel) -> str:
    if not vowel.before:
        return {"u": "ʌ", "e": "ɪ"}.get(vowel.letters, "ə")
    if vowel.name == "ER" or vowel.after in (["L"], ["L", "Z"]):
        return "ə"
    is_ending = vowel.after in (["D"], ["Z"], ["T"], ["T", "S"], ["S", "T"])
    is_prefix = vowel.before in (["R"], ["D"], ["B"], ["P", "R"])
    return "ɪ" if vowel.letters in ("i", "y") or (vowel.letters == "e" and (is_ending or is_prefix)) else "ə"
