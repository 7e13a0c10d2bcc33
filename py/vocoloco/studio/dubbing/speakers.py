"""Who says each cue in a video, and what of theirs is best to clone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vocoloco.audio import reference
from vocoloco.audio.edit import fade_edges, padded
from vocoloco.audio.pcm_file import AudioStream, PcmFile
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.engine.speakers.labelling import labelled
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.storage.store import ByteFile
from vocoloco.text.subtitles import Cue
from vocoloco.types.audio import Audio
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnProgress, Progress
from vocoloco.types.transcript import TranscriptSegment, Word
from vocoloco.video.soundtrack import soundtrack
from vocoloco.video.source import SAMPLE_RATE, Video

# Each costs a seek and a decode.
_MOST_LINES_HEARD = 24
_SHORTEST_LINE_SECONDS, _GAP_SECONDS = 1, 0.3
# A line that is this much noisier than the best would only spoil it.
_WORSE_DB = 10


async def with_speakers(
    engine: AsyncEngine,
    cues: Sequence[Cue],
    sound: AudioStream,
    scratch: ByteFile,
    speakers: int | str,
    on_progress: OnProgress,
) -> list[Cue]:
    """A speaker whom the subtitles name somewhere has that name in their other cues too."""
    request, recording = TranscriptionRequest(speakers=speakers), PcmFile(scratch)
    if speakers != "channels":
        await engine.speaker_embedder(on_progress)  # a refused download should not wait for the sound
    await recording.record(sound, lambda done: on_progress(Progress("read", "the sound", done, 1)))
    turns = await engine.speaker_turns(recording, request, on_progress)
    segments = [TranscriptSegment.of([Word(cue.text, cue.start, cue.end, 1)]) for cue in cues]
    found = [(cue, part.speaker) for cue, (part,) in zip(cues, labelled(segments, turns, is_exact=True), strict=True)]
    names = {number: cue.speaker for cue, number in reversed(found) if cue.speaker}
    return [replace(cue, speaker=cue.speaker or names.get(number, number)) for cue, number in found]


async def cleanest_lines(video: Video, cues: Sequence[Cue], speaker: str) -> Audio:
    """Up to ten seconds of the lines that nobody talks over, and that stand out most from their background."""
    longest = reference.LONGEST_SECONDS - _GAP_SECONDS
    others = np.array([(cue.start, cue.end) for cue in cues if cue.speaker != speaker]).reshape(-1, 2)
    own = (cue for cue in cues if cue.speaker == speaker and cue.end - cue.start >= _SHORTEST_LINE_SECONDS)
    alone = [cue for cue in own if not ((others[:, 0] < cue.end) & (cue.start < others[:, 1])).any()]
    heard = []
    for cue in sorted(alone, key=lambda cue: (cue.end - cue.start > longest, cue.start - cue.end))[:_MOST_LINES_HEARD]:
        first, stop = (round(SAMPLE_RATE * time) for time in (cue.start, min(cue.end, cue.start + longest)))
        line = Audio(
            np.concatenate([block async for block in soundtrack(video, first, stop)]).mean(axis=1), SAMPLE_RATE
        )
        if reference.has_sound(line):
            heard.append((reference.cleanness(line), line))
    if not heard:
        who = speaker or "The speaker"
        raise InputError(f"{who} has no line of a second or more that is heard alone in the video. Choose a voice.")
    heard.sort(key=lambda pair: -pair[0])
    chosen = np.zeros(0, np.float32)
    for cleanness, line in heard:
        if len(chosen) / SAMPLE_RATE + line.duration <= longest + 0.001 and cleanness > heard[0][0] - _WORSE_DB:
            chosen = np.concatenate([chosen, padded(fade_edges(line), 0, _GAP_SECONDS).samples])
    return Audio(chosen[: reference.LONGEST_SECONDS * SAMPLE_RATE], SAMPLE_RATE)
