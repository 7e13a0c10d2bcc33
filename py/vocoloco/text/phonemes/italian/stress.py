"""Writes the accent that Italian spelling leaves out: which vowel is stressed, and whether an e or an o is open."""

import re
from functools import cache

from vocoloco.text.phonemes.italian.exceptions import ENTRIES

_WITHOUT_ACCENTS = str.maketrans("àèéìòóù", "aeeioou")
_ACCENTED = re.compile("[àèéìòóù]")
# The vowel at the heart of each syllable: not the i of "piano" or "mai", nor the u of "uomo" or "causa".
_NUCLEUS = re.compile("[aeo]|(?<![aeo])(?<![^qg]u)i(?![aeou])|(?<![aeo])u(?![aeo])(?<![qg]u(?=i))")
_CLITIC = "(?:[mtscv]i|l[oaie]|ne|gli|(?:[mtscv]e|glie)(?:l[oaie]|ne))"
# "Aperti" and "moderne" only look like an infinitive with its pronoun.
_LIKE_A_VERB = re.compile("(?<!tt|[nreiu]d|[gn]g|sc|iv)er(?:ti|ne)$")
# In each ending, the group is the stressed vowel. The first that matches wins.
_ENDINGS = [
    re.compile(f"(?:{ending})$")
    for ending in (
        "(?:log|graf|nom|sof|craz|arch|ter|ler|cer|zer|ger|ccher|pat|metr|terap|fob)(i)[ae]",
        f".([ae])ndo{_CLITIC}",
        ".([aei])r(?:[mtscv]e|glie)(?:l[oaie]|ne)",
        "..([aei])(?:te|mo)(?:[mcv]i|l[oa])",
        "([aei])vano|.([aei])rono|(e)bbero|([aeiou])(?:[lnrs]?sero|ssim[oaie])|(i)scono",
        ".([ai])bil[ei]|.(e)vol[ei]|.(e)sim[oaie]|(?:([aiu])gg?|(u)d)in[aei]",
        "([aeio])(?:log|graf|nom|nim|sof|fon|gen)(?:[oaie]|h[ie])|([aeio])metr[oi]",
        "tr(i)c[ei]|[fi]f(i)ci|[^qg]u(i)(?:[^aeiou]|sc)[aeio]",
        "([aeiou])[^aeiou]+(?:i(?:c[oai]|ch[ei])|ol[oaie]|ano)",
        "([aeiou])(?:[^aeiou]+|gli)ere|([aeiou])(?:[^aeiou]+|gli|cci|gu|i)ono",
    )
]
# What follows a stressed vowel that is open.
_OPEN_E = re.compile(
    "(?:(?<=i)e|(?<!m)e(?=nt)|e(?=n[dzs]|mp|ll|r[^aeiou]|st|bb|[aeiou]|[^aeiou]+i[aeo]|tt[oaie]$(?<=[fpgr]ett.))"
    "|e(?=[^aeiou]+[aeiou][^aeiou]+[aeiou]$)(?!van|sim|vol|sser))"
)
_OPEN_O = re.compile(
    "(?<=u)o|o(?=tt|cc|r[tmdzp]|st|ss|pp|ll|gli|[dftbp]|l[oaie]$|[aeiu]|[^aeiou]+i[aeo]|$)"
    "|o(?=[^aeiou]+[aeiou][^aeiou]+[aeiou]$)(?!nd)"
)


def with_accent(word: str) -> str:
    """`word` is in lower case, and has no apostrophe."""
    if _ACCENTED.search(word):
        return word
    if listed := _listed(word):
        return listed
    place = _stressed_place(word)
    if place is None:
        return word
    vowel = word[place]
    is_open = (_OPEN_E if vowel == "e" else _OPEN_O).match(word, place)
    accented = {"a": "à", "i": "ì", "u": "ù", "e": "è" if is_open else "é", "o": "ò" if is_open else "ó"}[vowel]
    return word[:place] + accented + word[place + 1 :]


def _listed(word: str) -> str | None:
    exceptions = _exceptions()
    if word in exceptions:
        return exceptions[word]
    # A verb keeps its stress before the -no of its plural, as in "àbitano", and before a pronoun, as in "avérlo".
    if word.endswith("ano") and (singular := exceptions.get(word[:-2])):
        return singular + "no"
    verb = re.fullmatch(f"(.+er){_CLITIC}?", word)
    if verb and (not _LIKE_A_VERB.search(word) or verb[1] + "e" in exceptions):
        return with_accent(verb[1] + "e")[:-1] + word[verb.end(1) :]
    return None


def _stressed_place(word: str) -> int | None:
    for ending in _ENDINGS:
        if (match := ending.search(word)) and match.lastindex:
            return match.start(match.lastindex)
    nuclei = [match.start() for match in _NUCLEUS.finditer(word)]
    # "Parlai" and "andar" have lost, or never had, a syllable after the stress.
    is_on_last = re.search("[aeou]i$|[aeiou][rln]$", word) and not word.endswith(("qui", "gui"))
    if len(nuclei) > 1 and not is_on_last:
        return nuclei[-2]
    # "Mio" and "due".
    if hiatus := re.fullmatch("[^aeiouqgc]*([iu])[aeo]", word):
        return hiatus.start(1)
    return nuclei[-1] if nuclei else None


@cache
def _exceptions() -> dict[str, str]:
    words = [word for entry in ENTRIES for word in _forms(entry)]
    return {word.translate(_WITHOUT_ACCENTS): word for word in words}


def _forms(entry: str) -> list[str]:
    if not entry.endswith("-"):
        return [entry]
    stem = entry[:-1]
    endings = ["o", "a", "i", "e", *(["hi", "he"] if stem[-1] in "cg" else [])]
    return [stem + ending for ending in endings]
