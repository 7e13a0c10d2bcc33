"""Turns what someone wrote into the segments that a model speaks. docs/text.md gives the rules.

The stages are `turns` (who speaks), `markup` (what is not read as written), `sentences` and `cuts` (where to stop),
`spelling` (what to say), and here the joining of pieces that are too short to stand alone.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import accumulate

from vocoloco.text.languages.detect_language import guess_language
from vocoloco.text.languages.writing import WIDE_PUNCTUATION
from vocoloco.text.normalise.readable import nothing_to_speak
from vocoloco.text.script.markup import require_pause
from vocoloco.text.script.notices import passed_over
from vocoloco.text.script.verbalise import Piece, Reader
from vocoloco.text.script.reading import Reading, Segment
from vocoloco.text.script.sentences import Ending
from vocoloco.text.script.turns import turns

_PAUSE_SECONDS = {Ending.CUT: 0.1, Ending.SENTENCE: 0.25, Ending.LINE: 0.25, Ending.PARAGRAPH: 0.6, Ending.SCENE: 1.5}
# Nothing plays until the first segment is ready.
_FIRST_SECONDS = 8


def segments(text: str, reading: Reading, cast: Mapping[str, Reading] | None = None) -> list[Segment]:
    """About one segment per sentence. Their `text` fields add up to the text."""
    pieces = [piece for reader in _readers(text, reading, cast or {}) for piece in reader.pieces()]
    if not any(piece.spoken for piece in pieces):
        raise nothing_to_speak(passed_over(Segment(text, "", 0), reading))
    pieces = _without_silent(_with_short_start(pieces))
    # A short piece goes with the next, unless it belongs more closely to the one before or the next has no room.
    pieces = _joined(
        pieces, lambda first, second: _is_short(first) or (_is_short(second) and first.ending < second.ending)
    )
    pieces = _joined(pieces, lambda first, second: _is_short(first) or _is_short(second))
    return [
        Segment(text[piece.start : piece.stop], piece.spoken, _pause_after(piece, len(text)), piece.reader.speaker)
        for piece in pieces
    ]


def spoken(text: str, reading: Reading) -> str:
    """The spoken copy of a text, in one piece and without its pauses. Empty if nothing can be spoken."""
    said = [piece.spoken for reader in _readers(text, reading, {}) for piece in reader.sentences() if piece.spoken]
    return "".join(sentence + _space_after(sentence) for sentence in said).rstrip()


def _readers(text: str, reading: Reading, cast: Mapping[str, Reading]) -> Iterator[Reader]:
    is_needed = any(each.language is None for each in (reading, *cast.values()))
    likely_language = guess_language(text) if is_needed else None
    for turn in turns(text, cast):
        yield Reader(turn, cast[turn.speaker] if turn.speaker else reading, likely_language)


def _with_short_start(pieces: list[Piece]) -> list[Piece]:
    """Shortens the piece that will complete the first segment."""
    for index, seconds in enumerate(accumulate(piece.seconds for piece in pieces)):
        piece = pieces[index]
        if piece.spoken and seconds >= piece.reader.reading.shortest:
            if seconds > _FIRST_SECONDS:
                pieces[index : index + 1] = piece.reader.cut_at_clause(piece, _FIRST_SECONDS - seconds + piece.seconds)
            break
    return pieces


def _without_silent(pieces: Iterable[Piece]) -> list[Piece]:
    """Gives what has nothing to say, and its pause, to the piece before. Only an opening pause stands alone."""
    kept: list[Piece] = []
    for piece in pieces:
        if not kept and (piece.spoken or piece.pause):
            piece.start = 0
            kept.append(piece)
        elif piece.spoken:
            kept.append(piece)
        elif kept:
            last = kept[-1]
            last.stop, last.ending = piece.stop, max(last.ending, piece.ending)
            if piece.pause is not None:
                last.pause = require_pause((last.pause or 0) + piece.pause)
    return kept


def _joined(pieces: Iterable[Piece], is_wanted: Callable[[Piece, Piece], bool]) -> list[Piece]:
    joined: list[Piece] = []
    for piece in pieces:
        last = joined[-1] if joined else None
        if last and _may_join(last, piece) and is_wanted(last, piece):
            said = last.spoken + _space_after(last.spoken) + piece.spoken
            seconds = last.reader.reading.seconds(said)
            if seconds <= last.reader.reading.longest:
                joined[-1] = Piece(last.reader, last.start, piece.stop, said, seconds, piece.ending, piece.pause)
                continue
        joined.append(piece)
    return joined


def _may_join(first: Piece, second: Piece) -> bool:
    return first.pause is None and first.ending < Ending.LINE and first.reader.speaker == second.reader.speaker


def _is_short(piece: Piece) -> bool:
    return piece.seconds < piece.reader.reading.shortest


def _space_after(sentence: str) -> str:
    return "" if sentence[-1] in WIDE_PUNCTUATION else " "


def _pause_after(piece: Piece, end: int) -> float:
    if piece.pause is not None:
        return piece.pause
    return 0.0 if piece.stop == end else _PAUSE_SECONDS[piece.ending]
