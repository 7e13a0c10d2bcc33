"""A model whose licence must be accepted, served by a mock hub."""

from dataclasses import replace

import pytest

import vocoloco
from support.commands import assert_refused
from vocoloco.weights.catalogue import CATALOGUE

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

NAME = "higgs-v3"


@pytest.fixture
def hub(random_model, publish):
    folder = random_model("higgs-small")
    (folder / "LICENSE").write_text("Some terms.")
    return publish(NAME, folder)


@pytest.mark.slow
def test_nothing_is_fetched_until_the_terms_are_accepted(command, hub, tmp_path):
    say = ("say", "Oh.", "--model", NAME, "-o", "oh.wav")
    for arguments in (say, ("pull", NAME), ("doctor", "--model", NAME)):
        assert_refused(command(*arguments), "Non-Commercial License", "/LICENSE", "personal use", "--accept-licence")
    assert command(*say, "--dry-run")[0] == 0
    assert not (tmp_path / "hub").exists()

    status, _, errors = command("pull", NAME, "--accept-licence")
    assert (status, "personal use" in errors) == (0, True)
    assert command(*say)[0] == 0

    CATALOGUE[NAME] = replace(CATALOGUE[NAME], revision="1" * 40)
    assert_refused(command(*say), "--accept-licence")


def test_a_program_accepts_them_by_name(hub):
    engine = vocoloco.Engine()
    with pytest.raises(vocoloco.InputError, match="Accept these terms"):
        engine.tokenize("Hello world.", model=NAME)
    engine.accept_licence(NAME)
    assert engine.tokenize("Hello world.", model=NAME) == [9707, 1879, 13]


def test_it_is_never_exported_even_from_a_folder(command, random_model, tmp_path):
    for model in (NAME, random_model("higgs-small")):
        assert_refused(command("export", "site", "--model", model), "does not let a site pass it on")
    assert not (tmp_path / "site").exists()
