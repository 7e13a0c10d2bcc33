"""Guesses the legacy encoding of a text.

charset-normalizer tells scripts apart, but has too little to go on where a few accents are all that differ: it reads
"Où est Zoë?" as Baltic. So text in Latin letters gets the encoding under which it keeps to one language's alphabet.
"""

import re
from collections import Counter
from collections.abc import Iterable

from vocoloco.text.languages.codes import find_language, language_names

_WESTERN = ("cp1252", "iso8859-15", "mac-roman", "cp850")
_CENTRAL = ("cp1250", "iso8859-2")
# Languages, their letters beyond ASCII, and their encodings. The commonest come first, and win a tie.
_ALPHABETS = (
    ("en fr", "àâçéèêëîïôœùûü", _WESTERN),
    ("es gl eu", "áéíñóúü¡¿ªº", _WESTERN),
    ("de", "äöüßé", _WESTERN),
    ("pt", "áàâãçéêíóôõúªº", _WESTERN),
    ("it", "àèéìòù", _WESTERN),
    ("nl af", "áéèêëïóöü", _WESTERN),
    ("sv fi", "åäöé", _WESTERN),
    ("da no nb nn", "æøåé", _WESTERN),
    ("ca", "àçéèíïòóúü·", _WESTERN),
    ("pl", "ąćęłńóśźż", _CENTRAL),
    ("tr", "âçğıİîöşûü", ("cp1254",)),
    ("cs", "áčďéěíňóřšťúůýž", _CENTRAL),
    ("hu", "áéíóöőúüű", _CENTRAL),
    ("ro", "ăâîşţ", _CENTRAL),
    ("hr bs sl sr", "čćđšž", _CENTRAL),
    ("sk", "áäčďéíĺľňóôŕšťúýž", _CENTRAL),
    ("is fo", "áæðéíóöøúýþ", _WESTERN),
    ("et", "äõöüšž", ("cp1257", "cp1252")),
    ("lt", "ąčęėįšųūž", ("cp1257",)),
    ("lv", "āčēģīķļņšūž", ("cp1257",)),
    ("vi", "àáâăđèéêíóôơùúư\u0300\u0301\u0303\u0309\u0323", ("cp1258",)),
)
_OTHER_SCRIPTS = {
    "ru uk be bg mk sr": ("cp1251", "koi8-u", "cp866"),
    "zh yue": ("gb18030", "cp950"),
    "ja": ("cp932", "euc_jp"),
    "ko": ("cp949",),
    "ar arb arz ary fa ur": ("cp1256",),
    "el": ("cp1253", "iso8859-7"),
    "he yi": ("cp1255",),
    "th": ("cp874",),
}
_PUNCTUATION = "\xa0\xad‘’‚“”„«»–—…•€£°§©®™½¼×´"
# What a wrong encoding makes of a letter or a quotation mark: a sign or a capital in the middle of a word.
_BROKEN_WORD = re.compile(
    r"[^\W\d][‚“”„«»•€£°§©®™½¼×¡¿][^\W\d]|[a-z][À-ÖØ-Þ]|[‚“”„]{2}|(?i:(?<![aeiouyâăêôơư]))[\u0300-\u0323]"
)
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_SAMPLE_BYTES = 8000
_MOST_MISFITS = 0.2


def guess_encoding(content: bytes, language: str | None) -> str | None:
    """An encoding that reads every byte of `content`, if there is one."""
    code = find_language(language, language_names()) or language.lower() if language else None
    sample = _sample(content)
    every_encoding = {encoding for _, _, encodings in _ALPHABETS for encoding in encodings}
    possible = {encoding for encoding in every_encoding.union(*_OTHER_SCRIPTS.values()) if _reads(content, encoding)}
    # A language is often only a default, so it does not force an alphabet that the text plainly lacks.
    own = [encoding for codes, encodings in _OTHER_SCRIPTS.items() if code in codes.split() for encoding in encodings]
    own_misfits, own_latin = _best_alphabet(sample, possible, code)
    if code and own_misfits <= _MOST_MISFITS / 4:
        return own_latin
    misfits, latin = _best_alphabet(sample, possible)
    # Accents come singly, whereas other scripts fill whole words with high bytes.
    has_runs = sum(map(len, re.findall(rb"(?:[\x80-\xff][\x40-\x7e]?){3,}", sample))) * 2 > len(
        _NOT_ASCII.findall(sample)
    )
    if own := [encoding for encoding in own if encoding in possible]:
        is_latin = misfits <= _MOST_MISFITS and not has_runs
        return latin if is_latin else _best_script(sample, own) or own[0]
    if misfits <= _MOST_MISFITS or not has_runs:
        return latin
    others = [encoding for encodings in _OTHER_SCRIPTS.values() for encoding in encodings if encoding in possible]
    return _best_script(sample, others) or latin


def _sample(content: bytes) -> bytes:
    """The words that tell encodings apart, without the times and tags around them. No encoding has a space inside a
    character."""
    words = []
    size = 0
    for word in re.finditer(rb"[^\x00-\x3f]+(?:[0-9][\x81-\xfe][0-9][^\x00-\x3f]*)*", content):
        if not word[0].isascii():
            words.append(word[0])
            size += len(word[0])
            if size > _SAMPLE_BYTES:
                break
    return b" ".join(words)


def _reads(content: bytes, encoding: str) -> bool:
    try:
        content.decode(encoding)
    except UnicodeDecodeError:
        return False
    return True


def _best_alphabet(sample: bytes, possible: set[str], code: str | None = None) -> tuple[float, str | None]:
    """The encoding with the smallest share of characters that are foreign to one alphabet, and that share."""
    sample = sample[:_SAMPLE_BYTES]
    ranked = []
    for order, (codes, letters, encodings) in enumerate(_ALPHABETS):
        if code and code not in codes.split():
            continue
        native = letters + letters.upper() + _PUNCTUATION
        for rarity, encoding in enumerate(encodings):
            if encoding in possible:
                text = sample.decode(encoding)
                counts = Counter(re.findall(r"[^\x00-\x7f]", text))
                misfits = sum(count for character, count in counts.items() if character not in native)
                share = (misfits + len(_BROKEN_WORD.findall(text))) / max(counts.total(), 1)
                ranked.append((share, rarity, order, encoding))
    return (min(ranked)[0], min(ranked)[-1]) if ranked else (1.0, None)


def _best_script(sample: bytes, encodings: Iterable[str]) -> str | None:
    from charset_normalizer import from_bytes  # noqa: PLC0415

    def share(encoding: str, letters: str) -> float:
        text = re.sub(r"[\x00-\x7f]", "", sample.decode(encoding, "replace"))
        return len(re.findall(letters, text)) / max(len(text), 1)

    # The East Asian encodings accept one another's bytes, but only Japanese is full of kana, and Korean of Hangul.
    names = {}
    for encoding in encodings:
        if encoding in _OTHER_SCRIPTS["ja"] and share(encoding, "[ぁ-ヶ]") > 0.3:
            return encoding
        if encoding != "cp949" or share(encoding, "[가-힣]") > 0.8:
            names[encoding.replace("-", "_")] = encoding
    if not names:
        return None
    best = from_bytes(sample, cp_isolation=list(names), preemptive_behaviour=False, enable_fallback=False).best()
    return next((names[name] for name in names if name in best.could_be_from_charset), None) if best else None
