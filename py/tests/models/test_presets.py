"""Kokoro's preset voices and blends, wherever a voice can be named, and the pace and times of their speech."""

import asyncio
import json
import re

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripts.write_options import written_files

import vocoloco
from support import signals
from support.audio import read_wav
from support.commands import assert_refused
from support.data import clip_path
from support.random_omnivoice import REFERENCE_CLIP, REFERENCE_TEXT
from vocoloco.models.kokoro import timing
from vocoloco.models.kokoro.model import Kokoro
from vocoloco.models.shared.contracts import Speech
from vocoloco.models.shared.presets import parse_blend
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.storage.assets import WEB
from vocoloco.studio.narration.casting import Casting
from vocoloco.studio.narration.project import read_take
from vocoloco.types.audio import Audio
from vocoloco.types.errors import InputError

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

FILM = "".join(
    f"{number}\n00:00:0{2 * number},000 --> 00:00:0{2 * number + 1},000\n{speaker}: Yes.\n\n"
    for number, speaker in enumerate(["ANNA", "BEN", "ANNA", "CARL"], 1)
)


@pytest.fixture
def speak(engine, gpu):
    return lambda text, voice="af_heart", **options: asyncio.run(engine.speak(SpeechRequest.of(text, voice, **options)))


@pytest.fixture
def styles(monkeypatch):
    """Puts a hum in place of the network, and gives the style that each segment would have had."""

    async def hum(self, utterances, request, report):
        given.extend([await self.style(request, len(said.pronunciation.phonemes)) for said in utterances])
        return [
            Speech(Audio(signals.syllables(said.seconds or 0.6, 24_000, said.noise), 24_000)) for said in utterances
        ]

    given = []
    monkeypatch.setattr(Kokoro, "speak", hum)
    return given


def row(name, symbols):
    return np.fromfile(WEB / f"vendor/voices/{name}.bin", "<f4").reshape(510, 1, 256)[symbols - 1]


def dry_run(command, *arguments):
    status, output, errors = command(*arguments, "--dry-run")
    assert status == 0, errors
    return json.loads(output)["segments"]


def test_every_preset_has_its_table_and_its_sample_and_the_best_come_first():
    for files in ("vendor/voices/*.bin", "samples/*"):
        assert {path.stem for path in WEB.glob(files)} == set(Kokoro.presets)
    for name in Kokoro.presets:
        with av.open(WEB / f"samples/{name}.opus") as file:
            assert 1.5 < file.duration / av.time_base < 5
    grades = [(preset.grade[0], ["+", "", "-"].index(preset.grade[1:])) for preset in Kokoro.presets.values()]
    assert grades == sorted(grades)


def test_what_is_written_from_the_models_declarations_is_current():
    for path, text in written_files().items():
        assert path.read_text(encoding="utf-8") == text, "run scripts/write_options.py"


@pytest.mark.parametrize(
    ("blend", "shares"),
    [
        ("af_heart", {"af_heart": 1}),
        ("am_michael + AF_HEART * 3", {"af_heart": 0.75, "am_michael": 0.25}),
        ("af_heart*.5+bf_emma*0+af_heart*1.5+af_sky*2", {"af_heart": 0.5, "af_sky": 0.5}),
    ],
)
def test_a_blend_is_its_voices_shares(blend, shares):
    assert [(one.name, share) for one, share in parse_blend(blend, Kokoro.presets).items()] == list(shares.items())


@pytest.mark.parametrize(
    "blend", ["af_heart+", "af_heart*0", "af_heart*-1", "af_heart*nan", "af_heart,af_sky", 200 * "af_sky+"]
)
def test_a_faulty_blend_is_shown_an_example(blend):
    with pytest.raises(InputError, match=r"not a blend.*af_heart\*2\+af_bella"):
        parse_blend(blend, Kokoro.presets)


def test_the_command_and_the_library_speak_in_the_mean_of_a_blends_rows(command, styles):
    assert command("say", "Yes.", "--voice=af_heart*2+am_michael", "-o", "yes.wav")[0] == 0
    assert read_wav("yes.wav")[1] == 24_000
    vocoloco.Engine().speak("Yes.", voice="af_heart*2+am_michael")
    symbols = len("jˈɛs.")
    np.testing.assert_allclose(styles, 2 * [(2 * row("af_heart", symbols) + row("am_michael", symbols)) / 3], atol=1e-6)


def test_a_cast_mixes_presets_with_the_starter_voice_which_stays_the_default(command):
    cast = ["--cast=Ann=bf_emma", "--cast=Bob=am_puck*2+bm_george"]
    segments = dry_run(command, "say", "A poor car.\nAnn: A poor car.\nBob: A poor car.", *cast)
    assert [(one["voice"], one["phonemes"].split()[-1]) for one in segments] == [
        (None, "kˈɑː."),
        ("bf_emma", "kˈɑː."),
        ("am_puck*2+bm_george", "kˈɑɹ."),
    ]


@pytest.mark.parametrize(
    ("narrator", "ann", "unread"), [("omnivoice", "af_heart", "世界"), ("kokoro", "omnivoice", "東京")]
)
def test_each_voice_of_a_cast_answers_for_what_it_cannot_read(command, narrator, ann, unread):
    text = "We came to 東京 at last.\n\nAnn: Hello to the 世界 there."
    errors = command("say", text, f"--model={narrator}", f"--cast=Ann={ann}", "--dry-run")[2]
    assert re.findall("“(.+?)” in segment", errors) == [unread]


def test_a_guessed_name_is_listed_as_the_entry_that_would_correct_it(command):
    def guessed(text):
        return json.loads(command("say", text, "--voice=af_heart", "--dry-run")[1])["guessed"]

    plain = guessed("Quillaby met Zorvax, and Zorvax left.")
    assert [(one["word"], one["count"]) for one in plain] == [("Zorvax", 2), ("Quillaby", 1)]
    assert guessed("Quillaby's dog met Zorvax's, and Zorvax's left.") == plain


@pytest.mark.parametrize(
    ("options", "speakers"),
    [
        (["--model=kokoro"], ["am_michael", "af_bella", "am_michael", "am_fenrir"]),
        (["--model=kokoro", "--cast=Ben=am_michael"], ["am_fenrir", "am_michael", "am_fenrir", "af_bella"]),
        (["--voice=bf_emma"], 4 * ["bf_emma"]),
    ],
)
def test_a_dubs_speakers_get_distinct_presets_unless_a_voice_is_chosen(command, tmp_path, options, speakers):
    (tmp_path / "film.srt").write_text(FILM)
    assert [cue["voice"] for cue in dry_run(command, "dub", "film.srt", *options)] == speakers


def test_a_library_voice_wins_over_a_preset_and_keeps_its_model(command, random_model, tmp_path):
    folder, model = f"--voice-dir={tmp_path / 'voices'}", random_model("small")
    adding = ["voices", "add", "af_heart", clip_path(REFERENCE_CLIP), "--text", REFERENCE_TEXT, "--model", model]
    assert command(*adding, folder)[0] == 0
    assert dry_run(command, "say", "Yes.", "--voice=af_heart", folder)[0]["phonemes"] is None
    assert dry_run(command, "say", "Yes.", "--voice=af_bella", folder)[0]["phonemes"] == "jˈɛs."
    assert command("voices", "export", "af_heart", folder)[0] == 0
    assert vocoloco.Voice.load("af_heart.voice").model == str(model)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--voice=af_heart+am_micheal"], "Did you mean am_michael?"),
        (["--voice=af_heart", "--model=piper-ljspeech"], "has no preset voice 'af_heart'"),
        (["--voice=af_heart", "--language=de"], "Kokoro speaks English, Spanish and Italian, not 'de'"),
        (["--voice=af_heart", "--steps=4"], "kokoro has no steps option"),
    ],
)
def test_refusals(command, options, message):
    assert_refused(command("say", "Yes.", "--dry-run", *options), message)


@given(
    durations=st.lists(st.floats(1, 6), min_size=2, max_size=200),
    speed=st.floats(0.25, 4),
    seconds=st.none() | st.floats(0.3, 20),
)
def test_the_frames_follow_the_speed_or_the_duration(durations, speed, seconds):
    durations = np.float32([13.5, *durations, 6.1, 1])
    natural, paced = timing.trimmed(durations, 1, None, 1), timing.trimmed(durations, speed, seconds, 1)
    assert natural.frames.tolist() == np.rint(durations).tolist() or np.any(durations % 1 == 0.5)
    assert paced.seconds == pytest.approx(seconds or natural.seconds / speed)
    assert paced.frames.min() >= 1
    assert paced.frames[[0, -2, -1]].tolist() == [14, 6, 1], "a slowed boundary gains a vowel"
    assert 0 <= paced.kept.start < paced.kept.stop <= paced.frames.sum()


@pytest.mark.slow
def test_normal_speech_is_seeded_and_two_thirds_as_loud_as_the_onnx_file(speak):
    first, again, other, raw = speak("Oh!", seed=1), speak("Oh!", seed=1), speak("Oh!", seed=2), speak("Oh!", raw=True)
    assert np.array_equal(first.samples, again.samples)
    assert not np.array_equal(first.samples, other.samples)
    assert np.linalg.norm(first.samples) / np.linalg.norm(raw.samples) == pytest.approx(2 / 3, rel=0.1)


@pytest.mark.slow
def test_speed_and_duration_hold_over_sentences_and_their_pauses(speak):
    text = "It was late. We went home."
    natural = speak(text).duration
    for speed in (0.7, 1.25, 2):
        assert natural / speak(text, speed=speed).duration == pytest.approx(speed, rel=0.03)
    assert speak(text, duration=3).duration == pytest.approx(3, rel=0.03)


@pytest.mark.slow
def test_what_would_clip_is_turned_down(speak):
    assert np.abs(speak("Ciao a tutti, come state oggi?", "im_nicola", raw=True).samples).max() <= 0.99


@pytest.mark.slow
def test_word_times_are_those_that_whisper_hears(studio, engine):
    project = studio.render(studio.narration("The boat is leaving.", {"": Casting(voice="af_heart")}))
    (take,) = project.by_id[1].takes

    async def listen():
        async with project.audio_file() as file:
            audio = read_take(file, take)
        return audio, (await engine.transcribe(audio, "whisper-tiny")).segments[0].words

    audio, heard = asyncio.run(listen())
    assert [word.word for word in take.words] == [" The", " boat", " is", " leaving"]
    # Whisper's last word runs on into the silence, so that one is held against the sound itself.
    sound_end = np.flatnonzero(np.abs(audio.samples) > 0.02 * np.abs(audio.samples).max())[-1] / audio.sample_rate
    ends = [*(word.end for word in heard[:-1]), sound_end]
    assert [word.end for word in take.words] == pytest.approx(ends, abs=0.15)
