"""`[word](/phonemes/)`, by which a user says how a word sounds. A voice that reads phonemes keeps it in its copy."""

import re

OVERRIDE = re.compile(r"\[([^\[\]\n]{1,100})\]\(/([^/()\n]{1,200})/\)")


def without_overrides(spoken: str) -> str:
    """The words alone, as a listener would write them down."""
    return OVERRIDE.sub(r"\1", spoken)
