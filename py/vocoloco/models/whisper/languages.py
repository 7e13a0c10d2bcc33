"""Whisper's languages, and which one a window is taken to be in.

Told the wrong language, Whisper translates. So a window that is plainly in another is transcribed in that one.
"""

from dataclasses import replace

from vocoloco.audio.activity import quietest_moment
from vocoloco.models.whisper.bookmark import Bookmark
from vocoloco.models.whisper.decoding import Impression
from vocoloco.models.whisper.windows import Window
from vocoloco.text.languages.codes import language_names

_CODES = (
    "af am as az ba be bg bn bo br bs ca cs cy da de el en es et eu fa fi fr gl gu ha haw he hi hr ht hu hy id is it "
    "ja ka kk km kn ko lb ln lo lt lv mi mk ml mn mr ms mt my nl nn no oc pa pl ps pt ro ru sa sd si sk sl sn so sq "
    "sr sv sw ta te tg th tk tr tt uk ur uz vi yi yo yue zh"
).split()
# Those that the shared table lacks, or knows by another name.
_OTHER_NAMES = {
    "ar": "Arabic",
    "fo": "Faroese",
    "jw": "Javanese",
    "la": "Latin",
    "mg": "Malagasy",
    "ne": "Nepali",
    "pa": "Punjabi",
    "ps": "Pashto",
    "su": "Sundanese",
    "tl": "Tagalog",
}
_PLAIN_CHANCE = 0.9
_PLAIN_SPEECH_SECONDS = 3
_SPEECH_DOUBTED, _DOUBTED_WEIGHT = 0.5, 0.05
# On the test clips, whisper-tiny gives one language 0.97 or more, and the likelier of two in a window 0.9 or less.
_UNMIXED_CHANCE = 0.95


def names() -> dict[str, str]:
    return {code: language_names().get(code, code) for code in _CODES} | _OTHER_NAMES


def voted(bookmark: Bookmark, impression: Impression, window: Window, named: str | None) -> Bookmark:
    """Music has a language to the model too, so what may not be speech counts for little.

    Of two languages in a window it names mostly the first, so such a window counts for half.
    """
    weight = 1 if named or impression.no_speech < _SPEECH_DOUBTED else _DOUBTED_WEIGHT
    weight /= 2 if not named and may_be_mixed(impression, window) else 1
    return bookmark.counting(Impression({named: 1}, 0) if named else impression, weight * window.speech_seconds())


def choose(impression: Impression, window: Window, named: str | None, before: Bookmark) -> tuple[Bookmark, str | None]:
    """The bookmark with this window's language, and a context to suit; and what the reader should be told."""
    heard, main = impression.language, before.main_language
    expected = named or (main if main in impression.languages else None) or heard
    is_plain = impression.languages[heard] >= _PLAIN_CHANCE and impression.no_speech < _SPEECH_DOUBTED
    language, remark = expected, None
    if heard != expected and is_plain and window.speech_seconds() >= _PLAIN_SPEECH_SECONDS:
        other, usual = (names().get(code, code) for code in (heard, expected))
        if named:
            remark = f"This stretch sounds like {other}, but was taken as {usual}, as asked."
        else:
            language, remark = heard, f"This stretch was heard as {other}. Most of the recording so far is in {usual}."
    context = before.context if before.context_language == language else ()
    return replace(before, context=context, context_language=language), remark


def may_be_mixed(impression: Impression, window: Window) -> bool:
    is_long = window.speech_seconds() >= 2 * _PLAIN_SPEECH_SECONDS
    return is_long and impression.no_speech < _SPEECH_DOUBTED and max(impression.languages.values()) < _UNMIXED_CHANCE


def differ(first: Impression, second: Impression) -> bool:
    """Some languages always leave the model in doubt between two, so it must be sure of one of these."""
    return (
        first.language != second.language
        and max(*first.languages.values(), *second.languages.values()) >= _PLAIN_CHANCE
    )


def halves(window: Window) -> tuple[Window, Window]:
    """Cut at the longest pause, where one speaker is likeliest to hand over to another."""
    earliest, latest = window.start + window.seconds / 5, window.stop - window.seconds / 5
    pauses = window.pauses(earliest, latest)
    middle = sum(pauses[0]) / 2 if pauses else quietest_moment(window.recording, earliest, latest)
    return window.until(middle), window.since(middle)
