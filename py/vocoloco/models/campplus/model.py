"""CAM++ as the engine sees it."""

from collections.abc import Collection, Iterable, Mapping
from functools import partial
from itertools import islice

import numpy as np

from vocoloco.gpu.runtime.plan import Plan
from vocoloco.gpu.runtime.tensor import Tensor
from vocoloco.models.campplus import checkpoint, network
from vocoloco.models.campplus.features import BINS, filter_bank
from vocoloco.models.shared.contracts import SpeakerEmbedder
from vocoloco.types.arrays import Floats
from vocoloco.types.errors import CheckpointError
from vocoloco.weights.files import Part

_FRAMES = 148
# What one window takes: the head's buffers, and its largest convolution.
_SCRATCH_BYTES, _LARGEST_DISPATCH = 4_000_000, 130e6
# The head's first result for this many is within WebGPU's default size of a buffer.
_MOST_WINDOWS = 64
# How the publisher's weights, in PyTorch, begin their embedding of `_buzz`.
_KNOWN_ANSWER = (-0.673, -0.173, 0.331, -0.723, -0.582, 0.373, -0.185, 0.161)


class CamPlusPlus(SpeakerEmbedder):
    model_type = "campplus"
    main_parts = (checkpoint.PART,)
    window_samples = 24_000
    _is_verified = False

    @classmethod
    def recognises(cls, model_type: str | None, paths: Collection[str]) -> bool:
        return model_type is None and any(cls.model_type in path for path in paths)

    @classmethod
    def languages(cls) -> Mapping[str, str]:
        return {"zh": "Chinese", "en": "English"}

    async def parts(self) -> list[Part]:
        path = next(path for path in self.files.origin.paths if self.model_type in path)
        return [Part(checkpoint.PART, path, "f32", checkpoint.describe)]

    async def embed(self, windows: Iterable[Floats]) -> Floats:
        if not self._is_verified:
            found = (await self._embed([_buzz(self.window_samples)]))[0, : len(_KNOWN_ANSWER)]
            if not np.allclose(found, _KNOWN_ANSWER, atol=0.02):
                raise CheckpointError(f"{self.name} does not give its known answer. Use the publisher's own file.")
            self._is_verified = True
        return await self._embed(windows)

    async def _embed(self, windows: Iterable[Floats]) -> Floats:
        w, gpu, features = await self.load(*await self.parts()), self.gpu, map(filter_bank, windows)
        fitting = min(gpu.batch_bytes / _SCRATCH_BYTES, gpu.largest_dispatch / _LARGEST_DISPATCH, _MOST_WINDOWS)
        size, found = max(1, int(fitting)), []
        plans: dict[int, Plan[Tensor]] = {}
        with gpu.workspace() as space:
            batch = list(islice(features, size))
            inputs = space.empty(len(batch) * _FRAMES * BINS, 1)
            while count := len(batch):
                filled = inputs.slice_rows(0, count * _FRAMES * BINS)
                plans[count] = plans.get(count) or await space.record(partial(network.embed, w, filled, _FRAMES))
                space.write(filled, np.reshape(batch, (-1, 1)))
                await plans[count].start()
                batch = list(islice(features, size))  # while the GPU works
                found.append(await space.read(plans[count].result))
        return np.concatenate(found)


def _buzz(samples: int) -> Floats:
    """A sawtooth that rises from 100 to 250 Hz."""
    times = np.arange(samples) / 16_000
    return (0.2 * ((100 * times + 50 * times**2 + 1e-4) % 1 - 0.5)).astype(np.float32)


MODEL = CamPlusPlus
