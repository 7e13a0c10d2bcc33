"""The parts of OmniVoice that involve no network."""

import json
from itertools import accumulate

import numpy as np
import pytest

from support import signals
from support.data import DATA
from support.random_omnivoice import FIXTURES
from vocoloco import Audio, InputError
from vocoloco.models.omnivoice import probe
from vocoloco.models.omnivoice.design import normalise_design
from vocoloco.models.omnivoice.duration import estimate_frames
from vocoloco.models.omnivoice.finishing import finish, prepare_reference
from vocoloco.models.omnivoice.model import OmniVoice
from vocoloco.models.omnivoice.sampler import schedule
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.text.languages.speaking_time import text_weight

VECTORS = json.loads((FIXTURES / "prompt_ids.json").read_bytes())
UPSTREAM = np.load(DATA / "upstream.rules.npz")


@pytest.mark.parametrize("vector", VECTORS["prompts"], ids=lambda vector: vector["request"]["text"][:20])
def test_published_durations(vector):
    request = vector["request"]
    pace = (request["ref_text"], request["ref_frames"]) if "ref_text" in request else None
    assert estimate_frames(request["text"], pace, 1.0) == vector["target_frames"]


def test_every_character_weighs_what_it_does_upstream():
    weights = [text_weight(text) for text in signals.in_runs(UPSTREAM["assigned"])]
    np.testing.assert_allclose(weights, UPSTREAM["weights"])


@pytest.mark.parametrize("vector", VECTORS["schedules"])
def test_published_schedules(vector):
    assert schedule(8 * vector["target_frames"], vector["num_step"]) == vector["unmasked_per_step"]


def test_schedules_match_upstream_for_every_length():
    shares = iter(UPSTREAM["schedules"].tolist())
    for frames, steps in signals.SCHEDULES:
        revealed = np.minimum(np.cumsum([next(shares) for _ in range(steps)]), 8 * frames)
        assert list(accumulate(schedule(8 * frames, steps))) == revealed.tolist()


@pytest.mark.parametrize(
    ("instruct", "text", "expected"),
    [
        (" 女，Whisper, ", "Hi", "female, whisper"),
        ("male, 四川话", "Hi", "男，四川话"),
        ("男, indian accent", "你好", "male, indian accent"),
        (" ", "Hi", None),
    ],
)
def test_design_is_put_in_the_right_language(instruct, text, expected):
    assert normalise_design(instruct, text) == expected


@pytest.mark.parametrize(
    ("instruct", "message"),
    [("femal", "Did you mean 'female'"), ("male, 女", "gender"), ("british accent, 河南话", "Keep one")],
)
def test_bad_designs_are_explained(instruct, message):
    with pytest.raises(InputError, match=message):
        normalise_design(instruct, "Hi")


@pytest.mark.parametrize("text", ["word " * 700, "雨が止んだ" * 200])
def test_long_text_is_cut_into_segments_of_at_most_20_seconds(text):
    segments = OmniVoice.segments(SpeechRequest(text, speed=0.8))
    assert "".join(segment.text for segment in segments) == text
    assert 450 < max(estimate_frames(segment.spoken, None, 0.8) for segment in segments) <= 500


def test_a_quiet_reference_is_levelled():
    quiet = prepare_reference(Audio(signals.noise(48000) * 0.002, 24000), raw=False)
    assert (quiet.duration, quiet.samples.std()) == (2, pytest.approx(0.1, rel=0.01))


def test_finishing_does_not_fade_over_speech_that_reaches_the_end():
    finished = finish(Audio(signals.noise(24000), 24000)).samples
    assert finished[-1200:-100].std() == pytest.approx(finished.std(), rel=0.1)
    assert finished[-1] == 0


def test_the_doctor_accepts_f16_rounding_and_nothing_much_larger():
    published = np.array([row.values for row in probe.PUBLISHED])
    assert all(check.passed for check in probe.compare(published.astype(np.float16)))
    assert not any(check.passed for check in probe.compare(published * 1.03))


@pytest.mark.parametrize(
    ("given", "code"),
    [("ar", "arb"), ("ar-EG", "arb"), ("Arabic", "arb"), ("ne", "npi"), ("tl", "fil"), ("Farsi", "fa")],
)
def test_a_language_is_found_under_its_usual_code_and_name(given, code):
    assert OmniVoice.reading(SpeechRequest("Hi.", given)).language == code
