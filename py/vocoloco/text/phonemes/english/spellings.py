"""Other ways to spell a word with the same sound: British, American, old or drawn out."""

import re
from collections.abc import Iterator

_VARIANTS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=\w\w)our", "or"),
        (r"(?<=\w\w)or(?=s?$|ed|ing|abl|ite|ful|less|er|hood|ly)", "our"),
        (r"(?<=\w{3}[iy])s(?=e|ing|ation|abl)", "z"),
        (r"(?<=\w{3}[iy])z(?=e|ing|ation|abl)", "s"),
        (r"(?<=\w[btvg])re(?=s?$)", "er"),
        (r"(?<=\w\w)ence", "ense"),
        (r"(?<=\w\w)ense", "ence"),
        (r"(?<=\w\w[aeiou])ll", "l"),
        (r"(?<=\w[aeiou])l(?=ful|ment|ness|s?$)", "ll"),
        (r"[ao]e(?=[^aeiou]+[aeiouy])", "e"),
        (r"(?<=\w{3})ogue", "og"),
        (r"(?<=dg)e(?=ment)", ""),
        (r"(?<=\w\w)xion", "ction"),
        (r"(?<=\w{3}[ia]c)k(?=s?$)", ""),
        (r"(?<=\w[aeiou])([ps])t$", r"\1\1ed"),
        (r"(?<=\w[aeiou](?:sh|ck))t$", "ed"),
        (r"(?<=\w{3}[^aeiou])ey(?=s?$|ed|ing)", "y"),
        (r"(?<=\w{3}[^aeiou])ible$", "able"),
        # Drawn out, as in "sooo" and "goood".
        (r"(\w)\1{2,}$", r"\1"),
        (r"(\w)\1{2,}", r"\1\1"),
        (r"(\w)\1{2,}", r"\1"),
        (r"^in(?=[cqtd]\w{3})", "en"),
        (r"^en(?=[cqtd]\w{3})", "in"),
    )
]


def other_spellings(word: str) -> Iterator[str]:
    for pattern, replacement in _VARIANTS:
        variant, count = pattern.subn(replacement, word)
        if count:
            yield variant
