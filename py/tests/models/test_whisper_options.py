"""The long-form rules, on a model that says what it is told to, and the search for speech."""

import asyncio
import json
from contextlib import contextmanager, nullcontext
from types import SimpleNamespace

import numpy as np
import pytest

from support.data import CLIPS
from support.listening import assert_orderly, collect, listen, pcm_file_of, text_of, words_of
from support.long_recordings import hiss, levelled
from vocoloco.audio.activity import active_spans, total_seconds
from vocoloco.audio.pcm_file import AudioStream
from vocoloco.models.shared.speech_finder import SpeechFinder
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.models.whisper.bookmark import Bookmark
from vocoloco.models.whisper.decoding import Decoded, Impression, is_loop
from vocoloco.models.whisper.transcribe import Transcribing
from vocoloco.types.audio import Audio
from vocoloco.types.errors import DeviceLostError, InputError
from vocoloco.types.progress import ignore

NUMBERS = 130


@pytest.fixture(scope="module")
def settings(model_named):
    return asyncio.run(model_named("whisper-tiny").settings())


def beeps(seconds):
    """Two a second, with no pause to cut at. Beep n has the pitch 500 + 20 n."""
    times = np.arange(8000) / 16000
    notes = [0.1 * np.sin(2 * np.pi * (500 + 20 * n) * times) * (times < 0.4) for n in range(2 * seconds)]
    return np.concatenate(notes).astype(np.float32)


class Scripted:
    """Says the number of each beep that it is given, even of a cut one. `fault` may change an attempt's outcome."""

    def __init__(self, settings, fault=lambda *_: None, language=lambda _: "en", width=3):
        self.settings, self.fault, self.language, self.width = settings, fault, language, width
        self.attempts, self.encoded, self.lent, self.most_lent = [], [], 0, 0
        self.loses_gpu_at = None

    def run(self, samples, bookmark=None, **options):
        return asyncio.run(self.hear(pcm_file_of(samples), bookmark, **options))

    async def hear(self, recording, bookmark=None, **options):
        request = TranscriptionRequest(**options)
        begin = Bookmark.parse(json.loads(json.dumps(bookmark))) if bookmark else Bookmark(request.start)
        self.reports = []
        job = Transcribing(SpeechFinder(recording), request, lambda _: nullcontext(self), self.reports.append)
        passages = await collect(job.passages(self, begin))
        assert_orderly(passages, recording.duration)
        return passages

    async def recovering(self, attempt):
        try:
            return await attempt()
        except DeviceLostError:
            return await attempt()

    @contextmanager
    def lend(self, _window):
        self.lent += 1
        self.most_lent = max(self.most_lent, self.lent)
        try:
            yield ScriptedDecoder(self)
        finally:
            self.lent -= 1


class ScriptedDecoder:
    def __init__(self, model):
        self.model, self.settings = model, model.settings

    async def encode(self, window, report=ignore):
        self.model.encoded.append((window.start, window.recording.duration))
        samples = window.recording.excerpt(window.start, window.stop).samples
        frames = samples[: len(samples) // 320 * 320].reshape(-1, 320)
        edges = np.flatnonzero(np.diff(frames.std(axis=1) > 0.065, prepend=False, append=False)).reshape(-1, 2)
        pitches = [np.abs(np.fft.rfft(frames[a:b].ravel(), 16000)).argmax() for a, b in edges]
        self.heard = [(round((pitch - 500) / 20), end) for pitch, (_, end) in zip(pitches, edges, strict=True)]
        report(1)

    async def impression(self, _part=None):
        return Impression({"en": 0.0, "it": 0.0, "nl": 0.0} | {self.model.language(self.heard[0][0]): 1.0}, 0.0)

    async def decode(self, prompt, temperature, seed, _report):
        model, heard, rules, first = self.model, self.heard, self.settings.rules, self.heard[0][0]
        for _ in range(NUMBERS - first):  # so that later windows finish sooner
            await asyncio.sleep(0)
        if model.loses_gpu_at is not None and first >= model.loses_gpu_at:
            model.loses_gpu_at = None
            raise DeviceLostError("lost")
        model.attempts.append(SimpleNamespace(first=first, prompt=prompt, temperature=temperature, seed=seed))
        fault = model.fault(first, prompt[0] == rules.previous, temperature)
        changed = {"skips": heard[20:], "says the last": heard[-1:], "stops early": heard[:20]}
        kept = heard[-1:] if fault == "mumbles" else changed.get(fault if len(heard) > 39 else None, heard)
        words = [(token, end) for number, end in kept for token in self.settings.tokenizer.encode_plain(f" {number}")]
        self.said = [(rules.first_timestamp, 0), *words, (rules.first_timestamp + kept[-1][1], kept[-1][1])]
        tokens, score = [token for token, _ in self.said], -2.0 if fault == "unsure" else -0.2
        return Decoded(len(prompt), tokens, [0.9] * len(tokens), score, fault != "loops", fault == "loops", False)

    async def affinities(self, _decoded, count):
        ends = np.array([end for _, end in self.said] + [count])[:, None]
        return np.where((ends[:-1] <= np.arange(count)) & (np.arange(count) <= ends[1:]), 1.0, -1.0)


def stops_early(*_):
    return "stops early"


def counted(passages):
    return list(map(int, text_of(passages).split()))


@pytest.mark.parametrize(("fault", "count"), [(lambda *_: None, 3), (stops_early, 6)])
def test_words_across_the_joins_appear_once_and_every_bookmark_resumes(settings, fault, count):
    model = Scripted(settings, fault)
    passages = model.run(beeps(65))
    assert (counted(passages), len(passages)) == (list(range(NUMBERS)), count)
    assert [word.end for word in words_of(passages)] == pytest.approx(np.arange(NUMBERS) / 2 + 0.4, abs=0.08)
    assert (model.reports == sorted(model.reports), model.reports[-1]) == (True, 1)
    for done, passage in enumerate(passages[:-1], 1):
        assert model.run(beeps(65), passage.bookmark) == passages[done:]


def test_the_text_is_the_same_however_many_windows_are_heard_at_once(settings):
    models = [Scripted(settings, stops_early, width=width) for width in (1, 2, 8)]
    alone, *together = (model.run(beeps(65)) for model in models)
    assert together == [alone, alone]
    assert [model.most_lent for model in models] == [1, 2, 3]


def test_a_lost_gpu_costs_no_text_and_repeats_none(settings):
    model = Scripted(settings)
    model.loses_gpu_at = 30
    assert model.run(beeps(65)) == Scripted(settings).run(beeps(65))
    assert (model.loses_gpu_at, model.lent) == (None, 0)


def read_slowly(model, samples, failure=None):
    async def pieces():
        for piece in np.split(samples, len(samples) // 16000):
            yield Audio(piece, 16000)
            await asyncio.sleep(0)
        if failure:
            raise failure

    async def hear():
        async with (recording := pcm_file_of(samples[:0])).reading(AudioStream(pieces(), None), ignore):
            return await model.hear(recording, language="en")

    return asyncio.run(hear())


def test_a_recording_is_heard_while_it_is_read_and_to_the_same_effect(settings):
    model, samples = Scripted(settings), np.tile(beeps(60), 5)
    assert read_slowly(model, samples) == Scripted(settings).run(samples, language="en")
    assert model.encoded[0][1] < 200
    with pytest.raises(InputError, match="damaged"):
        read_slowly(model, samples, InputError("The rest is damaged."))


def test_start_and_stop_choose_a_stretch_and_keep_the_files_times(settings):
    passages = Scripted(settings).run(beeps(65), start=39.95, stop=49.95)
    assert (counted(passages), passages[-1].bookmark["position"]) == (list(range(80, 100)), 49.95)


def carrying_on(settings, count=5):
    """The bookmark of a dictation that has said something."""
    return Bookmark(0.0, True, tuple(settings.tokenizer.encode_plain(count * " Well")), "en").as_json()


def test_a_loop_is_tried_without_context_and_then_hotter(settings):
    model = Scripted(settings, lambda _, __, temperature: "loops" if temperature < 0.4 else None)
    (passage,) = model.run(beeps(10), carrying_on(settings), language="en")
    tried = [(attempt.prompt[0] == settings.rules.previous, attempt.temperature) for attempt in model.attempts]
    assert tried == [(True, 0), (False, 0), (False, 0.2), (False, 0.4)]
    assert len({attempt.seed for attempt in model.attempts}) == len(tried)
    assert (counted([passage]), passage.evidence.temperature) == (list(range(20)), 0.4)


def test_a_stretch_that_always_loops_is_marked_and_later_speech_is_kept(settings):
    passages = Scripted(settings, lambda first, *_: "loops" if first < 10 else None).run(beeps(40), language="en")
    assert [(notice.start, notice.end) for passage in passages for notice in passage.notices] == [(0, 15)]
    assert counted(passages) == list(range(30, 80))


def test_an_unsure_window_is_kept_and_marked_and_is_no_context(settings):
    model = Scripted(settings, lambda *_: "unsure")
    (passage,) = model.run(beeps(10), temperature=0.5)
    assert [attempt.temperature for attempt in model.attempts] == [0.5, 0.7, 0.9]
    assert (counted([passage]), passage.bookmark["context"]) == (list(range(20)), [])
    assert "uncertain" in passage.notices[0].message


def test_a_skipped_sentence_is_heard_again(settings):
    model = Scripted(settings, lambda _, has_context, __: "skips" if has_context else None)
    assert counted(model.run(beeps(25), carrying_on(settings), language="en")) == list(range(50))


def test_a_stretch_that_leaves_words_out_is_heard_again_after_the_text_before_it(settings):
    models = [
        Scripted(settings, lambda first, has_context, _: "mumbles" * (first > 0 and not has_context), width=width)
        for width in (1, 3)
    ]
    passages = models[0].run(beeps(65))
    assert (counted(passages), [passage.notices for passage in passages]) == (list(range(NUMBERS)), [()] * 3)
    assert (models[1].run(beeps(65)), models[1].run(beeps(65), passages[0].bookmark)) == (passages, passages[1:])


def test_a_lone_word_after_a_skipped_stretch_is_not_put_before_it(settings):
    model = Scripted(settings, lambda *_: "says the last")
    assert counted(model.run(beeps(20), language="en")) == list(range(40))


def test_the_vocabulary_leads_every_prompt_and_the_context_fills_the_rest(settings):
    model, terms = Scripted(settings), "Kubernetes, Zoë Ångström, " * 15
    for context in (0, 5, 200):
        model.run(beeps(5), carrying_on(settings, context), language="en", prompt=terms)
    assert all(settings.text_of(attempt.prompt).startswith(f" {terms.strip()}") for attempt in model.attempts)
    lengths = [len(attempt.prompt) for attempt in model.attempts]
    assert lengths[0] < lengths[1] < lengths[2] == 1 + 223 + 3


@pytest.mark.parametrize(
    ("options", "spoken", "main", "has_notice"),
    [
        ({}, "it nl", "nl", True),
        ({"language": "nl"}, "nl nl", "nl", True),
        ({"language_ranges": [[0, 10, "en"]]}, "en nl", "nl", True),
        ({"language": "nl", "language_ranges": [[0, 10, "it"]]}, "it nl", "nl", False),
    ],
)
def test_the_language_is_that_of_most_windows_unless_one_is_named(settings, options, spoken, main, has_notice):
    model = Scripted(settings, language=lambda first: "it" if first < 20 else "nl")
    samples = beeps(65)
    samples[160_000 - 1600 : 224_000] = 0
    passages = model.run(samples, **options)
    codes = {token: code for code, token in settings.rules.language_ids.items()}
    assert (
        " ".join(codes[attempt.prompt[-2]] for attempt in sorted(model.attempts, key=lambda one: one.first)[:2])
        == spoken
    )
    assert {attempt.prompt[-1] for attempt in model.attempts} == {settings.rules.transcribe}
    assert (passages[-1].language, bool(passages[0].notices)) == (main, has_notice)


def test_loops_are_told_from_speech_that_repeats():
    assert is_loop([1, 2, 3] + [7] * 48)
    assert is_loop([1, 2] + list(range(20)) * 5)
    assert not is_loop([7] * 12)
    assert not is_loop(list(range(20)) * 3)


def test_steady_noise_is_not_speech_whatever_its_colour_or_level():
    white, times = hiss(120, 0.05), np.arange(120 * 16000) / 16000
    spectrum = np.fft.rfft(white)
    brown = np.fft.irfft(spectrum / (np.arange(len(spectrum)) + 1200))
    hum = 0.1 * np.sign(np.sin(2 * np.pi * 60 * times))
    for noise in (white, 0.1 * brown / brown.std(), hum, white * (times > 60), white / 3000, 0 * white):
        assert active_spans(pcm_file_of(noise.astype(np.float32)), 0, 120) == []


@pytest.mark.parametrize("name", CLIPS)
def test_faint_or_noisy_speech_is_found(name):
    clean = levelled(name)
    plain, faint, noisy = (
        active_spans(pcm_file_of(samples), 0, 20)
        for samples in (clean, clean / 100, clean + hiss(20, 0.03)[: len(clean)])
    )
    assert total_seconds(faint) > 0.8 * total_seconds(plain) > 0.4 * len(clean) / 16000
    assert total_seconds(noisy) > 0.5 * total_seconds(plain)


@pytest.mark.parametrize("seconds", [0, 0.01, 200])
def test_silence_gives_one_empty_passage_and_a_notice(engine, seconds):
    (passage,) = listen(engine, pcm_file_of(np.zeros(round(16000 * seconds), np.float32)), language="de")
    assert (passage.segments, passage.language, passage.bookmark["position"]) == ((), "und", seconds)
    assert [notice.message for notice in passage.notices] == ["No speech was heard."]


def test_a_bookmark_of_each_version_is_read():
    first = dict(version=1, position=2.5, has_words=True, context=[5], context_language="en", languages={"en": [2, 1]})
    second = first | dict(version=2, stretch_stop=24.5, is_context_spare=True)
    assert Bookmark.parse(first).as_json() == second | dict(stretch_stop=0, is_context_spare=False)
    assert Bookmark.parse(second).as_json() == second


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"language": 5}, "Give a code"),
        ({"prompt": ["a"]}, "Give a string"),
        ({"translate": "yes"}, "true or false"),
        ({"timestamps": None}, "true or false"),
        ({"temperature": float("nan")}, "from 0 to 1"),
        ({"temperature": True}, "from 0 to 1"),
        ({"start": -1}, "not a time"),
        ({"start": None}, "not a time"),
        ({"start": 9}, "ends at 1.0 s"),
        ({"start": 2, "stop": 2}, "is empty"),
        ({"language_ranges": "it"}, "cannot be read"),
        ({"language_ranges": [[0, "it"]]}, "cannot be read"),
        ({"language_ranges": [[0, "5", "it"]]}, "not a time"),
        ({"language_ranges": [[4, 9, "nl"], [0, 5, "it"]]}, "overlap at 4 s"),
        ({"language_ranges": [[0, 5, "Elvish"]]}, "Unknown language"),
        ({"bookmark": 5}, "not a bookmark"),
        ({"bookmark": {"version": 3}}, "another release"),
        ({"bookmark": {"version": 1, "position": "x"}}, "damaged"),
    ],
)
def test_bad_options_are_refused(engine, options, message):
    with pytest.raises(InputError, match=message):
        listen(engine, pcm_file_of(hiss(1)), **options)
