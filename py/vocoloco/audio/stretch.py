"""Changes the pace of speech and keeps its pitch, by overlapping windows where their waveforms agree (WSOLA)."""

import numpy as np

from vocoloco.types.audio import Audio

_HOP_SECONDS = 0.015
# Half the period of the lowest voice, so that some shift always lines two windows up.
_REACH_SECONDS = 0.008


def stretched(audio: Audio, seconds: float) -> Audio:
    length = max(1, round(seconds * audio.sample_rate))
    if length == len(audio.samples):
        return audio
    hop, reach = round(_HOP_SECONDS * audio.sample_rate), round(_REACH_SECONDS * audio.sample_rate)
    window, pace = np.hanning(2 * hop + 1)[:-1].astype(np.float32), len(audio.samples) / length
    source = np.pad(audio.samples, (hop + reach, 3 * hop + reach + int(hop * pace) + 1))
    output = np.zeros(length + 3 * hop, np.float32)
    start = reach
    for at in range(0, length + hop, hop):
        if at:
            earliest, sequel = int(at * pace), source[start + hop : start + 3 * hop]
            start = earliest + int(np.argmax(np.correlate(source[earliest : earliest + 2 * (hop + reach)], sequel)))
        output[at : at + 2 * hop] += window * source[start : start + 2 * hop]
    return Audio(output[hop : hop + length], audio.sample_rate)
