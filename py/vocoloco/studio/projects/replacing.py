"""Find and replace, as every editor does it: in any case, and as plain text."""

import re
from collections.abc import Callable

from vocoloco.models.shared.speech_request import require_text
from vocoloco.types.errors import InputError


def replacer(wanted: str, replacement: str) -> Callable[[str], str]:
    require_text(replacement, 1000)
    if not wanted:
        raise InputError("There is nothing to find. Type it first.")
    pattern, plain = re.compile(re.escape(wanted).replace("\\ ", r"\s"), re.IGNORECASE), replacement.replace("\n", " ")
    return lambda text: pattern.sub(lambda _: plain, text)
