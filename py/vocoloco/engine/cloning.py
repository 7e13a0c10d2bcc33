"""Turns a recording into a voice: the right excerpt, and a transcript of exactly that excerpt.

Where the two disagree, a model says the leftover words at the start of everything that it speaks.
"""

from collections.abc import Awaitable, Callable

import numpy as np

from vocoloco.audio import levels, reference
from vocoloco.audio.edit import fade_edges, padded
from vocoloco.models.shared.speech_request import require_text
from vocoloco.text.compare import matching_part
from vocoloco.types.audio import Audio
from vocoloco.types.errors import InputError
from vocoloco.types.transcript import Transcript, Word
from vocoloco.types.voice import MAX_CLIP_SECONDS, MAX_TRANSCRIPT_CHARACTERS, Voice

# Hosts stop decoding a recording just past this, so a long one is refused at once.
MAX_RECORDING_SECONDS = 300
_TRAILING_SECONDS = 0.2
# People trim their clips tightly, so only an ending that is still loud counts as cut.
_FADE_DB = 18
# A word's time is known to about this.
_SEARCH_SECONDS = 0.08

Listen = Callable[[Audio], Awaitable[Transcript]]


def require_memo(audio: Audio) -> None:
    if audio.duration > MAX_RECORDING_SECONDS:
        raise InputError(f"Cloning takes recordings of up to {MAX_RECORDING_SECONDS // 60} minutes. Cut it shorter.")
    reference.require_sound(audio)


async def draft_voice(audio: Audio, text: str | None, listen: Listen, *, raw: bool = False) -> Voice:
    """`text` is what the whole recording says, if that is known. The voice has no codes yet."""
    require_text(text or "")
    require_memo(audio)
    text = text if text and text.strip() else None
    if raw:
        return _voice(audio, text or (await listen(audio)).text)
    is_whole = audio.duration <= (MAX_CLIP_SECONDS if text else reference.LONGEST_SECONDS)
    clip = reference.excerpt(audio, *((0, audio.duration) if is_whole else reference.propose(audio)))
    if text and is_whole and not levels.ends_abruptly(clip, _FADE_DB):
        return exact_voice(clip, text)
    clip, heard = await transcribed(clip, listen)
    if text and is_whole and not heard:
        return exact_voice(clip, text)
    return exact_voice(closed(clip), (text and matching_part(text, heard)) or heard)


def untranscribed_voice(audio: Audio, *, raw: bool) -> Voice:
    """For a model that can do without a transcript."""
    require_memo(audio)
    is_whole = audio.duration <= MAX_CLIP_SECONDS
    clip = audio if raw else reference.excerpt(audio, *((0, audio.duration) if is_whole else reference.propose(audio)))
    return Voice("", _short(clip))


async def transcribed(clip: Audio, listen: Listen) -> tuple[Audio, str]:
    """The clip and what it says, both without a last word that was cut in two."""
    transcript = await listen(clip)
    words = [word for segment in transcript.segments for word in segment.words]
    if len(words) < 3 or not levels.ends_abruptly(clip, _FADE_DB):
        return clip, transcript.text
    return clip.between(0, _gap_before(clip, words[-1])), "".join(word.word for word in words[:-1]).strip()


def closed(clip: Audio) -> Audio:
    """With silence at its end, so that what the model says next does not run on from it."""
    return padded(fade_edges(clip), 0, _TRAILING_SECONDS)


def exact_voice(clip: Audio, text: str) -> Voice:
    return _voice(clip, " ".join(text.split()))


def _voice(clip: Audio, text: str) -> Voice:
    if not text:
        raise InputError("No words were heard in the clip. Type what it says, or use a clearer one.")
    require_text(text, MAX_TRANSCRIPT_CHARACTERS)
    return Voice(text, _short(clip))


def _short(clip: Audio) -> Audio:
    if clip.duration > MAX_CLIP_SECONDS + _TRAILING_SECONDS:
        raise InputError(
            f"The clip lasts {clip.duration:.0f} s, and the limit is {MAX_CLIP_SECONDS}. Cut it to 3 to 10 s."
        )
    return clip


def _gap_before(clip: Audio, word: Word) -> float:
    start = max(0.0, word.start - _SEARCH_SECONDS)
    near = levels.frame_levels(clip.between(start, word.start + _SEARCH_SECONDS))
    return start + (int(np.argmin(near)) + 0.5) * levels.FRAME_SECONDS
