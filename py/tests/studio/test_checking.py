"""Proofing takes. The rules run on scripted transcripts. test_checking_rates.py measures them on real speech."""

import asyncio
from dataclasses import replace

import numpy as np
import pytest

from support.data import clip_path
from support.signals import noise, syllables
from vocoloco import Audio, Voice
from vocoloco.audio import levels
from vocoloco.audio.pitch import median_pitch
from vocoloco.hosts.native.media import read_audio
from vocoloco.models.piper.model import Piper
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.studio.checking.checker import Checker, Recorded
from vocoloco.studio.checking.echo import find_echo
from vocoloco.studio.checking.words import Script
from vocoloco.text.script import Reading
from vocoloco.text.subtitles import spread_words

CUPS = "Bring the red cup, the blue cup, the red plate and the blue plate."
ENGLISH = Piper.reading(SpeechRequest("."))


def faults(spoken, heard, reading=ENGLISH):
    found = Script(spoken, spread_words(heard, 0, 10), reading, 10).faults()
    return [(fault.kind, spoken[fault.start : fault.stop], fault.heard) for fault in found]


def speech(name):
    return read_audio(clip_path(name), 30)


@pytest.mark.parametrize(
    ("spoken", "heard", "expected"),
    [
        (CUPS, "Bring the red cup, the blue cup and the blue plate.", [("missing", "the red plate", "")]),
        (CUPS, CUPS.replace("red cup", "red red cup"), [("extra", "", "red")]),
        (CUPS, CUPS.removesuffix(" plate."), [("missing", "plate", "")]),
        ("Good evening, everyone.", "station. Good evening everyone.", [("extra", "", "station")]),
        ("Close the window.", "Close the carpet.", [("different", "window", "carpet")]),
        ("She had never seen it.", "She'd never seen it.", [("different", "She had", "shed")]),
        ("There was nothing.", "They are nothing.", [("different", "There was", "they are")]),
        ("It was very, very far.", "It was very very far", []),
        ("The harbour is grey.", "the harbor is gray", []),
        ("We can go in to see every one.", "We can go into see everyone.", []),
        ("In nineteen eighty-seven it cost four dollars.", "In 1987, it cost $4.", []),
    ],
)
def test_english_differences(spoken, heard, expected):
    assert faults(spoken, heard) == expected


@pytest.mark.parametrize(
    ("language", "spoken", "heard", "expected"),
    [
        ("ja", "雨が止んだ。駅まで歩こうか？", "雨がやんだ、駅まで歩こうか", []),
        ("ja", "雨が止んだ。駅まで歩こうか？", "雨が止んだ駅まで駅まで歩こうか", [("extra", "", "駅まで")]),
        ("ja", "はい、はい、わかりました。", "ハイハイ分かりました", []),
        ("zh", "这个问题很难。", "這個問題很難", []),
        ("zh", "我们明天去北京。", "我们去北京", [("missing", "明天", "")]),
        ("fa", "من فردا به کتابخانه می‌روم.", "من فردا به کتابخانه میروم", []),
        ("fa", "من فردا به کتابخانه می‌روم.", "من به کتابخانه میروم", [("missing", "فردا", "")]),
        ("hi", "आज छुट्टी है।", "आज है", [("missing", "छुट्टी", "")]),
        ("fr", "Il a vingt-deux ans, l’élève.", "Il a 22 ans l'eleve", []),
    ],
)
def test_other_scripts(language, spoken, heard, expected):
    assert faults(spoken, heard, Reading(len, language)) == expected


def test_tags_and_the_dictionary_are_allowed_for():
    reading = replace(ENGLISH, tags=frozenset({"laughter"}), dictionary={"Siobhan": "shiv awn"})
    assert faults("Oh [laughter] it is shiv awn.", "Oh, ha ha ha, it is Siobhan.", reading) == []
    assert faults("Oh [laughter] it is shiv awn.", "Oh it is.", reading) == [("missing", "shiv awn", "")]


SIOBHAN = "[Siobhan](/ʃɪˈvɔːn/)"


@pytest.mark.parametrize(
    ("heard", "expected"),
    [
        ("We met Siobhan's cousin at the harbour.", []),
        ("We met Chevonne's cousin at the harbor.", []),
        ("We met she vaughn's cuzin at the harbour.", []),
        ("We met cousin at the harbour.", [("missing", f"{SIOBHAN}'s", "")]),
        ("We met Shivon's cousin at the station.", [("different", "harbour", "station")]),
        ("We met Shivon's at the harbour.", [("different", f"{SIOBHAN}'s cousin", "shivons")]),
    ],
)
def test_an_overridden_word_may_be_spelled_in_any_way(heard, expected):
    assert faults(f"We met {SIOBHAN}'s cousin at the harbour.", heard) == expected


def test_a_fault_names_an_overridden_word_without_its_markup():
    reading, spoken = replace(ENGLISH, dictionary={"Siobhan": "shiv-AWN"}), f"Ask {SIOBHAN} now."
    assert faults(spoken, "Ask Siobhan now.", reading) == []
    (fault,) = Script(spoken, spread_words("Ask now.", 0, 2), reading, 2).faults()
    assert fault.describe(spoken) == "“Siobhan” was not heard"


def test_a_fault_is_timed_by_the_words_around_it():
    heard = spread_words("Bring the red cup, the blue cup and the blue plate.", 0, 10)
    (fault,) = Script(CUPS, heard, ENGLISH, 10).faults()
    assert fault.at == pytest.approx(heard[7].start, abs=0.8)


@pytest.mark.parametrize("name", ["en-lj-0001", "de-fleurs-001", "ja-fleurs-1837"])
def test_an_exact_repeat_is_found_in_any_language_and_human_speech_has_none(name):
    clip = speech(name)
    assert find_echo(clip) is None
    start = int(np.argmax(np.abs(clip.samples))) - 1234
    stop = start + round(0.3137 * clip.sample_rate)
    looped = Audio(np.concatenate([clip.samples[:stop], clip.samples[start:]]), clip.sample_rate)
    assert find_echo(looped) == pytest.approx(start / clip.sample_rate, abs=0.05)


@pytest.mark.parametrize("hertz", [85, 140, 260])
def test_pitch(hertz):
    hum = syllables(6, 24_000, np.random.default_rng(0), hertz)
    assert median_pitch(Audio(hum, 24_000)) == pytest.approx(hertz, rel=0.08)
    assert median_pitch(Audio(noise(48_000), 24_000)) is None


def test_without_a_transcriber_for_the_language_the_sound_is_still_checked(engine):
    clip, checker = speech("en-lj-0001"), Checker(engine)
    deeper = Voice("A man.", Audio(clip.samples, clip.sample_rate * 6 // 10))

    def kinds(audio, voice=None):
        (verdict,) = asyncio.run(checker.check([Recorded(audio, "Words.", Reading(len, "abn"), voice)]))
        return [fault.kind for fault in verdict.faults]

    assert kinds(clip, Voice("Her.", speech("en-lj-0008"))) == []
    assert kinds(clip, deeper) == ["pitch"]
    assert kinds(clip.between(0, 9.2)) == ["cut off"]
    assert kinds(Audio(noise(48_000), 24_000)) == ["no speech"]


def test_takes_share_a_window_and_each_is_judged_by_its_own_words_and_times(engine, encoder_passes):
    takes = [
        Recorded(speech("en-librispeech-6930-75918-0000"), "Concord returned to its place amidst the tents.", ENGLISH),
        Recorded(Audio(noise(16_000), 16_000), "Hello.", ENGLISH),
        Recorded(speech("en-lj-0008"), "has never once been surpassed.", ENGLISH),
    ]
    first, blank, last = asyncio.run(Checker(engine).check(takes, "whisper-tiny"))
    assert len(encoder_passes) == 1
    assert (len(first.words), [fault.kind for fault in blank.faults]) == (8, ["no speech"])
    assert {fault.kind for fault in first.faults} <= {"cut off"}  # the clip ends abruptly
    assert [(fault.kind, fault.start, fault.stop) for fault in last.faults] == [("missing", 10, 14)]
    assert Script("has never been surpassed.", last.words, ENGLISH, 1.8).faults() == []
    assert (last.words[0].start, last.words[-1].end) == pytest.approx((0, 1.7), abs=0.15)


def test_a_word_that_is_cut_in_the_hush_after_its_vowel_is_cut_off():
    clip = speech("en-lj-0008")
    vowel = clip.samples[: np.argmax(np.abs(clip.samples))]
    hushed = Audio(np.concatenate([vowel, 0.001 * noise(round(0.06 * clip.sample_rate))]), clip.sample_rate)
    assert not levels.ends_abruptly(hushed, 28)
    assert [levels.ends_after_vowel(audio) for audio in (hushed, clip)] == [True, False]
