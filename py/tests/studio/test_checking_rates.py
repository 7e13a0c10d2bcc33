"""How many faults in the starter voice's speech the checker catches, with real Whisper. Run it with `-s`."""

import asyncio
from collections import Counter

import numpy as np
import pytest

from support.data import DATA
from vocoloco import Audio
from vocoloco.audio import levels
from vocoloco.models.piper import model as piper
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.studio.checking.checker import Checker, Recorded
from vocoloco.text.script import raw_segment

ENGLISH = piper.Piper.reading(SpeechRequest("."))


@pytest.fixture
def say(engine, monkeypatch):
    """Gives a take, and the sample at which each word starts, by the voice's own durations.

    Whisper's times are a tenth of a second early, so a cut at those would leave a short word in.
    """
    to_ids, to_frames, seen = piper.Config.ids, piper.symbol_frames, {}

    def ids(config, phonemes):
        seen["phonemes"] = phonemes
        return to_ids(config, phonemes)

    def frames(*arguments):
        seen["frames"] = to_frames(*arguments)
        return seen["frames"]

    def run(words, seed):
        take = asyncio.run(engine.speak(SpeechRequest(" ".join(words), seed=seed, raw=True)))
        ends = np.cumsum(seen["frames"], dtype=int) * len(take.samples) // int(seen["frames"].sum())
        # A blank follows each symbol, and a start mark comes first.
        return take, [0, *(ends[2 * place + 2] for place, symbol in enumerate(seen["phonemes"]) if symbol == " ")]

    monkeypatch.setattr(piper.Config, "ids", ids)
    monkeypatch.setattr(piper, "symbol_frames", frames)
    return run


@pytest.mark.slow
def test_the_rates_on_real_takes(engine, say, encoder_passes):
    """Half the missing and doubled words are spliced in the audio, and half are spoken that way."""
    random, takes, flagged, counts = np.random.default_rng(0), [], Counter(), Counter()

    def check(kind, audio, spoken, word=""):
        takes.append((kind, word, Recorded(audio, spoken, ENGLISH)))

    for seed, text in enumerate((DATA / "sentences.txt").read_text("utf-8").splitlines()):
        words = raw_segment(text, ENGLISH).spoken.split()
        (take, starts), spoken = say(words, seed), " ".join(words)
        samples, rate = take.samples, take.sample_rate
        check("clean", take, spoken)
        for fault in ("missing", "doubled"):
            if seed % 2:
                place = random.integers(len(words) - 1)
                twice = [words[place].rstrip(","), words[place]] if fault == "doubled" else []
                faulty, _ = say([*words[:place], *twice, *words[place + 1 :]], seed)
                check(f"{fault}, spoken", faulty, spoken, words[place])
            else:
                place = random.integers(len(starts) - 1)
                start, stop = starts[place : place + 2]
                parts = (samples[:stop], samples[start:]) if fault == "doubled" else (samples[:start], samples[stop:])
                check(f"{fault}, spliced", Audio(np.concatenate(parts), rate), spoken, f"word {place + 1}")
        last, end = starts[-1] / rate, levels.audible_span(take)[1] / rate
        check("cut off", take.between(0, last + random.uniform(0.2, 0.7) * (end - last)), spoken)

    # Shuffled, or a window would hold one sentence four times over.
    takes = [takes[index] for index in random.permutation(len(takes))]
    verdicts = asyncio.run(Checker(engine).check([take for *_, take in takes], "whisper-base"))
    for (kind, word, take), verdict in zip(takes, verdicts, strict=True):
        counts[kind] += 1
        flagged[kind] += bool(verdict.faults)
        if bool(verdict.faults) == (kind == "clean"):
            print(kind, repr(word), take.spoken, [fault.describe(take.spoken) for fault in verdict.faults])

    print(f"{len(encoder_passes)} windows for {len(takes)} takes")
    assert len(encoder_passes) <= len(takes) / 4
    print({kind: f"{flagged[kind]} of {count}" for kind, count in counts.items()})
    for group in ("clean", "missing", "doubled", "cut off"):
        caught, total = (
            sum(count for kind, count in tally.items() if kind.startswith(group)) for tally in (flagged, counts)
        )
        assert total >= 40
        assert caught <= 0.1 * total if group == "clean" else caught >= 0.9 * total, group
