"""The stages in order. Each takes what the one before gave, and records.py describes those results."""

from collections.abc import Mapping
from itertools import chain

from vocoloco.text.languages.writing import closed, space_after
from vocoloco.text.normalise.spelling import passed_over_in, raw_spoken
from vocoloco.text.script.cuts import verbalise_within_cap, with_short_start
from vocoloco.text.script.markup import mask_markup
from vocoloco.text.script.records import Reading, Segment
from vocoloco.text.script.segmenting import join_into_segments
from vocoloco.text.script.sentences import split_sentences
from vocoloco.text.script.turns import split_turns
from vocoloco.text.script.verbalise import verbalise
from vocoloco.types.errors import InputError
from vocoloco.types.transcript import join_texts


def segments(text: str, reading: Reading, cast: Mapping[str, Reading] | None = None) -> list[Segment]:
    """About one segment per sentence. Their `text` fields add up to the text."""
    turns = split_turns(text, reading, cast or {})
    masks = map(mask_markup, turns)
    sentences = chain.from_iterable(map(split_sentences, masks))
    utterances = list(chain.from_iterable(map(verbalise_within_cap, sentences)))
    if not any(utterance.spoken for utterance in utterances):
        raise _nothing_to_speak(passed_over(text, reading))
    return join_into_segments(with_short_start(utterances), text)


def spoken(text: str, reading: Reading) -> str:
    """The spoken copy of a text, in one piece and without its pauses. Empty if nothing can be spoken."""
    masks = map(mask_markup, split_turns(text, reading, {}))
    said = (verbalise(sentence).spoken for mask in masks for sentence in split_sentences(mask))
    return "".join(words + space_after(words) for words in said if words).rstrip()


def spoken_cue(text: str, reading: Reading, *, runs_on: bool) -> str:
    """A subtitle's lines are broken to fit the screen, and its sentence may end only in the next cue."""
    line = join_texts(text.strip().split("\n"))
    return spoken(closed(line, is_cut=True) if runs_on and line else line, reading)


def raw_segment(text: str, reading: Reading) -> Segment:
    """Not split or cleaned. It is still spelled out for phonemes, because upstream's phonemizers do that too."""
    if not reading.reads_phonemes:
        return Segment(text, text, 0.0)
    language = reading.language or "en"
    said = raw_spoken(text, language)
    if not any(map(str.isalpha, said)):
        raise _nothing_to_speak(passed_over_in(text, language))
    return Segment(text, said, 0.0)


def without_markup(text: str, reading: Reading, speaker: str = "") -> list[str]:
    """The words of each turn, before any is spelled out."""
    masks = map(mask_markup, split_turns(text, reading, {speaker: reading}))
    return [mask.text.translate(mask.words) for mask in masks]


def passed_over(text: str, reading: Reading, speaker: str = "") -> list[str]:
    """The stretches of a text that the voice cannot read."""
    if not reading.reads_phonemes or (text.isascii() and not reading.dictionary and "&#" not in text):
        return []
    turns = (" ".join(words.split()) for words in without_markup(text, reading, speaker))
    return list(dict.fromkeys(run for words in turns for run in passed_over_in(words, reading.language or "en")))


def _nothing_to_speak(unread: list[str]) -> InputError:
    if not unread:
        return InputError("The text has nothing that can be spoken. Give some words.")
    return InputError(
        f"The text has nothing that can be spoken: this voice cannot read {unread[0][:20]!r}. "
        "Write it in the Latin alphabet, or choose a model that speaks its language."
    )
