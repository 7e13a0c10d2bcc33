"""The preset voices, and the style that one gives to a sentence."""

from collections.abc import Mapping

import numpy as np

from vocoloco.arrays import Floats
from vocoloco.models.presets import Preset
from vocoloco.text.phonemes import Accent

# A voice's table has a style for each length of sentence, up to the longest.
MAX_SYMBOLS, STYLE_CHANNELS = 510, 256

# By the first letter of a voice's name.
_ACCENTS: dict[str, tuple[Accent, str]] = {
    "a": ("en-us", "American"),
    "b": ("en-gb", "British"),
    "e": ("es", "Spanish"),
    "i": ("it", "Italian"),
}
# Each voice's grade, which is its makers'; the letters that it says in a second, pauses included; and the stock voice
# of OpenAI's API that it stands in for.
_VOICES = """
af_heart A 18 alloy
af_bella A- 18 coral
af_nicole B- 11
bf_emma B- 19
am_michael C+ 17 cedar
af_aoede C+ 19 shimmer
af_kore C+ 18 sage
af_sarah C+ 18 marin
am_fenrir C+ 19 verse
am_puck C+ 19 ash
bm_george C 15 ballad
bm_fable C 15 fable
bf_isabella C 15
af_alloy C 15
af_nova C 15 nova
if_sara C 15
im_nicola C 15
af_sky C- 15
bm_lewis D+ 15
af_jessica D 15
af_river D 15
am_echo D 15 echo
am_eric D 15
am_liam D 15
am_onyx D 15 onyx
bf_alice D 15
bf_lily D 15
bm_daniel D 15
ef_dora D 15
em_alex D 15
em_santa D 15
am_santa D- 15
am_adam F+ 15
"""
_ROWS = [line.split() for line in _VOICES.strip().splitlines()]


def _preset(name: str, grade: str, _pace: str, stock_name: str = "") -> Preset:
    accent, label = _ACCENTS[name[0]]
    return Preset(name, name[3:].title(), accent[:2], label, "female" if name[1] == "f" else "male", grade, stock_name)


PRESETS = {row[0]: _preset(*row) for row in _ROWS}
LETTERS_PER_SECOND = {row[0]: float(row[2]) for row in _ROWS}


def accent_of(preset: Preset) -> Accent:
    return _ACCENTS[preset.name[0]][0]


def table_path(preset: Preset) -> str:
    """Under web/."""
    return f"vendor/voices/{preset.name}.bin"


def style(shares: Mapping[Preset, float], tables: Mapping[Preset, bytes], symbol_count: int) -> Floats:
    """[1, timbre | prosody], for a sentence of this many symbols."""
    rows = [
        np.frombuffer(tables[preset], "<f4").reshape(MAX_SYMBOLS, STYLE_CHANNELS)[symbol_count - 1] for preset in shares
    ]
    blended: Floats = np.average(rows, axis=0, weights=list(shares.values())).astype(np.float32)
    return blended[None]
