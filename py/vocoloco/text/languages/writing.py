"""What the world's scripts do about spaces, punctuation and letters made of several characters."""

import re
import unicodedata
from functools import cache

# The contents of regular expressions' character classes.
KANA = "\u3041-\u30ff\u31f0-\u31ff\uff66-\uff9f"
HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
HANGUL = "\u1100-\u11ff\u3131-\u318e\uac00-\ud7a3"
THAI_AND_LAO = "\u0e01-\u0eff"
# Also Tibetan, Burmese, Khmer, the Tai scripts and Yi.
UNSPACED = f"{KANA}{HAN}{THAI_AND_LAO}\u0f00-\u109f\u1780-\u17ff\u1950-\u19df\u1a20-\u1aaf\ua000-\ua48f"
RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"

# Marks that also stand in numbers, abbreviations and names, and marks that only ever end a sentence.
WEAK_STOPS = ".!?…．"
STRONG_STOPS = "。｡！？।॥۔؟։።፧။។៕།༎᱾꯫\N{GREEK QUESTION MARK}"
WEAK_COMMAS = ",;:"
STRONG_COMMAS = "，；：、､،؛՝፣፤፥၊៖\N{GREEK ANO TELEIA}"
CLOSERS = "\"'”’“‘»«›)]}）」』】〉》"
WIDE_PUNCTUATION = "。！？，；：、）」』】〉》"

_UNSPACED = f"[{UNSPACED}]"
_JOINERS = "\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"
_VIRAMA_CLASS = 9
# Letters that lean on the one before: Thai and Lao vowels, Hangul's vowels and finals, small kana and length marks.
_TRAILING = re.compile(f"[{_JOINERS}ะาำๅະາຳ\u1160-\u11ffぁぃぅぇぉゃゅょっァィゥェォャュョッーﾞﾟ]")
_LEADING = f"{_JOINERS}เแโใไເແໂໃໄ"
_LAST_LETTER = re.compile(r".*([^\W\d_])", re.DOTALL)
_URDU_LETTER = re.compile("[ٹڈڑںےہھ]")
# A script's letters, its full stop and its comma.
_PUNCTUATION = (
    (f"[{KANA}]", "。", "、"),
    (f"[{HAN}]", "。", "，"),
    ("[\u0900-\u0a7f\u0b00-\u0b7f]", "।", ","),
    ("[\u0600-\u06ff\u0750-\u077f]", ".", "،"),
    ("[\u0531-\u0587]", "։", ","),
    ("[\u1200-\u139f]", "።", "፣"),
    ("[\u1000-\u109f]", "။", "၊"),
    ("[\u1780-\u17ff]", "។", ","),
    ("[\u0f00-\u0fff]", "།", "།"),
)
_OTHER_APOSTROPHE = re.compile(
    r"[´ʼ′＇‘](?<=[A-Za-zÀ-ÿ].)(?=[A-Za-zÀ-ÿ])|`(?<=[A-Za-z].)(?=(?i:[stdm]|ll|re|ve|clock)\b)|`(?<=\b[ODLodl].)(?=[^\W\d])"
)
_ENDINGS = tuple(WEAK_STOPS + STRONG_STOPS + WEAK_COMMAS + STRONG_COMMAS)


@cache
def compiled(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """For patterns that many texts never need. One with whole scripts in it is slow to compile at start-up."""
    return re.compile(pattern, flags)


def is_unspaced(character: str) -> bool:
    """Whether its script is written without spaces between words."""
    return not character.isascii() and compiled(_UNSPACED).match(character) is not None


def is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] == "M"


def are_inseparable(before: str, after: str) -> bool:
    """Whether two neighbouring characters are parts of what a reader sees as one."""
    is_leading = before in _LEADING or unicodedata.combining(before) == _VIRAMA_CLASS
    return is_leading or is_mark(after) or _TRAILING.match(after) is not None


def closed(text: str, *, is_cut: bool) -> str:
    """Ends the text with its script's full stop, or with its comma if the sentence goes on."""
    text = text.rstrip("-–— ")
    if text.rstrip(CLOSERS + " ").endswith(_ENDINGS):
        return text
    last = _LAST_LETTER.match(text)
    letter = last[1] if last else ""
    scripts = () if letter.isascii() else _PUNCTUATION
    stop, comma = next(((stop, comma) for script, stop, comma in scripts if compiled(script).match(letter)), (".", ","))
    if comma == "،" and _URDU_LETTER.search(text):
        stop = "۔"
    return text + (comma if is_cut else stop)


def is_unfinished(text: str) -> bool:
    """Whether its last sentence lacks an end. Subtitles mark one that goes on with an ellipsis."""
    text = text.rstrip(CLOSERS + " ")
    return text.endswith(("…", "...")) or not text.endswith(tuple(WEAK_STOPS + STRONG_STOPS))


def space_after(sentence: str) -> str:
    return "" if sentence[-1] in WIDE_PUNCTUATION else " "


def with_plain_apostrophes(text: str) -> str:
    """Keeps the length. Keyboards without an apostrophe have an accent in its place, and some programs a letter."""
    return _OTHER_APOSTROPHE.sub("'", text)


def with_ascii_digits(text: str) -> str:
    return text if text.isascii() else re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text)
