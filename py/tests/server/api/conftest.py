"""One server for most of these tests. Its `omnivoice` is the small random checkpoint, and it has the voice `stored`."""

import pytest

from support.api import KEY, api_server
from support.speakers import campplus_models


@pytest.fixture(scope="package")
def folders(tmp_path_factory, random_model):
    """The server's models and voices."""
    models = tmp_path_factory.mktemp("served")
    (models / "omnivoice").symlink_to(random_model("small"))
    (models / "campplus").symlink_to(campplus_models() / "campplus")
    (models / "broken").mkdir()
    (models / "broken/config.json").write_text('{"model_type": "omnivoice"}')
    return models, tmp_path_factory.mktemp("voices")


@pytest.fixture(scope="package")
def api(folders):
    options = ["--models", folders[0], "--voice-dir", folders[1], "--max-queue=4", "--transcriber=whisper-tiny"]
    with api_server(*options, environment={"VOCOLOCO_API_KEY": KEY}) as server:
        server.add_voice("stored")
        yield server
    assert not [line for line in server.log if "Traceback" in line or "Error at" in line or "never" in line]
