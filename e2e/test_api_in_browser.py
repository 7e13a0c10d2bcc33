"""What a real browser can do to a server that has no key."""

import pytest

from support.api import api_server
from support.browser import visiting
from support.static_host import static_host

# Neither request needs the server's permission to be sent.
TRY = """async (url) => {
    const body = JSON.stringify({ model: "tts-1", voice: "alloy", input: "" });
    await fetch(`${url}v1/audio/speech`, { method: "POST", mode: "no-cors", body }).catch(() => {});
    await fetch(`${url}v1/voices`, { mode: "no-cors" }).catch(() => {});
}"""


@pytest.mark.slow
def test_only_the_servers_own_pages_get_past_the_guard(playwright, tmp_path):
    (tmp_path / "site").mkdir()
    with (
        api_server() as api,
        static_host(tmp_path / "site") as other,
        visiting(playwright, other.url, tmp_path / "profile", None) as opened,
    ):
        opened.page.evaluate(TRY, api.url)
        assert len(api.logged("ended=invalid_origin", 0, count=2)) == 2
        opened.page.goto(f"{api.url}healthz")
        assert opened.page.evaluate("async () => (await fetch('/v1/voices', {method: 'POST'})).status") == 400
