"""Makes segments of utterances: joins those that are too short to stand alone, and sets the pause after each."""

from collections.abc import Callable

from vocoloco.text.languages.writing import space_after
from vocoloco.text.script.pauses import PAUSE_SECONDS, require_pause
from vocoloco.text.script.records import Ending, Segment, Utterance


def join_into_segments(utterances: list[Utterance], text: str) -> list[Segment]:
    utterances = _without_silent(utterances)
    # A short one goes with the next, unless it belongs more closely to the one before or the next has no room.
    utterances = _joined(
        utterances, lambda first, second: _is_short(first) or (_is_short(second) and first.ending < second.ending)
    )
    utterances = _joined(utterances, lambda first, second: _is_short(first) or _is_short(second))
    starts = [0, *(each.stop for each in utterances)]
    return [
        Segment(text[start : each.stop], each.spoken, _pause_after(each, len(text)), each.turn.speaker)
        for start, each in zip(starts, utterances, strict=False)
    ]


def _without_silent(utterances: list[Utterance]) -> list[Utterance]:
    """Gives what has nothing to say, and its pause, to the utterance before. Only an opening pause stands alone."""
    kept: list[Utterance] = []
    for each in utterances:
        if each.spoken or (each.pause and not kept):
            kept.append(each)
        elif kept:
            last = kept[-1]
            pause = last.pause if each.pause is None else require_pause((last.pause or 0) + each.pause)
            kept[-1] = last._replace(stop=each.stop, ending=max(last.ending, each.ending), pause=pause)
    return kept


def _joined(utterances: list[Utterance], is_wanted: Callable[[Utterance, Utterance], bool]) -> list[Utterance]:
    joined = utterances[:1]
    for each in utterances[1:]:
        last = joined[-1]
        if _may_join(last, each) and is_wanted(last, each):
            spoken = last.spoken + space_after(last.spoken) + each.spoken
            seconds = last.turn.reading.seconds(spoken)
            if seconds <= last.turn.reading.longest:
                joined[-1] = Utterance(last.sentence, spoken, seconds, each.stop, each.ending, each.pause)
                continue
        joined.append(each)
    return joined


def _may_join(first: Utterance, second: Utterance) -> bool:
    return first.pause is None and first.ending < Ending.LINE and first.turn.speaker == second.turn.speaker


def _is_short(utterance: Utterance) -> bool:
    return utterance.seconds < utterance.turn.reading.shortest


def _pause_after(utterance: Utterance, end: int) -> float:
    if utterance.pause is not None:
        return utterance.pause
    return 0.0 if utterance.stop == end else PAUSE_SECONDS[utterance.ending]
