"""The preset voices, and the style that one gives to a sentence."""

import numpy as np

from vocoloco.models.shared.presets import Preset
from vocoloco.text.phonemes import Accent
from vocoloco.types.arrays import Floats

# A voice's table has a style for each length of sentence, up to the longest.
MAX_SYMBOLS, STYLE_CHANNELS = 510, 256

# By the first letter of a voice's name.
_ACCENTS: dict[str, tuple[Accent, str]] = {
    "a": ("en-us", "American"),
    "b": ("en-gb", "British"),
    "e": ("es", "Spanish"),
    "i": ("it", "Italian"),
}
_SAMPLES = {
    "en": "Hello, I'm {}. Shall I read you a story?",
    "es": "Hola, soy {}. ¿Quieres que te lea un cuento?",
    "it": "Ciao, sono {}. Vuoi che ti legga una storia?",
}
# Each voice's grade, which is its makers'; the letters that it says in a second, as measured on two sentences; and the
# stock voice of OpenAI's API that it stands in for.
_VOICES = """
af_heart A 16.5 alloy
af_bella A- 16.2 coral
af_nicole B- 11.3
bf_emma B- 16.6
am_michael C+ 14.9 cedar
af_aoede C+ 16.8 shimmer
af_kore C+ 16.0 sage
af_sarah C+ 15.8 marin
am_fenrir C+ 16.6 verse
am_puck C+ 17.0 ash
bm_george C 14.4 ballad
bm_fable C 16.1 fable
bf_isabella C 17.0
af_alloy C 15.7
af_nova C 16.1 nova
if_sara C 16.5
im_nicola C 15.2
af_sky C- 16.5
bm_lewis D+ 15.3
af_jessica D 17.9
af_river D 17.4
am_echo D 15.7 echo
am_eric D 17.6
am_liam D 17.1
am_onyx D 15.9 onyx
bf_alice D 16.1
bf_lily D 16.5
bm_daniel D 16.5
ef_dora D 16.9
em_alex D 16.5
em_santa D 16.4
am_santa D- 15.5
am_adam F+ 16.5
"""
_ROWS = [line.split() for line in _VOICES.strip().splitlines()]


def _preset(name: str, grade: str, _pace: str, stock_name: str = "") -> Preset:
    accent, label = _ACCENTS[name[0]]
    title, language = name[3:].title(), accent[:2]
    sample = _SAMPLES[language].format(title)
    return Preset(name, title, language, label, "female" if name[1] == "f" else "male", grade, sample, stock_name)


PRESETS = {row[0]: _preset(*row) for row in _ROWS}
LETTERS_PER_SECOND = {row[0]: float(row[2]) for row in _ROWS}


def accent_of(preset: Preset) -> Accent:
    return _ACCENTS[preset.name[0]][0]


def table_path(preset: Preset) -> str:
    """Under web/."""
    return f"vendor/voices/{preset.name}.bin"


def style(tables: list[bytes], shares: list[float], symbol_count: int) -> Floats:
    """[1, timbre | prosody], for a sentence of this many symbols."""
    rows = [np.frombuffer(table, "<f4").reshape(MAX_SYMBOLS, STYLE_CHANNELS)[symbol_count - 1] for table in tables]
    blended: Floats = np.average(rows, axis=0, weights=shares).astype(np.float32)
    return blended[None]
