"""`[word](/phonemes/)`, by which a user says how a word sounds. A voice that reads phonemes keeps it in its copy."""

import re
from collections.abc import Callable
from difflib import SequenceMatcher

from vocoloco.text.pronunciations.respelling import respelled

# As it stands in a spoken copy.
OVERRIDE = re.compile(r"\[([^\[\]\n]{1,100})\]\(/([^/()\n]{1,200})/\)")
# As people write it: perhaps across a wrapped line, and with an optional sound, as in /ka(r)/.
_WRITTEN = re.compile(r"(?<!!)\[([^\[\]]{1,100})\]\(/((?:[^/()]|\(\w\)){1,200}+)/\)")
# Many of these are also letters of Danish, Greek, Azerbaijani or Akan. The second kind are only ever phonetic.
_IPA_LETTER = re.compile("[\u0250-\u02af\u02d0æðŋθβχøœᵻᵊˈˌ]")
_ONLY_IPA_LETTER = re.compile("[ˈˌːɪʊʌɹɜɑɒɐɚɝɡʃʤʧɾᵻᵊ]")
# The capitals are misaki's diphthongs.
_ALL_IPA = re.compile("[a-zAIOQWY\u0250-\u036fæçðħŋθβχøœãẽĩõũᵻᵊ‿.'’:() -]+")
_ASCII_IPA = re.compile(r"[abd-pr-wzAIOQWY ]+")
_TYPED_STRESS_OR_LENGTH = re.compile(r"[a-z. ]*['’:][a-z.'’: ]*")
_SPELLED_CONSONANTS = str.maketrans("cqxz", "kkks", "aeiouyhw ")


def without_overrides(spoken: str) -> str:
    """The words alone, as a listener would write them down."""
    return OVERRIDE.sub(r"\1", spoken) if "](/" in spoken else spoken


def override(word: str, phonemes: str) -> str:
    """In the form that OVERRIDE matches."""
    word = " ".join(re.sub(r"[\[\]*`\0-\x08]", "", word).strip("_").split())
    phonemes = " ".join(re.sub(r"[/()\[\]\0-\x08]", "", phonemes).split())
    return f"[{word[:100]}](/{phonemes[:200]}/)" if word and phonemes else word


def replace_overrides(text: str, replacement: Callable[[re.Match[str]], str]) -> str:
    """Those in a written text, but not the links that have the same form. The groups are the word and its sound."""
    if "](/" not in text:
        return text
    return _WRITTEN.sub(lambda match: replacement(match) if _is_sound(match[1], match[2]) else match[0], text)


def spoken_override(written: re.Match[str]) -> str:
    return override(written[1], respelled(written[2], written[1]) or written[2])


def _is_sound(word: str, target: str) -> bool:
    """Whether `[word](/target/)` gives a sound, as /lid/ does for "lead", and not a page, as /guide/ does."""
    if _IPA_LETTER.search(target) or _TYPED_STRESS_OR_LENGTH.fullmatch(target) or respelled(target, word):
        return True
    if not _ASCII_IPA.fullmatch(target) or target.lower() in word.lower().split():
        return False
    written, said = (re.sub(r"(.)\1", r"\1", each.lower()).translate(_SPELLED_CONSONANTS) for each in (word, target))
    return SequenceMatcher(None, written, said).ratio() >= 0.5


def ipa_in(said: str, *, is_plain_latin: bool) -> str | None:
    """The phonemes, if that is what a dictionary entry gives. `is_plain_latin`: the language has no ə, ɛ or θ."""
    if marked := OVERRIDE.fullmatch(said):
        return marked[2]
    if re.fullmatch("/[^/]+/", said):
        return said[1:-1]
    bare = said.removeprefix("[").removesuffix("]")
    is_ipa = (_IPA_LETTER if is_plain_latin else _ONLY_IPA_LETTER).search(bare) and _ALL_IPA.fullmatch(bare)
    return bare if is_ipa else None
