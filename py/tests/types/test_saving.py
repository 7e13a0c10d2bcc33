"""`Audio.save` and `Voice.save`, which share their way of writing with the commands."""

import resource
import signal
import stat
from dataclasses import replace

import numpy as np
import pytest

from support.data import DATA
from vocoloco import Audio, InputError, VocoLocoError, Voice

VOICE = Voice.load(DATA / "studio-v1" / "sample.voice")
WITH_NAN = Audio(np.array([0, np.nan], np.float32), 16_000)


@pytest.fixture
def old(tmp_path):
    (path := tmp_path / "old").write_bytes(b"precious")
    yield path
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("thing", [VOICE, VOICE.clip])
def test_a_failed_write_leaves_the_old_file(thing, old):
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(VocoLocoError, match=r"Could not write .*old") as raised:
            thing.save(old)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert (old.read_bytes(), isinstance(raised.value, OSError)) == (b"precious", True)


@pytest.mark.parametrize(
    ("thing", "fragment"),
    [
        (WITH_NAN, "NaN"),
        (Audio(np.zeros((9, 2)), 16_000), "one channel"),
        (Audio(np.zeros(9), 0), "sample rate"),
        (replace(VOICE, clip=WITH_NAN), "would not open again"),
        (replace(VOICE, text="\ud800"), "would not open again"),
        (replace(VOICE, text="a" * 20_000), "would not open again"),
    ],
)
def test_what_could_not_be_read_back_is_refused(thing, fragment, old):
    with pytest.raises(InputError, match=fragment):
        thing.save(old)
    assert old.read_bytes() == b"precious"


@pytest.mark.parametrize("thing", [VOICE, VOICE.clip])
def test_a_replaced_file_keeps_its_permissions(thing, old):
    old.chmod(0o600)
    thing.save(old)
    assert (stat.S_IMODE(old.stat().st_mode), old.stat().st_size > 100) == (0o600, True)
