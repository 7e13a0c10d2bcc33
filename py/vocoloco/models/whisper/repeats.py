"""Asks the model, after each word, how likely that word is to come again.

Whisper was trained on tidy transcripts, so it writes a doubled word once. But it does consider the second.
"""

from collections.abc import Sequence

from vocoloco.models.whisper.decoding import Decoder
from vocoloco.types.transcript import Word

_CLOSING = '.,;:!?…"”’)。、，！？'


async def weigh_repeats(decoder: Decoder, prompt: list[int], words: Sequence[Word]) -> tuple[float, ...]:
    """A log-probability for each word: the higher of that as written and in lower case."""
    encode, rules = decoder.settings.tokenizer.encode_plain, decoder.settings.rules
    tokens, as_written, lowered, places = [*prompt, rules.no_timestamps], {}, {}, []
    for word in words:
        bare = word.word.rstrip(_CLOSING) or word.word
        tokens += encode(bare)
        places.append(place := len(tokens))
        as_written[place] = encode(bare)[0]
        if (lower := encode(bare.lower())[0]) != as_written[place]:
            lowered[place] = lower
        tokens += encode(word.word[len(bare) :])
    rounds = await decoder.weigh(tokens, [as_written, lowered])
    return tuple(max((scores[place] for scores in rounds if place in scores), default=-100.0) for place in places)
