"""A video's sound as a mixer needs it: at one rate, in mono or stereo, and with silence wherever the file has none."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

import numpy as np

from vocoloco.audio.downmix import checked_audio
from vocoloco.audio.resample import Resampler
from vocoloco.types.arrays import Floats
from vocoloco.video.source import SAMPLE_RATE, Video

BLOCK_SECONDS = 4
# Containers round their timestamps. A block that is further than this from its place is moved there.
_JITTER_SECONDS = 0.05
_HALF_POWER = 0.5**0.5
# What each channel gives to the left and to the right, as ITU-R BS.775 has it. The bass channel is left out.
_FRONT, _CENTRE, _REAR = [(1, 0), (0, 1)], [(_HALF_POWER, _HALF_POWER)], [(_HALF_POWER, 0), (0, _HALF_POWER)]
_TO_STEREO = {
    1: [(1, 1)],
    2: _FRONT,
    3: [*_FRONT, *_CENTRE],
    4: [*_FRONT, *_REAR],
    5: [*_FRONT, *_CENTRE, *_REAR],
    6: [*_FRONT, *_CENTRE, (0, 0), *_REAR],
    8: [*_FRONT, *_CENTRE, (0, 0), *_REAR, *_REAR],
}


async def soundtrack(video: Video, first: int, stop: int, *, is_muted: bool = False) -> AsyncGenerator[Floats]:
    """[frames, channels] in blocks of BLOCK_SECONDS, which add up to exactly the frames from `first` to `stop`."""
    size, channels = BLOCK_SECONDS * SAMPLE_RATE, video.info.mixed_channels
    rest = np.zeros((0, channels), np.float32)
    async with aclosing(_resampled(video, first / SAMPLE_RATE)) as pieces:
        for start in range(first, stop, size):
            block, filled = np.zeros((min(size, stop - start), channels), np.float32), 0
            while filled < len(block) and video.info.sound_codec and not is_muted:
                if not len(rest):
                    if (piece := await anext(pieces, None)) is None:
                        break
                    rest = piece
                part, rest = np.split(rest, [len(block) - filled])
                block[filled : (filled := filled + len(part))] = part
            yield block


async def _resampled(video: Video, start: float) -> AsyncGenerator[Floats]:
    rate, resamplers, channels = 0, list[Resampler](), video.info.mixed_channels

    def push(frames: Floats) -> Floats:
        return np.stack([one.push(channel) for one, channel in zip(resamplers, frames.T, strict=True)], axis=1)

    def flush() -> Floats:
        return np.stack([one.flush() for one in resamplers], axis=1) if rate else np.zeros((0, channels), np.float32)

    clock, jitter = start, 0.0
    async with aclosing(video.sound(start)) as blocks:
        async for block in blocks:
            if block.sample_rate != rate:
                yield flush()
                rate = checked_audio(np.zeros(1, np.float32), block.sample_rate).sample_rate
                resamplers = [Resampler(rate, SAMPLE_RATE) for _ in range(channels)]
            gap = round((block.start - clock) * rate) if abs(block.start - clock) > jitter else 0
            for left in range(gap, 0, -rate):
                yield push(np.zeros((min(left, rate), channels), np.float32))
            if len(frames := block.frames[max(0, -gap) :]):
                yield push(_folded(np.nan_to_num(frames, posinf=0, neginf=0), channels))
                jitter = _JITTER_SECONDS
            clock += (max(0, gap) + len(frames)) / rate
    yield flush()


def _folded(frames: Floats, channels: int) -> Floats:
    count = frames.shape[1]
    if count == channels:
        return frames
    shares = np.array(_TO_STEREO.get(count, [(1 / count, 1 / count)] * count), np.float32)
    folded: Floats = frames @ (shares if channels == 2 else shares.mean(axis=1, keepdims=True))
    return folded
