"""The wheels that the page installs on first use, from a static host, across an update and with no server."""

import shutil

import pytest
from playwright.sync_api import expect

from support.page import button, drop
from support.static_host import static_host
from vocoloco.storage.assets import WEB
from vocoloco_server.site.build import make_build

STORY = "# L’été\n\nZoé a déjà acheté **21** pêches à la fenêtre, où ça brûlait.".encode("cp1252")
NARRATE = """const file = new File([blob(given)], "story.md");
    const setup = { kind: "narration", title: "", cast: { "": { model: "omnivoice" } }, settings: { language: "fr" } };
    const project = await engine.internalCall("create_narration", setup, file);
    return JSON.stringify(await engine.internalCall("open_project", { project }));"""
COUNT_WHEELS = "return (await (await caches.open(`vocoloco ${new URL('./', location)} wheels`)).keys()).length;"
SPOKEN = "Zoé a déjà acheté vingt-et-un"


def deploy(build, site):
    shutil.rmtree(site, ignore_errors=True)
    for path, content in build.files.items():
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        (site / path).write_bytes(content)


def with_newer_chardet(scratch):
    """A wheel's build number gives it a new address, as a new version would."""
    web = shutil.copytree(WEB, scratch / "web")
    (old,) = web.glob("vendor/wheels/chardet-*")
    new = old.rename(old.with_name(old.name.replace("-py3", "-1-py3")))
    index = web / "vendor/wheels.json"
    index.write_text(index.read_text().replace(old.name, new.name))
    return make_build(web)


def fetched_wheels(host):
    return sorted(path.rpartition("/")[2].partition("-")[0] for path in host.paths if path.endswith(".whl"))


@pytest.mark.slow
def test_a_wheel_is_fetched_on_first_use_and_then_works_offline(visit, tmp_path):
    site = tmp_path / "www/voice studio"
    deploy(make_build(), site)
    with static_host(site.parent) as host, visit(f"{host.url}voice%20studio/", "wheels") as home:
        page = home.page
        expect(page.locator("#offline")).to_contain_text("The app is saved on this device")
        assert fetched_wheels(host) == []

        page.context.set_offline(True)
        drop(page, "story.md", STORY)
        expect(page.get_by_role("alert")).to_contain_text("chardet, which is downloaded on its first use")
        page.context.set_offline(False)

        assert SPOKEN in home.run(NARRATE, STORY)
        assert fetched_wheels(host) == ["chardet", "markdown_it_py", "mdurl", "unicode_rbnf"]

        host.paths.clear()
        deploy(with_newer_chardet(tmp_path), site)
        page.evaluate("dispatchEvent(new Event('online'))")
        with page.expect_navigation():
            button(page, "Update").click()
        assert fetched_wheels(host) == ["chardet"]
        assert all(request.url.removeprefix("blob:").startswith(host.url) for request in home.requests)
        page.context.new_cdp_session(page).send("Network.clearBrowserCache")

    with visit(home.url, "wheels") as plane:
        assert SPOKEN in plane.run(NARRATE, STORY)
        assert plane.run(COUNT_WHEELS) == 4
