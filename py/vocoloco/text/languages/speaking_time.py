"""How long a text takes to say, in Latin letters. The figures are OmniVoice's."""

import re
import unicodedata
from functools import lru_cache

# The time that a character takes, in Latin letters: by Unicode category, or failing that by script.
_CATEGORY_WEIGHTS = {"M": 0.0, "Z": 0.2, "P": 0.5, "S": 0.5, "N": 3.5}
_SCRIPT_WEIGHTS = {
    # Hebrew, Arabic, Thai, Lao
    1.5: re.compile(r"[\u0590-\u08ff\u0e00-\u0eff\ufb00-\ufdff\ufe70-\ufeff]"),
    # Indic scripts, Khmer, Myanmar
    1.8: re.compile(
        r"[\u0900-\u0dff\u0f00-\u109f\u1780-\u17ff\u1900-\u1c7f\u1cc0-\u1cff\ua800-\ua82f\ua880-\ua95f\ua980-\uaaff\uabc0-\uabff]"
    ),
    # kana
    2.2: re.compile(r"[\u1f00-\u30ff]"),
    # Hangul
    2.5: re.compile(r"[\u1100-\u11ff\u3130-\u318f\ua960-\ua97f\uac00-\ud7af]"),
    # Han, Ethiopic, Yi
    3.0: re.compile(r"[\u1200-\u139f\u3100-\u312f\u3190-\ua4cf\uab00-\uab2f\ud7b0-\ufaff\U00020001-\U0010ffff]"),
}


def text_weight(text: str) -> float:
    # Not sum(), which compensates for rounding from Python 3.12 on, and would change some lengths.
    total = 0.0
    for character in text:
        total += _character_weight(character)
    return total


@lru_cache(maxsize=4096)
def _character_weight(character: str) -> float:
    category = "M" if character == "\N{ARABIC TATWEEL}" else unicodedata.category(character)[0]
    if category in _CATEGORY_WEIGHTS:
        return _CATEGORY_WEIGHTS[category]
    return next((weight for weight, script in _SCRIPT_WEIGHTS.items() if script.match(character)), 1.0)
