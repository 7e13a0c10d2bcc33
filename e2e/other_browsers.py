"""Starts the app in Firefox and WebKitGTK through WebDriver, and tries what each supports (docs/develop/testing.md)."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from support import random_omnivoice
from support.server import serving

PATIENCE_SECONDS = 180


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"{names[0]} is not on the path. docs/develop/testing.md says what to install."
    return found


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox", "firefox-esr")
    options.add_argument("--headless")
    for name in ("dom.webgpu.enabled", "gfx.webgpu.ignore-blocklist", "dom.webgpu.workers.enabled"):
        options.set_preference(name, True)
    # Naming the driver keeps Selenium from downloading one.
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        yield driver


@contextmanager
def webkit():
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
    options.add_argument("--automation")
    with subprocess.Popen([program("Xvfb"), "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as screen:
        environment = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
        try:
            with webdriver.WebKitGTK(
                options, webdriver.WebKitGTKService(program("WebKitWebDriver"), env=environment)
            ) as driver:
                yield driver
        finally:
            screen.terminate()


class Page:
    def __init__(self, driver, url):
        self.driver = driver
        driver.set_script_timeout(PATIENCE_SECONDS)
        driver.get(url)
        self.status = self.run("return engine.internalCall('status');")

    def run(self, body):
        """Gives what the script returns, or the message of what it throws."""
        return self.driver.execute_async_script(
            f"""const attempt = async () => {{
                    const engine = await (await import(new URL("vocoloco.js", location))).createEngine();
                    {body}
                }};
                attempt().then(arguments[0], (error) => arguments[0](String(error.message)));"""
        )

    def text(self):
        return self.driver.find_element(By.TAG_NAME, "body").text

    def wait_for(self, text):
        WebDriverWait(self.driver, PATIENCE_SECONDS).until(lambda _: text in self.text(), f"never saw {text!r}")

    def open_tab(self, name):
        self.driver.find_element(By.ID, f"tab-{name}").click()

    def needs(self, problem):
        """Skips the test, once the page has been seen to say what this browser lacks."""
        if self.status.get(problem):
            self.wait_for(self.status[problem])
            pytest.skip(self.status[problem].partition(".")[0])


@pytest.fixture(scope="module", params=[firefox, webkit])
def page(request, random_model, tmp_path_factory):
    models = tmp_path_factory.mktemp("served")
    (models / "omnivoice").symlink_to(random_model("small"))
    with serving("--models", models) as url, request.param() as driver:
        yield Page(driver, url)


def test_python_starts_and_checks_its_input(page):
    assert page.status["heapBytes"] > 0
    assert page.run("return engine.speak(' ');") == "The text is empty. Give some words to speak."


def test_the_security_policy_blocks_inline_scripts(page):
    blocked = page.run("""
        const script = Object.assign(document.createElement("script"), { textContent: "window.ran = true" });
        const violation = new Promise((seen) => addEventListener("securitypolicyviolation", seen));
        document.body.append(script);
        return [(await violation).effectiveDirective, window.ran ?? false];""")
    assert (blocked[0].startswith("script-src"), blocked[1]) == (True, False)


@pytest.mark.parametrize(
    ("tab", "text"),
    [("Voices", "Clone a voice"), ("Transcribe", "whisper-base is a download"), ("Models", "Built with Higgs")],
)
def test_a_view_is_drawn(page, tab, text):
    page.open_tab(tab)
    page.wait_for(text)


def test_files_are_stored_and_removed(page):
    page.needs("storageProblem")
    stored = "(await engine.internalCall('models')).find(({name}) => name === 'omnivoice').storedBytes"
    assert page.run("return engine.tokenize('hello world');") == [14990, 1879]
    assert page.run(f"return {stored};") > 1e6
    assert page.run(f"await engine.internalCall('remove', {{model: 'omnivoice'}}); return {stored};") == 0


def test_the_app_is_saved_for_offline_use(page):
    assert page.run("await navigator.serviceWorker.ready; return (await caches.match('./')).status;") == 200


def test_it_speaks_as_upstream_does(page):
    page.needs("gpuProblem")
    page.needs("storageProblem")
    exact = dict(model="omnivoice", raw=True, quality="best", positionTemperature=0)
    text = random_omnivoice.REQUESTS["auto"]["text"]
    samples = page.run(f"return Array.from((await engine.speak({text!r}, {json.dumps(exact)})).samples);")
    assert isinstance(samples, list), samples
    expected = random_omnivoice.expected("small")["auto_waveform"]
    np.testing.assert_allclose(samples[:: random_omnivoice.SAMPLE_STEP], expected, atol=1e-5)
