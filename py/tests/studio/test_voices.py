"""Choosing a reference from real speech, the voice file and the library. Cloning runs on a random checkpoint."""

import asyncio
import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest

import vocoloco
from support.audio import read_wav, transcode, write_wav
from support.commands import assert_refused
from support.data import CLIPS, DATA, clip_path
from support.signals import noise
from vocoloco import Audio, InputError, Voice
from vocoloco.audio import levels, reference
from vocoloco.audio.resample import resample
from vocoloco.engine.cloning import draft_voice
from vocoloco.hosts.native.files import voice_library
from vocoloco.hosts.native.media import read_audio
from vocoloco.models.shared.higgs_codec.codec import Codec
from vocoloco.text.compare import matching_part
from vocoloco.types.voice import pack_voice, unpack_voice

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

SAMPLE = DATA / "studio-v1" / "sample.voice"


def speech(name):
    return resample(read_audio(clip_path(name), 30), 16_000)


def at_16k(*parts):
    return Audio(np.concatenate(parts).astype(np.float32), 16_000)


def hiss(seconds, level=0.002):
    return level * np.random.default_rng(0).standard_normal(round(seconds * 16_000))


@pytest.fixture
def listen(engine):
    return lambda clip: engine.transcribe(clip, "whisper-tiny")


@pytest.mark.parametrize("name", [name for name, row in CLIPS.items() if float(row["seconds"]) > 8])
def test_the_proposal_is_3_to_10_seconds_of_speech_between_pauses(name):
    memo = at_16k(hiss(20, 0.0005), speech(name), hiss(40, 0.0005))
    start, stop = reference.propose(memo)
    assert 19.5 < start < stop < memo.duration - 39.5
    assert 3 <= stop - start <= 10
    loud = levels.speech_level(levels.frame_levels(memo))
    assert all(levels.frame_levels(memo.between(edge - 0.02, edge + 0.02)).max() < loud - 12 for edge in (start, stop))


def test_the_proposal_avoids_a_clipped_stretch():
    clean = speech("en-lj-0001")
    assert reference.propose(at_16k(np.clip(8 * clean, -1, 1), hiss(1), clean, hiss(1)))[0] > 10


def test_a_long_memo_gets_the_part_of_its_transcript_that_the_excerpt_says(listen):
    names = ["en-librispeech-6930-75918-0001", "en-fleurs-005"]
    memo = at_16k(hiss(20), speech(names[0]), hiss(1), speech(names[1]), hiss(40))
    whole = " ".join(CLIPS[name]["transcript"] for name in names)
    voice = asyncio.run(draft_voice(memo, whole, listen))
    assert 3 <= voice.clip.duration <= 10.2
    assert voice.text in whole
    assert 1.5 < len(voice.text.split()) / voice.clip.duration < 4


def test_a_clip_cut_inside_its_last_word_loses_that_word_and_gains_silence(listen):
    cut = at_16k(speech("en-lj-0008")[: round(1.25 * 16_000)])
    voice = asyncio.run(draft_voice(cut, "has never been surpassed.", listen))
    assert voice.text == "has never been"
    assert not voice.clip.samples[-3000:].any()
    assert voice.clip.duration < 1.1


def test_a_whole_clip_with_its_transcript_needs_no_transcriber():
    voice = asyncio.run(draft_voice(at_16k(speech("en-lj-0008")), " has never\nbeen surpassed. ", None))
    assert voice.text == "has never been surpassed."


@pytest.mark.parametrize(
    ("heard", "part"),
    [
        ("met at the Station and", "met at the station, and"),
        ("the station", "the station,"),
        ("wet at the station", None),
        ("lorem ipsum", None),
    ],
)
def test_a_transcript_is_trusted_only_where_both_its_edges_were_heard(heard, part):
    assert matching_part("We met at the station, and then we left.", heard) == part


def test_a_quiet_clip_is_levelled_and_silence_refused():
    quiet = speech("en-lj-0001") / np.abs(speech("en-lj-0001")).max() * 10 ** (-55 / 20)
    assert asyncio.run(draft_voice(at_16k(quiet, hiss(0.2, 0)), "Printing.", None)).clip.samples.std() == pytest.approx(
        0.1, rel=0.1
    )
    with pytest.raises(InputError, match="Check the microphone"):
        asyncio.run(draft_voice(at_16k(np.zeros(96_000)), "Hello.", None))
    with pytest.raises(InputError, match="up to 5 minutes"):
        asyncio.run(draft_voice(Audio(noise(8000 * 301), 8000), None, None))


@pytest.mark.parametrize(
    ("spoil", "flaw"),
    [
        (lambda clean: at_16k(clean), None),
        (lambda clean: at_16k(0.3 * np.clip(4 * clean, -1, 1)), "clipping"),
        (lambda clean: at_16k(clean + hiss(len(clean) / 16_000, 0.03)), "noisy"),
        (lambda clean: Audio(resample(at_16k(clean), 8000), 8000), "dull"),
        (lambda clean: Audio(resample(Audio(resample(at_16k(clean), 8000), 8000), 44_100), 44_100), "dull"),
        (lambda _: at_16k(speech("en-lj-0008")), "under 3 s"),
    ],
)
def test_flaws_are_named(spoil, flaw):
    found = reference.flaws(spoil(speech("en-lj-0001")))
    assert [flaw in message for message in found] == ([True] if flaw else [])


@pytest.fixture
def voices(command, random_model, tmp_path, monkeypatch):
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / "omnivoice").symlink_to(random_model("small"))
    monkeypatch.setenv("VOCOLOCO_MODELS", str(tmp_path / "models"))
    monkeypatch.setenv("VOCOLOCO_VOICES", str(tmp_path / "voices"))
    return lambda *arguments: command("voices", *arguments)


def test_a_voice_goes_from_a_memo_to_a_file_and_speaks_without_the_encoder(voices, command, tmp_path, monkeypatch):
    memo = transcode(clip_path("en-lj-0008"), tmp_path / "memo.wav", "m4a")
    status, output, errors = voices("add", "Zoë", memo, "--text=Has never been surpassed.")
    assert (status, output) == (0, "Zoë\t1.8 s\tHas never been surpassed.\n")
    assert "under 3 s" in errors
    assert "consent" in errors
    assert voices("export", "zoË")[1] == "Zoë.voice\n"

    monkeypatch.setattr(Codec, "encode", None)
    for name, voice in (("a.wav", "Zoë"), ("b.wav", "Zoë.voice")):
        assert command("say", "Hello.", "--voice", voice, "--steps=1", "--seed=1", "-o", name)[0] == 0
    np.testing.assert_array_equal(read_wav(tmp_path / "a.wav")[0], read_wav(tmp_path / "b.wav")[0])


def test_a_designed_voice_is_frozen_as_its_sample(voices, tmp_path):
    assert (
        voices("add", "Nan", "--instruct=female, elderly", "--text=A sentence that takes a few seconds to say.")[0] == 0
    )
    voice = Voice.load(tmp_path / "voices" / "Nan.voice")
    assert (voice.design, voice.text) == ("female, elderly", "A sentence that takes a few seconds to say.")
    assert [codes.shape[1] / 25 for codes in voice.codes.values()] == [voice.clip.duration]


def test_import_rename_remove_and_undo(voices, tmp_path):
    assert [voices("import", SAMPLE)[1].split("\t")[0] for _ in range(2)] == ["Zoë", "Zoë 2"]
    assert voices("rename", "zoë", "ZOË")[0] == voices("rename", "Zoë 2", "語")[0] == 0
    assert_refused(voices("rename", "語", "zoë"), "already a voice")
    undo = voices("remove", "語")[2].split('"')[1]
    assert voices("list")[1] == "ZOË\t0.3 s\tA sample.\n"
    assert voices("import", undo)[1].startswith("語\t")


def test_a_failed_clone_leaves_no_voice(voices, tmp_path):
    assert_refused(
        voices("add", "A", write_wav(tmp_path / "a.wav", np.zeros(48_000), 8000), "--text=Hi."), "microphone"
    )
    assert_refused(voices("add", "A", __file__), "not audio", "M4A")
    assert_refused(voices("add", "../A", clip_path("en-lj-0008")), "cannot hold /")
    assert_refused(voices("add", "A"), "--instruct")
    assert voices("list") == (0, "", "")


def test_format_1_opens_whole_and_is_encoded_again_for_another_codec(random_model):
    voice = Voice.load(SAMPLE)
    assert (voice.name, voice.text, voice.design, voice.clip.duration) == ("Zoë", "A sample.", None, 0.3)
    assert {name: codes.shape for name, codes in voice.codes.items()} == {"omnivoice-0123456789abcdef": (8, 7)}
    assert vocoloco.Engine().speak("Hi.", voice=voice, model=random_model("small"), steps=1).duration > 0
    assert len(voice.codes) == 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "newer"),
        ('"A sample."', "5", "damaged"),
        ('"codes"', '"coats"', "damaged"),
        ("[[", '[["a", ', "damaged"),
    ],
)
def test_a_bad_voice_file_is_refused(old, new, message):
    source, spoilt = zipfile.ZipFile(SAMPLE), io.BytesIO()
    with zipfile.ZipFile(spoilt, "w") as target:
        target.writestr("voice.json", source.read("voice.json").decode().replace(old, new))
        target.writestr("clip.wav", source.read("clip.wav"))
    with pytest.raises(InputError, match=message):
        unpack_voice(spoilt.getvalue(), "It")


def test_a_failed_write_leaves_the_old_voice(tmp_path, monkeypatch):
    library, voice = voice_library(tmp_path), Voice.load(SAMPLE)
    asyncio.run(library.add(voice))
    monkeypatch.setattr("os.fsync", lambda _: (_ for _ in ()).throw(OSError(28, "No space left on device")))
    with pytest.raises(vocoloco.VocoLocoError, match="No space left"):
        asyncio.run(library.update(replace(voice, model="another")))
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [pack_voice(voice)]


def test_codes_reach_a_voice_that_was_renamed_while_it_was_encoded(tmp_path):
    library, voice = voice_library(tmp_path), Voice.load(DATA / "studio-v1" / "sample.voice")
    asyncio.run(library.add(voice))
    asyncio.run(library.rename(voice.name, "Nan"))
    asyncio.run(library.add(replace(voice, text="Another one, which took the name.")))
    assert asyncio.run(library.update(replace(voice, model="encoder"))) == "Nan"
    assert [asyncio.run(library.get(name)).model for name in ("Nan", voice.name)] == ["encoder", voice.model]
