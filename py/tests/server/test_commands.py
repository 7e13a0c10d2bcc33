import json
import os
import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest

import vocoloco
from support.audio import read_wav, write_wav
from support.commands import assert_refused
from support.data import clip_path

CLIP = clip_path("en-lj-0008")


pytestmark = pytest.mark.usefixtures("in_scratch_folder")


def test_what_say_writes_transcribe_reads(command, tmp_path):
    assert command("say", "Good morning.", "--seed=1", "-o", "said.wav")[:2] == (0, "")
    samples, rate = read_wav(tmp_path / "said.wav")
    status, output, _ = command("transcribe", "said.wav", "--model=whisper-tiny", "--format=json", "--no-timestamps")
    seconds = round(len(samples) / rate, 3)
    segment = {"start": 0, "end": seconds, "text": "Good morning.", "words": []}
    whole = {"text": "Good morning.", "language": "en", "duration": seconds, "segments": [segment], "notices": []}
    assert (status, json.loads(output)) == (0, whole)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_dry_run_shows_what_would_be_spoken(command, tmp_path, encoding, newline):
    (tmp_path / "text.txt").write_text("Zoë has 2 cats. \n\nThe café is **shut**\n", encoding, newline=newline)
    assert json.loads(command("say", "-f", "text.txt", "--dry-run")[1])["segments"] == [
        dict(
            text="Zoë has 2 cats.\n\n",
            spoken="Zoë has two cats.",
            phonemes="zˈəʊi haz tˈuː kˈats.",
            voice=None,
            pause_after=0.6,
        ),
        dict(
            text="The café is **shut**",
            spoken="The café is shut.",
            phonemes="ðə kˈafeɪ ɪz ʃˈʌt.",
            voice=None,
            pause_after=0,
        ),
    ]


@pytest.mark.parametrize("option", ["--language=fr", "--instruct=female", f"--ref-audio={CLIP}"])
def test_options_that_need_omnivoice_choose_it(command, random_model, tmp_path, option):
    (tmp_path / "OmniVoice").symlink_to(random_model("small"))
    transcript = ["--ref-text=Hello."] if "ref-audio" in option else []
    assert command("say", "Hi.", option, *transcript, "--steps=1", "--models=.", "-o", "a.wav")[0] == 0
    assert read_wav(tmp_path / "a.wav")[1] == 24000


@pytest.mark.parametrize(
    ("arguments", "fragments"),
    [
        (["  "], ["empty", "Give some words"]),
        (["🎉!"], ["nothing that can be spoken"]),
        (["a" * 2_000_001], ["2,000,000"]),
        (["caf\udce9"], ["not valid Unicode"]),
        (["世界"], ["cannot read", "世界"]),
        (["Hi", "--model=pipr-ljspeech"], ["Unknown model", "Did you mean piper-ljspeech"]),
        (["Hi", "--model=whisper-tiny"], ["cannot speak", "piper-ljspeech"]),
        (["Hi", "--language=Klingon"], ["Unknown language 'Klingon'", "such as"]),
        (["Hi", "--language=fr", "--model=piper-ljspeech"], ["speaks English", "omnivoice"]),
        (["Hi", "--instruct=grumpy"], ["Unknown voice attribute 'grumpy'", "elderly"]),
        (["Hi", "--instruct=male", "--model=piper-ljspeech"], ["no instruct option"]),
        (["Hi", "--model=omnivoice", "--duration=900"], ["up to 60 s in one go"]),
        (["Hi", "--speed=nan"], ["from 0.25 to 4"]),
        (["Hi", "--speed=2", "--duration=1"], ["one of them"]),
        (["Hi", "--quality=superb"], ["best", "balanced"]),
        (["Hi", "--ref-text=Hello"], ["--ref-audio"]),
        (["Hi", f"--ref-audio={__file__}"], ["not audio", "WAV"]),
        (["Hi", "-o", "nowhere/a.wav"], ["Cannot write"]),
        (["Hi", "-o", "a.wma"], ["WAV, MP3, Opus, M4B or EPUB"]),
        (["Hi", "--loudness=3"], ["from -31 to -14"]),
        (["Hi", "--voice=nobody"], ["no voice named 'nobody'"]),
        (["Hi", f"--voice={CLIP}"], ["not a voice file"]),
        (["Hi", "--voice=a", f"--ref-audio={CLIP}"], ["one of them"]),
        (["Hi", "--cast=Anna"], ["Anna=my-voice"]),
        (["Hi", "--check", "--transcriber=piper-ljspeech"], ["cannot transcribe"]),
        (["Hi [pause 5s] you", "--duration=2"], ["pauses alone"]),
        (["-f", "missing.txt"], ["Could not read missing.txt"]),
        (["-f", CLIP], [CLIP.name, "text"]),
    ],
)
def test_say_refuses_bad_input_in_one_line(command, tmp_path, arguments, fragments):
    assert_refused(command("say", "-o", "a.wav", *arguments), *fragments)
    assert list(tmp_path.iterdir()) == []


def test_transcribe_refuses_bad_input_in_one_line(command, tmp_path):
    assert_refused(command("transcribe", __file__), "not audio")
    assert_refused(command("transcribe", "missing.wav"), "Could not read")
    assert_refused(command("transcribe", write_wav(tmp_path / "a.wav", np.zeros(0), 8000)), "no sound")
    assert_refused(command("transcribe", CLIP, "--language-range=it"), "0-1:30=it")
    assert_refused(command("transcribe", CLIP, "--translate", "--model=whisper-large-v3-turbo"), "not trained")
    assert_refused(command("transcribe", "a.wav", "-o", tmp_path / "a.wav"), "would be overwritten")
    assert_refused(command("transcribe", CLIP, "--language=Klingon"), "Unknown language")
    assert_refused(command("pull", "whisper-huge"), "Unknown model")


def test_foreign_and_truncated_folders_are_refused(command, random_model, published, tmp_path):
    say = ("say", "Hi", "-o", "a.wav", "--model")
    folder = shutil.copytree(random_model("small"), tmp_path / "copy")
    config = (folder / "config.json").read_text()
    (folder / "config.json").write_text(config.replace('"num_attention_heads": 4', '"num_attention_heads": 8'))
    assert_refused(command(*say, folder), "do not match its config")
    (folder / "config.json").write_text('{"model_type": "bert"}')
    assert_refused(command(*say, folder), "'bert' model")
    (folder / "config.json").write_text('{"model_type": "omnivoice"}')
    assert_refused(command(*say, folder), "has no 'llm_config'")
    (folder / "config.json").write_text(config)
    os.truncate(folder / "model.safetensors", 100_000)
    assert_refused(command(*say, folder), "truncated", "download")
    assert_refused(command(*say, tmp_path), "no config.json")

    voice = shutil.copytree(published("piper-ljspeech") / "en/en_US/ljspeech/medium", tmp_path / "voice")
    os.truncate(next(voice.glob("*.onnx")), 5_000_000)
    assert_refused(command(*say, voice), "truncated")


def test_the_library_stays_usable_after_an_error():
    engine, reports = vocoloco.Engine(), []
    with pytest.raises(vocoloco.InputError):
        engine.speak("")
    with pytest.raises(vocoloco.VocoLocoError):
        engine.transcribe(__file__)
    assert engine.speak("Oh.", on_progress=reports.append).duration > 0.1
    assert reports[-1] == vocoloco.Progress("compute", "piper-ljspeech", 1, 1)
    assert all(hasattr(vocoloco, name) for name in vocoloco.__all__)


def test_doctor_names_the_adapter(command, gpu):
    status, output, _ = command("doctor", "--model=piper-ljspeech")
    assert (status, output.count("ok  ")) == (0, 5)
    assert gpu.device.adapter.name in output


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process hide its drivers")
def test_a_machine_without_an_adapter_is_told_what_to_install():
    no_drivers = dict.fromkeys(["VK_ICD_FILENAMES", "VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES"], os.devnull)
    command = [sys.executable, "-m", "vocoloco_server", "say", "Hi", "-o", "a.wav"]
    result = subprocess.run(command, env=os.environ | no_drivers, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
    assert "No WebGPU adapter was found. Install" in result.stderr


def test_a_port_in_use_is_refused_not_replaced(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert_refused(command("--no-open", "--port", taken.getsockname()[1]), "Cannot listen", "--port")
