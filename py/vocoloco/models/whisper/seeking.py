"""Decides how much of a window's text is final, and where the next window starts."""

from itertools import pairwise

from vocoloco.audio.activity import Span, clipped, loud_spans, quietest_moment, total_seconds
from vocoloco.models.whisper.decoding import Decoded
from vocoloco.models.whisper.windows import Window
from vocoloco.models.whisper.words import Phrase, in_order

# Words this near a cut may be cut themselves, or guessed.
_EDGE_SECONDS = 1.0
# A word's times come up to this late.
_SLACK_SECONDS = 0.15
_LONGEST_GAP_SECONDS = 0.7
# Sound after the last word is heard again if there is this much: when the model says that it goes on, and otherwise.
_PROMISED_SECONDS, _OVERLOOKED_SECONDS = 0.3, 2.0
_SHORTEST_ADVANCE_SECONDS = 1.0
_LONGEST_SKIP_SECONDS = 15
# No word holds this much sound, so something has been left out.
_OMISSION_SECONDS = 2.5
_SHORTEST_WORD_SECONDS, _LONGEST_WORD_SECONDS = 0.3, 1.3


def first_omission(window: Window, phrases: list[Phrase]) -> Span | None:
    """Whisper sometimes jumps over a whole sentence. This is from the start of one word to the start of the next."""
    starts = [window.start, *(word.start for phrase in phrases for word in phrase.words), phrases[-1].fades[-1]]
    loud = loud_spans(window.recording, window.start, window.stop)
    for span in pairwise(starts):
        if min(total_seconds(clipped(sound, *span)) for sound in (window.speech, loud)) >= _OMISSION_SECONDS:
            return span
    return None


def before_text(window: Window, phrases: list[Phrase], omission: Span | None) -> Window | None:
    """For an omission in the first phrase, the window up to that phrase's words. Heard alone, it is not skipped."""
    if omission is None or _precedes(phrases[0], omission):
        return None
    # The first word after an omission is stretched back over it, so only that word's end is known.
    fade = next((fade for fade in phrases[0].fades if fade > omission[1] - _LONGEST_GAP_SECONDS), omission[1])
    return window.until(quietest_moment(window.recording, fade - _LONGEST_WORD_SECONDS, fade - _SHORTEST_WORD_SECONDS))


def after_nothing(window: Window) -> float:
    """A window of mostly music or noise may still end in speech, so the end of a long one is heard again."""
    if window.seconds <= 1.3 * _LONGEST_SKIP_SECONDS:
        return window.stop
    furthest = window.start + _LONGEST_SKIP_SECONDS
    return next((sum(pause) / 2 for pause in window.pauses(furthest - _LONGEST_WORD_SECONDS, furthest)), furthest)


def settle(
    window: Window, decoded: Decoded, phrases: list[Phrase], omission: Span | None
) -> tuple[list[Phrase], float]:
    """The phrases to keep, which all end by the position that is given with them."""
    if omission and (earlier := [phrase for phrase in phrases if _precedes(phrase, omission)]):
        phrases = earlier
    elif not decoded.has_ended:
        phrases = _before_edge(window, phrases)
        if not phrases:
            return [], after_nothing(window)
    else:
        reached = max(phrases[-1].fades[-1], phrases[-1].closes_at or window.stop)
        if window.speech_seconds(after=reached) < (_PROMISED_SECONDS if decoded.goes_on else _OVERLOOKED_SECONDS):
            return in_order(phrases, window.start, window.stop), window.stop
    position = _after(window, phrases[-1])
    return in_order(phrases, window.start, position), position


def _precedes(phrase: Phrase, omission: Span) -> bool:
    """A lone word that is stretched over the omission may be at either end of it. Its closing timestamp says which."""
    is_at_far_end = len(phrase.words) == 1 and (phrase.closes_at or 0) > omission[1] - _LONGEST_WORD_SECONDS
    return phrase.words[-1].start <= omission[0] and not is_at_far_end


def _after(window: Window, phrase: Phrase) -> float:
    """The quietest moment between a phrase's last word and whatever follows."""
    last, earliest = phrase.words[-1], phrase.fades[-1]
    if earliest > last.start + _LONGEST_WORD_SECONDS:  # it has been stretched over an omission
        claimed_seconds = (phrase.closes_at or 0) - last.start
        earliest = last.start + min(max(claimed_seconds, _SHORTEST_WORD_SECONDS), _LONGEST_WORD_SECONDS)
    earliest = max(earliest - _SLACK_SECONDS, window.start + _SHORTEST_ADVANCE_SECONDS)
    latest = max(earliest, min(last.end, earliest + _LONGEST_GAP_SECONDS) + _SLACK_SECONDS / 2)
    if latest + _SLACK_SECONDS >= window.stop:
        return window.stop
    return round(quietest_moment(window.recording, earliest, latest), 3)


def _before_edge(window: Window, phrases: list[Phrase]) -> list[Phrase]:
    """Of text that was cut short: whole phrases, if they fill half of the window, or else the words that are safe."""
    edge = window.stop - _EDGE_SECONDS
    whole = [phrase for phrase in phrases if phrase.words[-1].end <= edge and (phrase.closes_at or edge) < edge]
    if whole and whole[-1].words[-1].end >= window.start + window.seconds / 2:
        return phrases[: phrases.index(whole[-1]) + 1]
    kept = []
    for phrase in phrases:
        words = phrase.words[:-1] if phrase.closes_at is None else phrase.words
        if count := sum(word.end <= edge for word in words):
            kept.append(phrase.first_words(count))
    return kept
