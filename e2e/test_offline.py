"""The installed app: with no server, across an update, and from a static host."""

import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from support import random_omnivoice
from support.data import CLIPS, clip_path
from support.server import serving
from support.static_host import static_host
from vocoloco.storage.assets import WEB
from vocoloco_server.site.build import make_build

CLIP = "en-lj-0008"
SAVED = "The app is saved on this device. A model works offline once it is downloaded."
SPEAK = "return Array.from((await engine.speak(given ?? 'Oh.', {seed: 1})).samples);"
TRANSCRIBE = """const options = { model: given.model, language: "en", timestamps: false };
    return (await engine.transcribe(blob(given.clip), options)).text;"""
# Stops each job once its model is stored, so that the page has not yet asked for all that computing needs.
STORE = """const sound = blob(given.clip);
    for (const model of given.models) {
      const stop = new AbortController();
      const options = { model, signal: stop.signal, onProgress: ({ stage }) => stage === "load" && stop.abort() };
      const job = model.startsWith("piper") ? engine.speak("Oh.", options) : engine.transcribe(sound, options);
      await job.catch((error) => { if (error.name !== "AbortError") throw error; });
    }"""
ONLY_TAB = """async () => {
    while ((await navigator.locks.query()).held.filter(({name}) => name === "vocoloco is open").length > 1);
}"""
WHEEL_SAVED = """async () => {
    const cache = await caches.open(`vocoloco ${location.origin}/ wheels`);
    while (!(await cache.keys()).length);
}"""
EMBEDDER = """<!doctype html><script type="module">
    import { createEngine } from "./vocoloco.js";
    window.createEngine = createEngine;
</script>"""


def status(page):
    return page.locator("#offline")


def transcribe(opened, model):
    return opened.run(TRANSCRIBE, dict(clip=clip_path(CLIP).read_bytes(), model=model))


def store(opened, models):
    opened.run(STORE, dict(models=models, clip=clip_path(CLIP).read_bytes()))


def come_back(page):
    """As when the user returns to the tab, or the network to the device."""
    page.evaluate("dispatchEvent(new Event('online'))")


def clear_http_cache(page):
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")


def export(site, *models):
    options = [f"--model={model}" for model in models]
    subprocess.run([sys.executable, "-m", "vocoloco_server", "export", site, *options], check=True)


@pytest.mark.slow
def test_after_one_visit_it_speaks_and_transcribes_with_no_server(visit, random_model, tmp_path):
    # A small Whisper with random weights, for speed. It is also a model that only this server could name.
    (tmp_path / "narrow").symlink_to(random_model("narrow"))
    with serving("--models", tmp_path) as url, visit(url, "plane", "lavapipe") as home:
        expect(status(home.page)).to_have_text(SAVED)
        store(home, ["piper-ljspeech", "narrow"])
        come_back(home.page)
        expect(status(home.page)).to_have_text("Ready offline with piper-ljspeech, narrow.")
        home.page.evaluate(WHEEL_SAVED)
        clear_http_cache(home.page)
        home.assert_private()

    with visit(url, "plane", "lavapipe") as plane:
        expect(status(plane.page)).to_have_text("Ready offline with piper-ljspeech, narrow.")
        assert max(plane.run(SPEAK, "2.")) > 0.05  # its first number
        assert len(transcribe(plane, "narrow").split()) > 5

        plane.run("await (await caches.open((await caches.keys())[0])).delete('vocoloco.js');")
        come_back(plane.page)
        expect(status(plane.page)).to_contain_text("could not be saved")
        with serving(f"--port={urlsplit(url).port}", "--models", tmp_path):
            come_back(plane.page)
            expect(status(plane.page)).to_contain_text("Ready offline")


@pytest.mark.slow
def test_it_offers_to_install_or_on_safari_says_how(visit, server):
    with visit(server, "install", adapter=None) as opened:
        page, install = opened.page, opened.page.get_by_role("button", name="Install the app")
        page.evaluate("""() => {
            Object.defineProperty(navigator, "standalone", { value: false });
            BeforeInstallPromptEvent.prototype.prompt = () => (window.prompted = true);
        }""")
        install.click()  # Chromium makes the offer only if the manifest and the icons are in order
        assert page.evaluate("prompted")
        expect(page.get_by_text("choose File, then Add to Dock")).to_be_visible()


def marked_build(scratch, mark):
    """A build whose every script says, as it runs, which build it is from."""
    web = shutil.copytree(WEB, scratch / mark)
    for script in web.rglob("*.js"):
        script.write_bytes(script.read_bytes() + f"\n;(globalThis.marks ??= []).push('{mark}');".encode())
    return make_build(web)


def deploy(build, site):
    for earlier in site.glob("build-*"):
        shutil.rmtree(earlier)
    for path, content in build.files.items():
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        (site / path).write_bytes(content)


def builds_running(page):
    (worker,) = page.workers
    marks = [context.evaluate("marks") for context in (page, worker)]
    return {mark for found in marks for mark in found}


@pytest.mark.slow
def test_an_exported_site_runs_all_of_one_build_and_updates_only_when_idle(visit, random_model, tmp_path):
    site = tmp_path / "www/apps/voice studio"
    export(site, random_model("narrow"))
    (site / "embedder.html").write_text(EMBEDDER)
    old, new = (marked_build(tmp_path, mark) for mark in "AB")
    deploy(old, site)

    with static_host(tmp_path / "www") as host, visit(f"{host.url}apps/voice%20studio/", "update") as opened:
        page, update = opened.page, opened.page.get_by_role("button", name="Update")
        expect(status(page)).to_have_text(SAVED)
        page.evaluate("caches.open('of another app')")

        # Half of B is uploaded: A's files are gone, and one of B's is cut short.
        deploy(new, site)
        (site / new.folder / "python.zip").write_bytes(new.files[f"{new.folder}/python.zip"][:999])
        outcome = page.evaluate("""async () => {
            const { installing } = await (await navigator.serviceWorker.ready).update();
            return new Promise((done) => { installing.onstatechange = () => done(installing.state); });
        }""")
        assert outcome == "redundant"
        page.reload()
        expect(status(page)).to_have_text(SAVED)
        expect(update).to_have_count(0)

        # The rest arrives during a job, which the host keeps waiting for its model.
        host.hold("/models/")
        page.get_by_role("tab", name="Transcribe").click()
        page.locator(".drop input[type=file]").set_input_files(clip_path(CLIP))
        page.get_by_label("Model").select_option("narrow")
        page.get_by_role("button", name="Transcribe").click()
        stop = page.get_by_role("button", name="Stop")
        stop.wait_for()
        deploy(new, site)
        come_back(page)
        expect(update).to_be_disabled()
        stop.click()
        host.hold(None)
        store(opened, ["narrow"])
        assert builds_running(page) == {"A"}

        # A page that embeds the engine gets A too, and holds the update up.
        embedder = page.context.new_page()
        embedder.goto(f"{opened.url}embedder.html")
        assert set(embedder.evaluate("marks")) == {"A"}
        update.click()
        expect(page.get_by_role("alert")).to_have_text("Close VocoLoco's other tabs first.")
        embedder.close()
        page.evaluate(ONLY_TAB)

        host.paths.clear()
        host.hold("models.json")  # the stored model must not depend on the site's answer
        with page.expect_navigation():
            update.click()
        expect(status(page)).to_have_text("Ready offline with narrow.")
        assert builds_running(page) == {"B"}
        expect(update).to_have_count(0)
        assert not any("/models/" in path for path in host.paths)
        assert sorted(name.split()[-1] for name in page.evaluate("caches.keys()")) == ["app", new.folder, "wheels"]
        assert all(request.url.removeprefix("blob:").startswith(host.url) for request in opened.requests)


@pytest.mark.slow
def test_real_models_from_a_static_host_work_once_it_is_gone(visit, tmp_path):
    models = ["piper-ljspeech", "whisper-tiny"]
    export(tmp_path / "voco", *models)
    (tmp_path / "voco/embedder.html").write_text(EMBEDDER)
    with static_host(tmp_path) as host, visit(f"{host.url}voco/", "static", "lavapipe") as opened:
        opened.page.get_by_role("tab", name="Transcribe").click()
        opened.page.get_by_label("Model").select_option("whisper-tiny")
        expect(opened.page.get_by_text("whisper-tiny is a download of 80 MB")).to_be_visible()
        expect(status(opened.page)).to_have_text(SAVED)
        store(opened, models)
        opened.page.goto(f"{opened.url}embedder.html")
        assert opened.page.evaluate("async () => (await (await createEngine()).speak('Oh.')).sampleRate") == 22050
        clear_http_cache(opened.page)
    with visit(opened.url, "static", "lavapipe") as plane:
        assert max(plane.run(SPEAK)) > 0.05
        assert transcribe(plane, "whisper-tiny") == CLIPS[CLIP]["whisper_tiny"]


@pytest.mark.slow
def test_an_exported_omnivoice_speaks_in_both_precisions(visit, random_model, tmp_path, monkeypatch):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/omnivoice").symlink_to(random_model("small"))
    monkeypatch.setenv("VOCOLOCO_MODELS", str(tmp_path / "models"))
    export(tmp_path / "site", "omnivoice", "omnivoice-int8")
    speak = "return Array.from((await engine.speak(given.text, given)).samples);"
    request = random_omnivoice.REQUESTS["auto"] | dict(raw=True, quality="best", positionTemperature=0)
    with static_host(tmp_path / "site") as host, visit(host.url, "exported") as opened:
        whole, halved = (opened.run(speak, request | dict(model=name)) for name in ("omnivoice", "omnivoice-int8"))
    expected = random_omnivoice.expected("small")["auto_waveform"]
    assert whole[:: random_omnivoice.SAMPLE_STEP] == pytest.approx(expected, abs=1e-5)
    assert (len(halved), halved == whole) == (len(whole), False)
