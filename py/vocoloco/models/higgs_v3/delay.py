"""The delay pattern: codebook c runs c rows late, so that a frame's finer codes can depend on its coarser ones.

row          0      1      2      3      4
codebook 0   a0     b0     c0     end    end
codebook 1   begin  a1     b1     c1     end
codebook 2   begin  begin  a2     b2     c2
"""

import numpy as np

from vocoloco.models.higgs_v3.network import Config
from vocoloco.types.arrays import Ints


def delayed(codes: Ints, config: Config) -> Ints:
    """[codebooks, frames] to rows of [frames + codebooks - 1, codebooks]."""
    last, marks = config.codebooks - 1, (config.begin_id, config.end_id)
    return np.stack([np.pad(row, (c, last - c), constant_values=marks) for c, row in enumerate(codes)], axis=1)


def whole_frames(rows: Ints, config: Config) -> Ints:
    """The frames that `rows` complete. A stray mark becomes code 0, as upstream has it."""
    frames = max(0, len(rows) - (config.codebooks - 1))
    codes = np.stack([rows[c : c + frames, c] for c in range(config.codebooks)])
    return np.where(codes < config.begin_id, codes, 0)


def final_length(rows: Ints, config: Config) -> int | None:
    """How many rows the speech has, once its first codebook has ended. An end in the opening rows is ignored."""
    ends = np.flatnonzero(rows[config.codebooks :, 0] == config.end_id)
    return config.codebooks + int(ends[0]) + config.codebooks - 1 if ends.size else None
