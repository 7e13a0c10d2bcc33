"""Downloads from a hub that redirects and fails, into a browser that fills up and dies."""

import random
import re

import pytest
from playwright.sync_api import expect

from support.browser import Visit
from support.faulty_site import SPEAK, faulty_site, stored_files

DOWNLOAD = "return engine.internalCall('download', {model: 'omnivoice'}).then(() => '', (error) => error.message);"
REMOVE = "await engine.internalCall('remove', {model: 'omnivoice'});"
BLOCK_BYTES = 4 << 20
KILL_POINTS = [random.Random(seed).random() for seed in range(20)]
# The checkpoint is asked for in three parts: its header's length, its header, and its tensors.
HEADER = [None, None]


@pytest.fixture(scope="module")
def site(tmp_path_factory, random_model):
    with faulty_site(tmp_path_factory.mktemp("site"), random_model("small")) as started:
        started.hub.faulty = "model.safetensors"
        yield started


class Tab:
    """The module's one tab, which a test may replace."""

    def __init__(self, opened):
        self.opened = opened
        self.reset()
        assert opened.run(DOWNLOAD) == ""
        self.clean_files, self.clean_counts = stored_files(opened), self.counts()

    def reset(self):
        self.opened.run("await engine.internalCall('speed');" + REMOVE)
        self.worker("delete faults.fullAfterBytes; Object.assign(counts, {received: 0, written: 0})")

    def worker(self, script):
        return self.opened.page.workers[0].evaluate(script)

    def counts(self):
        return self.worker("counts")

    def another(self):
        return Visit(self.opened.page.context, self.opened.url)

    def finish(self, received_earlier=0):
        """Completes the download, and gives how many bytes came twice."""
        assert self.opened.run(DOWNLOAD) == ""
        assert stored_files(self.opened) == self.clean_files
        return received_earlier + self.counts()["received"] - self.clean_counts["received"]


@pytest.fixture(scope="module")
def first_tab(visit, site):
    with visit(site.url, "downloads") as opened:
        yield Tab(opened)


@pytest.fixture
def tab(first_tab, site):
    first_tab.reset()
    site.hub.sent.clear()
    yield first_tab
    assert site.hub.faults == [], "a fault was never met"


def card(page):
    page.get_by_role("tab", name="Models").click()
    return page.get_by_role("region", name="omnivoice", exact=True)


def refresh(page):
    page.evaluate("dispatchEvent(new Event('online'))")


@pytest.mark.slow
@pytest.mark.parametrize(
    "faults", [["drop"] * 4, ["stall"], [429] * 11, ["drop", "expire", "expire"], ["drop", 503, 500]], ids=str
)
def test_a_download_outlasts_faults_and_fetches_nothing_twice(tab, site, faults):
    site.hub.faults += HEADER + faults
    assert tab.finish() == 0


@pytest.mark.slow
def test_a_server_that_ignores_range_sends_each_file_once(tab, site):
    site.hub.faults += ["ignore range"] * 2
    tab.finish()
    paths = [path for path, _, _ in site.hub.sent]
    assert paths.count("model.safetensors") == paths.count("audio_tokenizer/model.safetensors") == 1


@pytest.mark.slow
def test_a_drop_and_then_an_ignored_range_give_the_same_model(tab, site):
    site.hub.faults += [*HEADER, "drop", "ignore range"]
    tab.finish()


@pytest.mark.slow
def test_too_little_space_is_explained_and_loses_a_block_at_most(tab, site):
    page = tab.opened.page
    session, origin = page.context.new_cdp_session(page), {"origin": site.url.rstrip("/")}
    expect(page.locator("#offline")).to_contain_text("The app is saved")
    used = session.send("Storage.getUsageAndQuota", origin)["usage"]
    session.send("Storage.overrideQuotaForOrigin", origin | {"quotaSize": used + 5e6})
    assert re.match(
        r"omnivoice needs 11 MB more storage, and \d MB is free|The browser's storage is full", tab.opened.run(DOWNLOAD)
    )
    session.send("Storage.overrideQuotaForOrigin", origin)
    assert tab.finish() <= BLOCK_BYTES


@pytest.mark.slow
def test_a_disk_that_fills_loses_a_block_at_most(tab):
    page = tab.opened.page
    tab.worker(f"faults.fullAfterBytes = {tab.clean_counts['written'] * 0.8}")
    assert "storage is full" in tab.opened.run(DOWNLOAD)
    refresh(page)
    expect(card(page)).to_contain_text("Partly downloaded")
    expect(page.locator("#offline")).not_to_contain_text("Ready offline")
    tab.worker("delete faults.fullAfterBytes")
    assert tab.finish() <= BLOCK_BYTES


@pytest.mark.slow
def test_only_a_damaged_block_is_fetched_again(tab, site):
    tab.finish()
    tab.worker("""(async () => {
        const models = await (await navigator.storage.getDirectory()).getDirectoryHandle("models");
        const file = await (await models.getDirectoryHandle("omnivoice")).getFileHandle("backbone.bin");
        const handle = await file.createSyncAccessHandle();
        handle.write(new Uint8Array([1, 2, 3]), { at: handle.getSize() - 50 });
        handle.close();
    })()""")
    site.hub.sent.clear()
    assert tab.opened.run(f"return {SPEAK}.samples.length;", {}) == 4800
    assert stored_files(tab.opened) == tab.clean_files
    assert [stop - start for _, start, stop in site.hub.sent[len(HEADER) :]] == [4 * 32]  # the final norm's weights


@pytest.mark.slow
@pytest.mark.parametrize("point", KILL_POINTS)
def test_a_page_killed_in_the_middle_of_a_write_ends_with_the_same_model(tab, point):
    page = tab.opened.page
    tab.worker(f"faults.dieAfterBytes = {int(point * tab.clean_counts['written'])}")
    with page.expect_console_message(lambda message: message.text.startswith("dying")) as last_words:
        tab.opened.run("engine.internalCall('download', {model: 'omnivoice'});")
    received = int(last_words.value.text.split()[-1])
    tab.opened = tab.another()
    page.close()
    tab.opened.run("await engine.internalCall('speed');")
    tab.worker("counts.received = 0")
    assert tab.finish(received) <= BLOCK_BYTES


@pytest.mark.slow
def test_a_second_tab_waits_shows_progress_and_takes_over(tab, site):
    first, second = tab.opened, tab.another()
    expect(card(second.page)).to_contain_text("On this GPU")
    site.hub.faults += [*HEADER, *["stall"] * 20]
    first.run("engine.internalCall('download', {model: 'omnivoice'});")
    card(second.page).get_by_role("button", name=re.compile("Download|Resume")).click()
    expect(card(second.page)).to_contain_text(re.compile(r"Waiting for another tab, which is at \d+% with omnivoice"))
    first.page.close()
    site.hub.faults.clear()
    expect(card(second.page)).to_contain_text("Stored: ")
    tab.opened = second
    assert stored_files(second) == tab.clean_files


@pytest.mark.slow
def test_two_tabs_may_speak_but_only_one_has_the_weights(tab):
    second = tab.another()
    for speaker in (tab.opened, second):
        speaker.run(f"{SPEAK};", {})
        assert speaker.page.workers[0].evaluate("counts.gpuBytes") > 1e6
    assert tab.counts()["gpuBytes"] == 0
    second.page.close()


@pytest.mark.slow
def test_a_file_that_webkit_says_is_held_is_waited_for(tab):
    tab.worker("faults.webkitLocks = 2")
    tab.finish()
    assert tab.worker("faults.webkitLocks") < 0


@pytest.mark.slow
def test_the_models_tab_downloads_pauses_removes_and_erases(tab, site):
    page = tab.opened.page
    page.on("dialog", lambda dialog: dialog.accept())
    # Chromium grants it unasked to a site that has been used enough, as this one has by the tests before.
    browser = page.context.new_cdp_session(page)
    persistence = {"permission": {"name": "persistent-storage"}, "origin": site.url.rstrip("/")}
    browser.send("Browser.setPermission", persistence | {"setting": "denied"})
    refresh(page)
    model = card(page)
    expect(model).to_contain_text("Not downloaded. A download of 36 MB.")
    expect(model).to_contain_text(re.compile("non-commercial use only.*Built with Higgs Materials", re.DOTALL))

    site.hub.faults += [*HEADER, *["stall"] * 20]
    model.get_by_role("button", name="Download").click()
    expect(model.locator(".job")).to_contain_text(re.compile(r"[1-9]\d MB of [2-9]\d MB"))
    model.get_by_role("button", name="Pause").click()
    expect(model).to_contain_text("Partly downloaded")
    site.hub.faults.clear()
    model.get_by_role("button", name="Resume").click()
    expect(model).to_contain_text("Cloning needs a further download")
    assert stored_files(tab.opened) == tab.clean_files
    model.get_by_role("button", name="Download for cloning").click()
    expect(model).to_contain_text(re.compile(r"Stored: \d+ MB\.\s+It knows 646 languages\. Licence"))

    storage = page.get_by_role("region", name="Storage")
    expect(storage).to_contain_text(re.compile(r"\d+ MB used, and about .* free.*Storage is not persistent", re.DOTALL))
    browser.send("Browser.setPermission", persistence | {"setting": "granted"})
    storage.get_by_role("button", name="Ask to keep it").click()
    expect(storage).to_contain_text("Storage is persistent")

    model.get_by_role("button", name="Remove").click()
    expect(model).to_contain_text("Not downloaded")
    assert stored_files(tab.opened) == {}

    tab.finish()
    page.evaluate("caches.open('of another app')")
    tab.worker("faults.stuckFolder = 'models'")
    storage.get_by_role("button", name="Erase everything").click()
    expect(page.get_by_role("alert")).to_contain_text("Some of these are left: models.")
    assert page.evaluate("caches.keys()") == ["of another app"]
    tab.worker("delete faults.stuckFolder")
    storage.get_by_role("button", name="Erase everything").click()
    expect(page.get_by_text("Everything has been erased")).to_be_visible()
    left = page.evaluate("""async () => [
        await Array.fromAsync((await navigator.storage.getDirectory()).keys()),
        await caches.keys(), await navigator.serviceWorker.getRegistrations(), Object.keys(localStorage),
    ]""")
    assert left == [[], ["of another app"], [], []]
