"""Tells a text's language where its script or its commonest words leave little doubt."""

import re
from collections import Counter

from vocoloco.text.languages.writing import HAN, HANGUL, KANA

_SAMPLE_CHARACTERS = 4000
# A script that most of the letters are in, and what must also appear. The first that fits decides.
_SCRIPTS = (
    ("ja", f"[{KANA}{HAN}]", "[ぁ-ゖァ-ヺ]"),
    ("yue", f"[{HAN}]", "[嘅咗喺唔哋冇]"),
    ("zh", f"[{HAN}]", "[这這们們个没吗嗎说么麼很他她你]|[的了是在有].*[的了是在有，]"),
    ("ko", f"[{HANGUL}]", ""),
    ("th", "[\u0e01-\u0e4e]", ""),
    ("lo", "[\u0e81-\u0ece]", ""),
    ("km", "[\u1780-\u17d3]", ""),
    ("el", "[\u0386-\u03ce]", ""),
    ("hy", "[\u0531-\u0587]", ""),
    ("ka", "[\u10d0-\u10ff]", ""),
    ("ta", "[\u0b82-\u0bcd]", ""),
    ("te", "[\u0c00-\u0c63]", ""),
    ("ml", "[\u0d00-\u0d63]", ""),
    ("gu", "[\u0a81-\u0ae3]", ""),
)
_SCRIPT_SHARE = 0.6
# A word that two languages share is listed under both. Under "" are neighbours' words, which only raise doubt.
_COMMON_WORDS = {
    "en": "the and of is was are were that this with for you your we they she he it his her have has had not but from "
    "what which would will been there their about at by my our be can who when than",
    "de": "der die das und ist nicht ein eine ich sie wir mit für auf dem den sich auch wird sind von zu im war hat "
    "aber noch nach bei aus wenn nur oder sehr heute guten ihr mir dir mich einen einem einer habe haben geht",
    "fr": "le les des est et une dans pour pas qui nous vous avec sur au aux je il elle sont du cette ont "
    "très suis avez été était bonjour merci",
    "es": "el los las y es una por con para del pero muy está son hay tiene fue más su que "
    "hola gracias buenos cómo qué estás estoy también había cuando",
    "pt": "os não uma com para do da dos das em são é foi você muito tem mais ao que",
    "it": "il gli che è di non una per con sono della nel alla anche ho più questo ciao grazie buongiorno molto perché",
    "nl": "het een van niet ik zijn op voor met dat ook wij hij naar heeft is was we of had",
    "ru": "и что это он она они был была было как его мы вы из только уже году",
    "uk": "і що це він вона вони був була було як його ми ви із тільки вже році",
    "fa": "است را این که به از می هم برای بود شد یک",
    "ur": "ہے ہیں میں کے کی کا اور سے نے کو تھا",
    "hi": "है हैं में और नहीं था थे यह से लिए",
    "": "og och ikke inte jeg jag att det på er är til har af av els amb és unha nie się vir het hulle ek "
    "се ще са това със",
}
_WORD = re.compile(r"(?:[^\W\d_]|[\u0900-\u0963])+")
_WORDS = {language: frozenset(words.split()) for language, words in _COMMON_WORDS.items()}
_COMMON_SHARE = 0.12


def guess_language(text: str) -> str | None:
    """None where there is doubt: a wrong guess would put one language's numbers into another's sentences."""
    sample = text[:_SAMPLE_CHARACTERS].lower()
    words = Counter(_WORD.findall(sample))
    if not sample.isascii():
        letters = "".join(words.elements())
        for language, script, sign in _SCRIPTS:
            if len(re.findall(script, letters)) > _SCRIPT_SHARE * len(letters) and re.search(sign, sample):
                return language
    found = {language: common.intersection(words) for language, common in _WORDS.items()}
    counts = Counter({language: sum(words[word] for word in common) for language, common in found.items()})
    (best, count), (second, _) = counts.most_common(2)
    # Only the words that the two do not share can tell them apart.
    own, rival = (sum(words[word] for word in found[a] - found[b]) for a, b in ((best, second), (second, best)))
    is_clear = len(found[best]) > 1 and count >= _COMMON_SHARE * words.total() and own >= max(1, 3 * rival)
    return best if is_clear and best else None
