"""What a web address looks like, and which are worth saying."""

import re

SCHEME = r"(?:https?://|ftp://)"
# The private-use characters stand for entries of the dictionary.
LABEL = r"[a-z0-9\U000f0000-\U0010ffff][a-z0-9\0\U000f0000-\U0010ffff-]{0,40}+"
_SHORT = re.compile(rf"{SCHEME}?({LABEL}(?:\.{LABEL}){{1,4}}(?:/[a-z][a-z0-9-]*+){{0,2}})/?", re.IGNORECASE)
_LONGEST = 40
_WORDS_BEFORE = re.compile(r"[^\W\d_][^\n(\[]*\Z|[a-z,:] *\n *\Z")
_WORDS_AFTER = re.compile(r"[^\n)\].!?]*?[^\W\d_]")
_NEAR = 30


def is_spoken_address(address: re.Match[str]) -> bool:
    """Whether it is short, and part of a sentence: not alone on its line or in its brackets."""
    short = _SHORT.fullmatch(address[0].strip("<>"))
    if not short or len(short[1]) > _LONGEST:
        return False
    text, (start, stop) = address.string, address.span()
    return bool(
        _WORDS_BEFORE.search(text, max(0, start - _NEAR), start) or _WORDS_AFTER.match(text, stop, stop + _NEAR)
    )
