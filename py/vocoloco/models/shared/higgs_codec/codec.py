"""Runs the codec for a model that ships a copy of it."""

from collections.abc import Callable
from functools import partial

import numpy as np

from vocoloco.audio.resample import TORCHAUDIO_ZEROS, resample
from vocoloco.gpu import ops
from vocoloco.gpu.runtime.tensor import Tensor
from vocoloco.models.shared.contracts import Model
from vocoloco.models.shared.higgs_codec import checkpoint, network
from vocoloco.models.shared.higgs_codec.config import Config
from vocoloco.types.arrays import Ints
from vocoloco.types.audio import Audio
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnFraction, portion
from vocoloco.weights.cache.layout import Layout
from vocoloco.weights.files import Part

DECODER, ENCODER = "codec-decoder", "codec-encoder"
CONFIG_PATH = "audio_tokenizer/config.json"
_WEIGHTS_PATH = "audio_tokenizer/model.safetensors"

# HuBERT normalises over the whole clip, so it cannot run in windows, and 20 s fill one GPU buffer.
MAX_ENCODED_SECONDS = 20
_SEMANTIC_PADDING_SAMPLES = 160
# A decoded sample depends on under 12 frames to each side, so windows with this margin are exact.
WINDOW_FRAMES, MARGIN_FRAMES = 512, 16


class Codec:
    def __init__(self, owner: Model, config: Config, path: str = _WEIGHTS_PATH, prefix: str = "") -> None:
        """Its tensors are those of the file at `path` whose names begin with `prefix`."""

        def describe(part: Callable[[Config, Layout], None], layout: Layout) -> None:
            header = layout.header
            layout.header = {name.removeprefix(prefix): header[name] for name in header if name.startswith(prefix)}
            part(config, layout)

        self._owner = owner
        self.config = config
        self.decoder = Part(DECODER, path, "f16", partial(describe, checkpoint.describe_decoder))
        self.encoder = Part(ENCODER, path, "f16", partial(describe, checkpoint.describe_encoder))

    async def encode(self, audio: Audio, report: OnFraction) -> Ints:
        """Codes of [codebooks, frames]. A last, partial frame is dropped."""
        config = self.config
        samples = resample(audio, config.sample_rate, TORCHAUDIO_ZEROS)
        frames = len(samples) // config.frame_samples
        if not 1 <= frames <= MAX_ENCODED_SECONDS * config.frame_rate:
            raise InputError(f"The clip lasts {audio.duration:.2f} s. Give one of 0.04 to {MAX_ENCODED_SECONDS} s.")
        clip = Audio(samples[: frames * config.frame_samples], config.sample_rate)
        slower = np.pad(resample(clip, config.semantic_rate, TORCHAUDIO_ZEROS), _SEMANTIC_PADDING_SAMPLES)

        w = await self._owner.load(self.encoder)
        with self._owner.gpu.workspace() as space:
            waveforms = space.upload(clip.samples[:, None]), space.upload(slower[:, None])
            codes = await space.run(lambda: network.encode(w, config, *waveforms), report)
            return np.stack([(await space.read(ids, np.int32))[:, 0] for ids in codes])

    def checked(self, codes: Ints) -> Ints:
        config = self.config
        is_grid = codes.ndim == 2 and len(codes) == config.codebooks and codes.size > 0
        if not is_grid or codes.dtype.kind not in "iu" or codes.min() < 0 or codes.max() >= config.codebook_size:
            raise InputError(
                f"These are not the codec's codes. Give {config.codebooks} equally long rows "
                f"of whole numbers from 0 to {config.codebook_size - 1}."
            )
        return codes

    async def decode(self, codes: Ints, report: OnFraction, wanted: range | None = None) -> Audio:
        """The `wanted` frames, or all. Those with MARGIN_FRAMES after them sound the same whatever follows."""
        config, codes = self.config, self.checked(codes)
        w = await self._owner.load(self.decoder)

        def decode_window(start: int, stop: int) -> Tensor:
            first = max(0, start - MARGIN_FRAMES)
            waveform = network.decode(w, config, ops.constant(codes[:, first : stop + MARGIN_FRAMES].T))
            return waveform.slice_rows((start - first) * config.frame_samples, (stop - first) * config.frame_samples)

        frames, pieces = wanted or range(codes.shape[1]), []
        for start in frames[::WINDOW_FRAMES]:
            stop = min(start + WINDOW_FRAMES, frames.stop)
            on_fraction = portion(report, start / frames.stop, stop / frames.stop)
            pieces.append(await self._owner.gpu.evaluate(partial(decode_window, start, stop), on_fraction))
        return Audio(np.concatenate(pieces)[:, 0], config.sample_rate)
