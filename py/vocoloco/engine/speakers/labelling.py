"""Gives each word of a transcript its speaker."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise

from vocoloco.types.transcript import TranscriptSegment, Turn, Word

# The windows place a change of speaker only to within this much. A pause or a sentence's end places it better.
_DOUBT_SECONDS = 0.8
_SENTENCE_ENDS = tuple(".?!…。？！")
# In seconds of pause: what a sentence's end is worth, and a segment's, and what a second's move costs.
_SENTENCE_WORTH, _SEGMENT_WORTH, _MOVING_COST = 0.5, 0.2, 0.3


def labelled(
    segments: Sequence[TranscriptSegment], turns: Sequence[Turn], *, is_exact: bool = False
) -> list[list[TranscriptSegment]]:
    """The parts of each segment, which end where the speaker changes. Speakers are numbered as they first speak."""
    words = [word for segment in segments for word in segment.words]
    speakers = [_speaker_of(word, turns) for word in words]
    if not is_exact:
        _move_changes_to_breaks(speakers, words, {segment.words[0] for segment in segments if segment.words})
    names = {speaker: f"Speaker {number}" for number, speaker in enumerate(dict.fromkeys(speakers), 1)}
    named = iter(speakers)
    return [
        [TranscriptSegment.of(list(run), names[who]) for who, run in groupby(segment.words, lambda _: next(named))]
        or [segment]
        for segment in segments
    ]


def is_typed(name: str) -> bool:
    """Whether it is a name that `labelled` would not give."""
    return not re.fullmatch(r"(Speaker \d+)?", name)


def _speaker_of(word: Word, turns: Sequence[Turn]) -> int:
    """Whose turns it overlaps most, or else the nearest's."""
    first, stop = bisect_right(turns, word.start, key=lambda turn: turn.end), bisect_left(turns, (word.end,))
    overlaps: Counter[int] = Counter()
    for turn in turns[first:stop]:
        overlaps[turn.speaker] += round(1000 * (min(turn.end, word.end) - max(turn.start, word.start)))
    near = turns[max(0, first - 1) : first + 1] or [Turn(0, 0, 0)]
    nearest = min(near, key=lambda turn: max(turn.start - word.end, word.start - turn.end))
    return overlaps.most_common(1)[0][0] if overlaps else nearest.speaker


def _move_changes_to_breaks(speakers: list[int], words: list[Word], openers: set[Word]) -> None:
    def worth(place: int, change: int) -> float:
        before, word = words[place - 1 : place + 1]
        distance = before.end - words[change].start if place > change else words[change - 1].end - word.start
        ends = _SENTENCE_WORTH * before.word.rstrip("\"'”’)").endswith(_SENTENCE_ENDS) + _SEGMENT_WORTH * (
            word in openers
        )
        return -1 if distance > _DOUBT_SECONDS else word.start - before.end + ends - _MOVING_COST * max(distance, 0)

    changes = [place for place in range(1, len(words)) if speakers[place - 1] != speakers[place]]
    earliest = 1
    for change, following in pairwise([*changes, len(words)]):
        places = range(max(earliest, change - 6), min(following, change + 7))
        best = max(places, key=lambda place: worth(place, change))
        low, high = sorted((best, change))
        speakers[low:high] = [speakers[change if best < change else change - 1]] * (high - low)
        earliest = best + 1
