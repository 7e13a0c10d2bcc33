"""From a window's tokens, and where each one looked, to segments of timed words."""

import codecs
import re
import unicodedata
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

import numpy as np

from vocoloco.audio.activity import Span, clipped, joined, total_seconds
from vocoloco.models.whisper.decoding import Decoded
from vocoloco.models.whisper.settings import FRAME_SECONDS, Settings
from vocoloco.models.whisper.windows import Window
from vocoloco.text.tokenizers.bpe import Tokenizer
from vocoloco.types.arrays import Floats
from vocoloco.types.transcript import CJK, TranscriptSegment, Word

# With Thai, Lao, Tibetan, Burmese and Khmer. In these, a word is as much as a token spells.
_UNSPACED = re.compile(f"[{CJK}\u0e00-\u109f\u1780-\u17ff]")
_PUNCTUATION = ' .,!?:;"。、，！？'
_OPENERS = ("Ps", "Pi", "Sc")  # brackets, quotation marks and currency signs
# A word gives up a pause this long at either end, but for a margin.
_PAUSE_SECONDS, _MARGIN_SECONDS = 0.5, 0.1
# Where no punctuation takes a pause, the word after it does, and with it the last of the word before.
_LAST_RUN_WEIGHT = 3
# In the finished text it keeps no more silence than this, which is longer than any inside a word.
_SLACK_SECONDS = 0.22
# In noise the detector ends a sound up to 0.25 s late, so little is added.
_TAIL_SECONDS = 0.04
_SHORTEST_MILLISECONDS = 20


@dataclass(frozen=True)
class Phrase:
    """What lies between two timestamp tokens. `closes_at` is the second one's time, if it was reached."""

    words: list[Word]
    spellings: list[list[int]]  # each word's tokens
    fades: list[float]  # when each word's letters end. Its punctuation takes the pause, and often more
    closes_at: float | None

    @property
    def tokens(self) -> list[int]:
        return [token for spelling in self.spellings for token in spelling]

    def first_words(self, count: int) -> "Phrase":
        return Phrase(self.words[:count], self.spellings[:count], self.fades[:count], None)

    def segment(self, voiced: list[Span]) -> TranscriptSegment:
        return TranscriptSegment.of(
            list(map(partial(_fitted, voiced), self.words, self.fades)) if voiced else self.words
        )


def first_frames(affinities: Floats) -> list[int]:
    """Where each row begins on the path of most affinity from corner to corner: dynamic time warping."""
    frames = affinities.shape[1]
    reached = np.full(frames + 1, -np.inf)  # the best total in the row before, from frame -1 on
    reached[0] = 0
    rows = []
    for sums in np.cumsum(np.pad(affinities, ((0, 0), (1, 0))), axis=1, dtype=np.float64):
        # A path enters a row at some frame and then runs along it, so a running maximum does a whole row at once.
        is_diagonal = reached[:-1] > reached[1:]
        entering = np.maximum(reached[:-1], reached[1:]) - sums[:-1]
        best = np.maximum.accumulate(entering)
        rows.append((np.maximum.accumulate(np.where(entering == best, np.arange(frames), 0)), is_diagonal))
        reached = np.concatenate([[-np.inf], best + sums[1:]])

    entries, frame = [], frames - 1
    for entry_for, is_diagonal in reversed(rows):
        entries.append(int(entry_for[frame]))
        frame = entries[-1] - int(is_diagonal[entries[-1]])
    return entries[::-1]


def split_words(tokenizer: Tokenizer, tokens: list[int]) -> list[tuple[str, int]]:
    """Each word, with its punctuation and the space before it, and how many tokens spell it."""
    words: list[tuple[str, int]] = []
    reader, text, count = codecs.getincrementaldecoder("utf-8")("replace"), "", 0
    for place, token in enumerate(tokens, 1):
        text, count = text + reader.decode(tokenizer.spell(token), final=place == len(tokens)), count + 1
        if reader.getstate()[0]:  # part of a character
            continue
        if words and not _begins_word(words[-1][0], text):
            before, more = words.pop()
            text, count = before + text, more + count
        words.append((text, count))
        text, count = "", 0
    return words


def _begins_word(before: str, text: str) -> bool:
    if not any(map(str.isalnum, before)) or before[-1].isspace():
        return False
    first = text.lstrip()[:1]
    if first and (unicodedata.category(first) in _OPENERS or first in "¿¡\"'-#@") and text[0].isspace():
        return True
    if not first.isalnum():  # punctuation, a sign or a combining mark
        return text[-1].isspace() or (unicodedata.category(first) in _OPENERS and bool(_UNSPACED.match(before[-1])))
    return text[0].isspace() or bool(_UNSPACED.match(first) or _UNSPACED.match(before[-1]))


def timed_phrases(settings: Settings, window: Window, decoded: Decoded, affinities: Floats) -> list[Phrase]:
    # While a token is fed in, the model listens for the next. So a token's row begins where that token ends.
    ends = [window.start + FRAME_SECONDS * frame for frame in first_frames(affinities)]
    rules, tokens, phrases = settings.rules, decoded.tokens, []
    for is_time, run in groupby(range(len(tokens)), lambda place: tokens[place] >= rules.first_timestamp):
        places = list(run)
        after, places = places[-1] + 1, [place for place in places if tokens[place] < rules.end]
        words, spellings, fades = [], [], []
        for text, count in [] if is_time else split_words(settings.tokenizer, [tokens[place] for place in places]):
            own, places = places[:count], places[count:]
            if text.strip():
                start, end = _without_pauses(window.speech, text, ends[max(own[0] - 1, 0)], ends[own[-1]])
                words.append(Word(text, start, end, round(sum(decoded.chances[place] for place in own) / count, 3)))
                spellings.append([tokens[place] for place in own])
                letters = [place for place in own if settings.text_of([tokens[place]]).strip(_PUNCTUATION)]
                fades.append(min(ends[(letters or own)[-1]], end))
        if words:
            is_closed = after < len(tokens)
            closes_at = window.start + FRAME_SECONDS * (tokens[after] - rules.first_timestamp) if is_closed else None
            phrases.append(Phrase(words, spellings, fades, closes_at))
    return phrases


def _without_pauses(speech: list[Span], text: str, start: float, end: float) -> Span:
    """The alignment gives every frame to some token, silent or not."""
    runs = joined(clipped(speech, start, end), _PAUSE_SECONDS)
    begin, finish = _main_run(runs, text, (start, end)) or (start, end)
    return (
        begin - _MARGIN_SECONDS if begin - start > _PAUSE_SECONDS else start,
        finish + _MARGIN_SECONDS if end - finish > _PAUSE_SECONDS else end,
    )


def _main_run(runs: list[Span], text: str, letters: Span) -> Span | None:
    weights = dict.fromkeys(runs, 1) | dict.fromkeys(runs[-1:], 1 if text[-1] in _PUNCTUATION else _LAST_RUN_WEIGHT)
    return max(runs, key=lambda run: weights[run] * total_seconds(clipped([run], *letters)), default=None)


def _fitted(voiced: list[Span], word: Word, fade: float) -> Word:
    """Cut down to the run of sound that has most of its letters. One with no sound moves up to the words beside it."""
    edge = word.start if word.word[-1] in _PUNCTUATION else word.end
    runs = joined(clipped(voiced, word.start, word.end), _SLACK_SECONDS)
    letters = word.start, max(fade, word.start + _SLACK_SECONDS)
    begin, end = _main_run(runs, word.word, letters) or (edge, edge)
    return replace(
        word,
        start=round(begin - _MARGIN_SECONDS, 3) if begin - word.start > _SLACK_SECONDS else word.start,
        end=round(end + _TAIL_SECONDS, 3) if word.end - end > _SLACK_SECONDS else word.end,
    )


def in_order(phrases: list[Phrase], start: float, stop: float) -> list[Phrase]:
    """Moves words just enough that each has a length, and that they follow one another between two times."""
    words = [word for phrase in phrases for word in phrase.words]
    earliest, latest = round(1000 * start), round(1000 * stop)
    shortest = min(_SHORTEST_MILLISECONDS, (latest - earliest) // max(1, len(words)))
    placed = []
    for remaining, word in zip(range(len(words), 0, -1), words, strict=True):
        begin = min(max(round(1000 * word.start), earliest), latest - remaining * shortest)
        earliest = min(max(round(1000 * word.end), begin + shortest), latest - (remaining - 1) * shortest)
        placed.append(replace(word, start=begin / 1000, end=earliest / 1000))
    moved = iter(placed)
    return [replace(phrase, words=[next(moved) for _ in phrase.words]) for phrase in phrases]
