"""Find and replace, as every editor does it: in any case, and as plain text."""

import re
from collections.abc import Callable

from vocoloco.models.shared.speech_request import require_text
from vocoloco.types.errors import InputError


def replacer(wanted: str, replacement: str, *, whole_words: bool = False) -> Callable[[str], str]:
    require_text(replacement, 1000)
    if not wanted:
        raise InputError("There is nothing to find. Type it first.")
    escaped, plain = re.escape(wanted).replace("\\ ", r"\s"), replacement.replace("\n", " ")
    pattern = re.compile(rf"(?<!\w){escaped}(?!\w)" if whole_words else escaped, re.IGNORECASE)
    return lambda text: pattern.sub(lambda _: plain, text)
