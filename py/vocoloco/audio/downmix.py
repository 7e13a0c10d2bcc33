"""Turns what a host's decoder gives into mono pieces that keep the file's timeline."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from vocoloco.audio.channels import ChannelLevels
from vocoloco.audio.resample import resample_quickly
from vocoloco.types.arrays import Floats
from vocoloco.types.audio import Audio
from vocoloco.types.errors import InputError

_LOWEST_RATE, _HIGHEST_RATE = 4_000, 384_000

NO_SOUND = "The recording holds no sound. Choose another file, or record again."
_PIECE_SECONDS = 2
# Recorders stamp their packets this loosely.
_JITTER_SECONDS = 0.1
# A jump back, or further ahead than this, is a new clock: two files were joined, or a timestamp is damaged.
_LONGEST_GAP_SECONDS = 3600
# In 5.1 and 7.1, dialogue is in the third channel. The others still count, in case they are a recorder's microphones.
_SURROUND_SHARES = {6: (3, 3, 11, 1, 1, 1), 8: (3, 3, 11, 1, 1, 1, 1, 1)}
# Enough to tell an inverted channel, at little cost.
_COMPARED_STEP, _COMPARED_CHANNELS = 7, 16


class Downmixer:
    """The rate and the number of channels may change from one block to the next."""

    def __init__(self) -> None:
        self.channels = ChannelLevels()
        self._blocks: list[Floats] = []
        self._frames = self._rate = 0
        self._clock = 0.0  # the timestamp that the next block should have
        self._has_begun = False
        self._products = np.zeros((0, 0))  # recent sums of each channel times each
        self._signs: Floats = np.ones(0, np.float32)

    def push(self, block: Floats, rate: int, start: float | None = None) -> Iterator[Audio]:
        """`block` is [frames, channels], and `start` is its time in the file, where the container has times."""
        if not self._has_begun and start is not None and start < 0:  # the encoder's lead-in
            block, start = block[round(-start * rate) :], 0.0
        if not block.size:
            return
        if not self._blocks or (rate, block.shape[1]) != (self._rate, self._blocks[0].shape[1]):
            yield from self.flush()
            checked_audio(block[0], rate)  # which refuses a rate that makes no sense
        self._rate, self._has_begun = rate, True

        gap = 0.0 if start is None else start - self._clock
        if _JITTER_SECONDS < gap <= _LONGEST_GAP_SECONDS:
            for left in range(round(gap * rate), 0, -rate):
                yield from self._add(np.zeros((min(left, rate), block.shape[1]), np.float32))
        elif not -1 < gap <= _JITTER_SECONDS:
            self._clock += gap
        for first in range(0, len(block), _PIECE_SECONDS * rate):
            yield from self._add(block[first : first + _PIECE_SECONDS * rate])

    def flush(self) -> Iterator[Audio]:
        if self._blocks:
            frames, self._blocks, self._frames = np.concatenate(self._blocks), [], 0
            self.channels.add(frames, self._rate)
            yield checked_audio(self._mono(frames), self._rate)

    def _add(self, block: Floats) -> Iterator[Audio]:
        self._blocks.append(block)
        self._frames += len(block)
        self._clock += len(block) / self._rate
        if self._frames >= _PIECE_SECONDS * self._rate:
            yield from self.flush()

    def _mono(self, frames: Floats) -> Floats:
        count = frames.shape[1]
        shares = np.array(_SURROUND_SHARES.get(count, (1,) * count), np.float32)
        shares /= shares.sum()
        shares *= self._polarities(frames)
        mono: Floats = frames[:, 0] * shares[0]
        for channel in range(1, count):
            mono += frames[:, channel] * shares[channel]
        return mono

    def _polarities(self, frames: Floats) -> Floats:
        """A miswired cable inverts a channel. The verdict stands through pauses, until the two plainly agree."""
        count, some = frames.shape[1], frames[::_COMPARED_STEP, :_COMPARED_CHANNELS]
        if len(self._signs) != count:
            self._signs, self._products = np.ones(count, np.float32), np.zeros((some.shape[1],) * 2)
        products = self._products = self._products / 2 + some.T @ some
        powers = products.diagonal()
        for later, earlier in zip(*np.nonzero(2 * abs(products) > 0.7 * (powers[:, None] + powers)), strict=True):
            if earlier < later:
                self._signs[later] = self._signs[earlier] * np.sign(products[later, earlier])
        return self._signs


def joined(pieces: Sequence[Audio]) -> Audio:
    """One clip, at the highest of the pieces' rates."""
    if not pieces:
        raise InputError(NO_SOUND)
    highest = max(piece.sample_rate for piece in pieces)
    runs = groupby(pieces, lambda piece: piece.sample_rate)
    clips = (Audio(np.concatenate([piece.samples for piece in run]), rate) for rate, run in runs)
    return Audio(np.concatenate([resample_quickly(clip, highest) for clip in clips]), highest)


def checked_audio(samples: Floats, sample_rate: int) -> Audio:
    if samples.size == 0:
        raise InputError(NO_SOUND)
    if not np.isfinite(samples).all():
        raise InputError("The recording has samples that are not numbers. Export it again.")
    if not _LOWEST_RATE <= sample_rate <= _HIGHEST_RATE:
        raise InputError(f"The sample rate of {sample_rate} Hz is outside 4 to 384 kHz. Export the recording again.")
    return Audio(samples, sample_rate)
