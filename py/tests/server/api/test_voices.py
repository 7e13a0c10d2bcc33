"""/v1/voices, and servers that share one folder of voices."""

import asyncio
import signal
import sys
from urllib.parse import quote

import openai
import pytest

from support.api import api_server, refusal
from support.random_omnivoice import REFERENCE_TEXT
from vocoloco import Voice
from vocoloco.hosts.native.files import DiskFolder
from vocoloco.studio.voices.library import TakenNameError

# The server, made to kill itself at a moment in the writing of a voice.
DOOMED = """
import os, pathlib, signal
from vocoloco_server.cli import main

def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)

def die_halfway(file):
    os.ftruncate(file, os.fstat(file).st_size // 2)
    die()

{}
main()
"""


def test_a_voice_is_added_used_and_removed(api, folders, command):
    name, path = "Zoë Å", f"/voices/{quote('Zoë Å')}"
    added = api.add_voice(name)
    assert added == {"id": name, "object": "audio.voice", "text": REFERENCE_TEXT, "duration": pytest.approx(1.8, 0.2)}
    assert api.client.get(path, cast_to=object) == added
    assert name in api.voice_names()
    assert Voice.load(folders[1] / f"{name}.voice").codes  # so speaking with it needs no encoder
    assert f"{name}\t" in command("voices", "list", "--voice-dir", folders[1])[1]
    assert api.speak(voice=name) == api.speak(voice="stored")

    assert api.client.delete(path, cast_to=object)["deleted"]
    assert name not in api.voice_names()
    for call in (api.client.get, api.client.delete):
        assert refusal(call, path, cast_to=object) == (openai.NotFoundError, "voice_not_found", "id")


@pytest.mark.slow
def test_without_text_whisper_writes_it(api):
    assert REFERENCE_TEXT in api.add_voice("heard", text="")["text"]


def test_files_put_in_the_folder_are_seen_at_once(api, folders):
    stored = Voice.load(folders[1] / "stored.voice")
    Voice(stored.text, stored.clip).save(folders[1] / "sage.voice")  # without codes, and under a stock name
    (folders[1] / "damaged.voice").write_text("nonsense")
    assert {"sage", "damaged"} & set(api.voice_names()) == {"sage"}
    assert api.speak(voice="sage") == api.speak(voice="sage") == api.speak(voice="stored")
    assert refusal(api.speak, voice="damaged") == (openai.BadRequestError, "invalid_value", "voice")


@pytest.mark.parametrize(
    ("upload", "expected"),
    [
        (dict(name="Stored"), (openai.ConflictError, "voice_exists", "id")),
        (dict(name=""), (openai.BadRequestError, "missing_required_parameter", "id")),
        (dict(name="../outside"), (openai.BadRequestError, "invalid_value", "id")),
        (dict(name="a" * 61), (openai.BadRequestError, "invalid_value", "id")),
        (dict(name="new", audio=b"not audio"), (openai.BadRequestError, "invalid_value", "audio")),
    ],
)
def test_a_bad_upload_leaves_nothing(api, folders, upload, expected):
    before = sorted(folders[1].iterdir())
    assert refusal(api.add_voice, **upload) == expected
    assert sorted(folders[1].iterdir()) == before


def test_of_two_replicas_that_add_one_name_the_second_is_refused(tmp_path):
    asyncio.run(DiskFolder(tmp_path, only_adds=True).write("a.voice", b"first"))
    with pytest.raises(TakenNameError):
        asyncio.run(DiskFolder(tmp_path, only_adds=True).write("a.voice", b"second"))
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"first"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
@pytest.mark.parametrize(
    ("name", "sabotage", "survives"),
    [
        ("half written", "os.fsync = die_halfway", False),
        pytest.param("written", "pathlib.Path.hardlink_to = die", False, marks=pytest.mark.slow),
        pytest.param(
            "in place", "from vocoloco_server.api import voices; voices._described = die", True, marks=pytest.mark.slow
        ),
    ],
)
def test_a_replica_killed_during_an_upload_leaves_a_whole_voice_or_none(api, folders, name, sabotage, survives):
    program = (sys.executable, "-c", DOOMED.format(sabotage))
    with api_server("--models", folders[0], "--voice-dir", folders[1], program=program) as doomed:
        with pytest.raises(openai.APIConnectionError):
            doomed.add_voice(name)
        assert doomed.process.wait() == -signal.SIGKILL
    assert (name in api.voice_names()) == (folders[1] / f"{name}.voice").exists() == survives
    if not survives:
        api.add_voice(name)
    assert api.speak(voice=name) == api.speak(voice="stored")
