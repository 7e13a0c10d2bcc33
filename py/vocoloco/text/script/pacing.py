"""What a speed or a duration does to the segments of a text, and to the pauses between them."""

from dataclasses import replace

import numpy as np

from vocoloco.text.script.pauses import PAUSE_MARKER
from vocoloco.text.script.records import Reading, Segment
from vocoloco.types.errors import InputError
from vocoloco.types.progress import boundaries


def paced(segments: list[Segment], reading: Reading, speed: float | None, duration: float | None) -> list[Segment]:
    """A duration is shared out among the segments, less the pauses."""
    if duration is None:
        return [replace(part, pause_after=pause_at(speed, part.text, part.pause_after)) for part in segments]
    speaking = duration - sum(segment.pause_after for segment in segments)
    if speaking <= 0:
        raise InputError(f"The pauses alone take more than {duration} s. Give a longer duration.")
    shares = np.diff(boundaries(reading.seconds(segment.spoken) or 1e-9 for segment in segments)).tolist()
    return [replace(segment, duration=speaking * share) for segment, share in zip(segments, shares, strict=True)]


def pause_at(speed: float | None, text: str, seconds: float) -> float:
    """The pause after a segment keeps step with its speech, unless the text states its length."""
    return seconds if PAUSE_MARKER.search(text) else round(seconds / (speed or 1), 4)
