"""Asks the model, for each word, how likely it is that the word was said twice, or not at all.

Whisper was trained on tidy transcripts, so it writes a doubled word once, and supplies a small one that is missing.
But it does consider what was really said.
"""

from collections.abc import Sequence

from vocoloco.models.whisper.decoding import Decoder
from vocoloco.types.transcript import Slips, Word

_CLOSING = '.,;:!?…"”’)。、，！？'
_NEVER = -100.0


async def weigh_slips(decoder: Decoder, prompt: list[int], words: Sequence[Word]) -> tuple[Slips, ...]:
    """A repeat counts as written or in lower case, whichever is likelier."""
    encode, rules = decoder.settings.tokenizer.encode_plain, decoder.settings.rules
    tokens, as_written, lowered, following, spans = [*prompt, rules.no_timestamps], {}, {}, {}, []
    for word, after in zip(words, [*words[1:], None], strict=False):
        bare, start = word.word.rstrip(_CLOSING) or word.word, len(tokens)
        if after and bare == word.word and encode(after.word)[0] != encode(bare)[0]:
            following[start] = encode(after.word)[0]
        tokens += encode(bare)
        spans.append((start, stop := len(tokens)))
        as_written[stop] = encode(bare)[0]
        if (lower := encode(bare.lower())[0]) != as_written[stop]:
            lowered[stop] = lower
        tokens += encode(word.word[len(bare) :])
    *repeats, skips = await decoder.weigh(tokens, [as_written, lowered, following])
    return tuple(
        Slips(max(scores.get(stop, _NEVER) for scores in repeats), skips.get(start, _NEVER)) for start, stop in spans
    )
