"""Reads the phonemes of an override, in dictionary IPA or in misaki's letters, into an accent's alphabet."""

import re
import unicodedata

from vocoloco.text.phonemes.alphabet import Rewrites, rewritten, table
from vocoloco.text.phonemes.pronunciation import Accent
from vocoloco.text.pronunciations.overrides import OVERRIDE
from vocoloco.types.errors import InputError

_VOWELS = "AIOQWYaeiouyæɑɐɒɔəɛɜɪʊʌᵻøœɯɤ"
_VOWEL = f"[{_VOWELS}]"
_SAYABLE = frozenset(_VOWELS + "Tbdfhjklmnpqrstvwxzðŋɡɹɾʃʒθʔʤʧʦʣβɣʝɲʎçʁχɥɸᵊˈˌː ")
# Syllable breaks, ties, and marks of detail that no voice was trained on.
_IGNORED = re.compile("[-.·‧‿|‖ˑʰʲʷˠˤ˞ʼ\u0300-\u036f]")
_VARIANTS = str.maketrans(
    table(
        "'=ˈ ’=ˈ ‘=ˈ ʹ=ˈ ′=ˈ ,=ˌ :=ː g=ɡ c=k ɚ=əɹ ɝ=ɜɹ ʳ=ɹ ɻ=ɹ ɽ=ɾ ʀ=ʁ ɫ=l ɬ=l ɭ=l ʍ=w ʋ=v ɰ=w ɦ=h ħ=h ɱ=m ɳ=n ɴ=n ʈ=t "
        "ɖ=d ɟ=ɡ ʂ=ʃ ɕ=ʃ ʐ=ʒ ʑ=ʒ ʨ=ʧ ʥ=ʤ ǝ=ə ɘ=ə ɵ=ə ɞ=ɜ ɨ=ᵻ ᵿ=ʊ ʉ=u ʏ=ʊ ɶ=œ ε=ɛ ɩ=ɪ ɷ=ʊ"
    )
)
_ONE_LETTER = table("tʃ=ʧ dʒ=ʤ aɪ=I ʌɪ=I ɑɪ=I aʊ=W ɑʊ=W eɪ=A ɛɪ=A ɔɪ=Y oɪ=Y oʊ=O əʊ=Q")
_PAIR = re.compile("|".join(_ONE_LETTER))

_ENGLISH: Rewrites = (
    (f"y(?=[ˈˌ]?{_VOWEL})", "j"),
    ("[rʁ]", "ɹ"),
    ("[xχq]", "k"),
    ("ai", "I"),
    ("au", "W"),
    ("ei", "A"),
    ("ou", "O"),
    ("oi", "Y"),
    ("aː", "ɑː"),
    ("[eɛ]ə", "ɛː"),
    # British dictionaries write the vowel of "bed" as e, but no word ends in it.
    ("e(?:ː|(?= |$))", "A"),
    ("oː?(?=ɹ)", "ɔː"),
    ("oː?", "O"),
    ("əː|[øœ]ː?", "ɜː"),
)
_NEAREST_ENGLISH = str.maketrans(table("e=ɛ y=u ɯ=u ɤ=ʌ ʦ=ts ʣ=dz β=b ɣ=ɡ ʝ=j ɲ=nj ʎ=lj ç=h ɥ=w ɸ=f ʔ=t"))
_SILENT_R = f"ɹ(?![ˈˌ]?[{_VOWELS}ᵊ])"
_NEAREST_ROMANCE = "æ=a ɑ=a ɐ=a ʌ=a ɒ=o ɜ=e ᵻ=i ᵊ=e Q=O ɹ=ɾ T=t ʔ=t"
_ACCENTS: dict[Accent, tuple[Rewrites, dict[str, str]]] = {
    "en-us": (
        (("([ɛɜ])ːɹ?", r"\1ɹ"), ("([ɪʊ])əɹ", r"\1ɹ"), ("ɪə", "iə")),
        table("ː= a=æ ɒ=ɑ Q=O ɾ=T"),
    ),
    "en-gb": (
        (
            (f"ɛː?{_SILENT_R}", "ɛː"),
            (f"[ɪi]ː?{_SILENT_R}", "ɪə"),
            (f"[ʊu]ː?{_SILENT_R}", "ʊə"),
            (f"(?<=[IW]){_SILENT_R}", "ə"),
            (_SILENT_R, ""),
            ("([ɑɔɜu]|(?<=[ˈˌ])i)(?![ːə])", r"\1ː"),
        ),
        table("æ=a O=Q ᵻ=ɪ ɾ=t T=t"),
    ),
    "es": ((), table(f"{_NEAREST_ROMANCE} ə=e ː=")),
    "it": ((), table(f"{_NEAREST_ROMANCE} ə=e")),
}


def require_phonemes(spoken: str) -> None:
    """Refuses an override that holds a symbol that no voice can say."""
    for word, written in OVERRIDE.findall(spoken):
        symbols = _symbols(written)
        if unknown := next((symbol for symbol in symbols if symbol not in _SAYABLE), None):
            raise InputError(
                f"No voice can say {unknown!r} in the phonemes /{written}/ for {word!r}. Write them in IPA, "
                "such as /ʃɪˈvɔːn/."
            )
        if not symbols.strip("ˈˌː "):
            raise InputError(f"/{written}/ gives no sound for {word!r}. Write it in IPA, such as /ʃɪˈvɔːn/.")


def in_alphabet(written: str, accent: Accent) -> str:
    """Passes over what `require_phonemes` refuses."""
    phonemes = " ".join("".join(filter(_SAYABLE.__contains__, _symbols(written))).split())
    # Dictionaries put stress before the syllable, and Kokoro directly before the vowel.
    phonemes = re.sub(f"([ˈˌ])([^{_VOWELS}ˈˌ ]*)({_VOWEL}?)", _before_vowel, phonemes)
    if accent in ("en-us", "en-gb"):
        phonemes = rewritten(phonemes, _ENGLISH).translate(_NEAREST_ENGLISH)
    else:
        phonemes = phonemes.replace("ts", "ʦ").replace("dz", "ʣ")
    # They leave a word of one syllable unmarked.
    if not re.search("[ˈˌ]", phonemes):
        phonemes = re.sub(f"(?<![^ ])([^{_VOWELS} ]*(?:[əɐᵻ][^{_VOWELS} ]*)*)(?![əɐᵻ])(?={_VOWEL})", r"\1ˈ", phonemes)
    rewrites, letters = _ACCENTS[accent]
    return rewritten(phonemes, rewrites).translate(str.maketrans(letters))


def _before_vowel(match: re.Match[str]) -> str:
    mark, onset, vowel = match.groups()
    return onset + mark + vowel if vowel else onset


def _symbols(written: str) -> str:
    text = unicodedata.normalize("NFD", written).replace("c\u0327", "ç").translate(_VARIANTS)
    text = re.sub("(.)[\u0329\u030d]", r"ᵊ\1", re.sub("[\u035c\u0361]", "", text.replace("˞", "ɹ")))
    return _IGNORED.sub("", _PAIR.sub(lambda pair: _ONE_LETTER[pair[0]], " ".join(text.split())))
