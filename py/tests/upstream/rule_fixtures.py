"""Upstream's results for the rules that involve no network."""

import math
import unicodedata

import numpy as np
import torch
import torchaudio
from omnivoice.models.omnivoice import _get_time_steps
from omnivoice.utils.audio import remove_silence
from omnivoice.utils.duration import RuleDurationEstimator

from support import signals
from support.data import DATA


def write(_scratch):
    results = {
        f"resampled_{source}_{target}": torchaudio.functional.resample(
            torch.from_numpy(signals.noise(1001)), source, target
        ).numpy()
        for source, target in signals.RESAMPLINGS
    }
    for gap, lead, tail in ((200, 100, 200), (500, 100, 100)):
        results[f"trimmed_{gap}"] = remove_silence(signals.bursts()[None], 24000, gap, lead, tail)[0, ::31]
    estimator = RuleDurationEstimator()
    # Recorded, because each Python version knows more characters than the last.
    assigned = results["assigned"] = np.array([unicodedata.category(chr(code)) != "Cn" for code in range(0x21000)])
    results["weights"] = np.array([estimator.calculate_total_weight(text) for text in signals.in_runs(assigned)])
    results["schedules"] = np.concatenate([_shares(*case) for case in signals.SCHEDULES]).astype(np.int16)
    np.savez_compressed(DATA / "upstream.rules.npz", **results)


def _shares(frames, steps):
    """Each step's count, before it is capped by the cells that remain."""
    times = _get_time_steps(num_step=steps, t_shift=0.1).tolist()
    return [math.ceil(8 * frames * (times[step + 1] - times[step])) for step in range(steps)]
