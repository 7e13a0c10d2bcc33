"""GPUs that fail, phones, and windows that cannot run the app."""

import re

import numpy as np
import pytest
from playwright.sync_api import Error as PageError
from playwright.sync_api import expect

from support.browser import Visit
from support.faulty_site import SPEAK, faulty_site
from vocoloco.models.kokoro.model import Kokoro

pytestmark = pytest.mark.slow

SAMPLES = f"return Array.from({SPEAK}.samples);"
FAILURE = f"try {{ {SPEAK}; }} catch (error) {{ return error.message; }}"
IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 26_0 like Mac OS X) AppleWebKit/605.1.15 Version/26.0 Mobile Safari/604.1"


@pytest.fixture(scope="module")
def site(tmp_path_factory, random_model):
    with faulty_site(tmp_path_factory.mktemp("site"), random_model("small")) as started:
        yield started


@pytest.fixture(scope="module")
def plain(visit, site):
    """An adapter without any optional feature, as Safari's may be."""
    site.start_with(hasNoFeatures=True)
    with visit(site.url, "plain", "lavapipe") as opened:
        opened.clean = opened.run(SAMPLES, {})
        yield opened


def worker(opened, script):
    return opened.page.workers[0].evaluate(script)


def test_nothing_needs_features_that_safari_lacks(plain):
    assert np.std(plain.clean) > 0.01
    assert worker(plain, "counts.features") == []
    assert worker(plain, "[typeof WebAssembly.Suspending, typeof SharedArrayBuffer]") == ["undefined"] * 2


def test_a_job_goes_on_from_the_segment_in_which_the_device_was_lost(plain):
    ten, before = dict(text="Go on.\n\n" * 10, speed=4, duration=None), worker(plain, "counts")
    clean = plain.run(SAMPLES, ten)
    submits = worker(plain, "counts.submits") - before["submits"]

    worker(plain, f"Object.assign(faults, {{loseAtSubmit: counts.submits + {int(0.35 * submits)}, losses: 1}})")
    samples, fractions = plain.run(
        f"""const fractions = [];
            given.onProgress = ({{stage, done}}) => fractions.push(stage === "compute" ? done : stage);
            return [Array.from({SPEAK}.samples), fractions];""",
        ten,
    )
    assert samples == clean
    assert worker(plain, "counts.devices") == before["devices"] + 1
    resumed = [fraction for fraction in fractions[fractions.index("load") :] if fraction != "load"]
    assert 0.1 <= min(resumed) < 0.9


def test_cancelling_stops_within_a_submit_and_keeps_the_model_loaded(plain):
    plain.run(SAMPLES, {})
    worker(
        plain, "addEventListener('message', ({data}) => data.method === 'cancel' && (counts.atCancel = counts.submits))"
    )
    stop = "const stop = new AbortController(); given.signal = stop.signal; given.onProgress = () => stop.abort();"
    assert "abort" in plain.run(stop + FAILURE, dict(steps=256, duration=0.3))
    plain.run("await engine.internalCall('ready');")
    assert worker(plain, "counts.submits - counts.atCancel") <= 1
    stages = "const stages = new Set(); given.onProgress = ({stage}) => stages.add(stage);"
    assert plain.run(f"{stages} {SPEAK}; return [...stages];", {}) == ["compute"]


def test_a_hundred_generations_leave_the_heap_the_proxies_and_the_buffers_flat(plain):
    def after(count):
        plain.run(
            f"for (let n = 0; n < {count}; n++) {{ given.seed = n; given.duration = 0.1 + (n % 3) / 25; {SPEAK}; }}", {}
        )
        return worker(
            plain,
            """({
            objects: pyodide.runPython("import gc, sys; gc.collect(); sys.getallocatedblocks()"),
            heap: pyodide._module.HEAPU8.length,
            jsProxies: pyodide._module._hiwire_num_refs(),
            pyProxies: pyodide._module.pyproxy_alloc_map.size,
            buffers: counts.buffers,
            gpuBytes: counts.gpuBytes,
        })""",
        )

    worker(plain, "pyodide._module.enable_pyproxy_allocation_tracing()")
    early, late = after(10), after(100)
    assert late.pop("objects") - early.pop("objects") < 100, "every generation leaks an object"
    assert late == early


def test_running_out_of_memory_unloads_idle_models_and_then_suggests_a_smaller_one(plain):
    plain.run(SAMPLES, {})
    worker(plain, "faults.gpuBytes = counts.gpuBytes + 1e5")  # too little for a second model
    assert len(plain.run(SAMPLES, dict(model="omnivoice-int8"))) == len(plain.clean)
    assert worker(plain, "counts.gpuBytes <= faults.gpuBytes")

    worker(plain, "faults.gpuBytes = 1e5")
    assert re.fullmatch("The GPU has too little memory for omnivoice, .* try omnivoice-int8.", plain.run(FAILURE, {}))
    worker(plain, "delete faults.gpuBytes")
    assert plain.run(SAMPLES, {}) == plain.clean


def test_a_device_that_keeps_being_lost_gets_advice(plain):
    worker(plain, "Object.assign(faults, {loseAtSubmit: 0, losses: 99})")
    assert re.match("The GPU keeps resetting .* update its driver", plain.run(FAILURE, {}))
    worker(plain, "faults.losses = 0")
    assert plain.run("return engine.internalCall('speed');") > 0


def test_a_phone_is_offered_what_fits_and_is_warned_after_a_crash(visit, site):
    site.start_with()
    with visit(site.url, "phone", user_agent=IPHONE, viewport=dict(width=390, height=800)) as phone:
        page = phone.page
        expect(page.get_by_text(re.compile(r"On this GPU, 10 s of speech takes (roughly|under)"))).to_be_visible()
        presets = [f"preset:{name}" for name in Kokoro.presets]
        offered, values = {}, "(all) => all.map((option) => option.value)"
        for name, field in (("Transcribe", "#transcriber"), ("Speak", "#voice")):
            page.get_by_role("tab", name=name).click()
            offered[name] = page.locator(f"{field} option").evaluate_all(values)
        assert offered["Speak"] == ["model:piper-ljspeech", *presets, "model:omnivoice-int8"]
        assert offered["Transcribe"] == ["whisper-tiny", "whisper-base", "whisper-small"]

        page.get_by_label("Voice").select_option("model:omnivoice-int8")
        expect(page.get_by_text("a seed or a design gives another speaker")).to_be_visible()
        page.get_by_label("Text").fill("A long text. " * 50)
        page.get_by_role("button", name="Speak").click()
        note = page.wait_for_function("() => localStorage.getItem('vocoloco loading')").json_value()
        assert note == '{"format":1,"value":"omnivoice-int8"}', "later releases must go on reading this"
        with pytest.raises(PageError):
            page.goto("chrome://crash")
        page.close()

        again = Visit(page.context, site.url)
        again.page.get_by_label("Text").fill("Hi.")
        assert again.page.get_by_text("Starting the engine").is_visible(), "Python was too quick to tell"
        assert again.page.get_by_label("Voice").locator("option").count() == 2 + len(presets)
        assert again.page.get_by_role("button", name="Speak").is_enabled()
        expect(again.page.get_by_text(re.compile("using omnivoice-int8.*choose piper-ljspeech", re.S))).to_be_visible()
        again.run("await engine.internalCall('speed');")
        assert again.run("return (await engine.internalCall('status')).peakGpuBytes;") < 1e6, "a model was loaded"


@pytest.mark.parametrize("wrong", ["subgroupBroadcast", "fn finish"])
def test_wrong_kernels_are_avoided_or_explained_before_any_download(visit, site, wrong):
    site.start_with(wrongKernels=wrong)
    site.hub.sent.clear()
    with visit(site.url, f"wrong {wrong}") as opened:
        if wrong == "fn finish":  # every product
            expect(opened.page.get_by_role("alert")).to_contain_text("This GPU gives wrong results")
            assert "wrong results" in opened.run(FAILURE, {})
            assert site.hub.sent == []
        else:
            checks = {check["name"]: check for check in opened.run("return engine.internalCall('doctor');")}
            assert checks["Kernels"]["passed"]
            assert "subgroups" not in checks["Kernels"]["detail"]


def test_the_search_for_hardware_runs_in_the_page(visit, site):
    """On small problems, with every candidate offered: one whose feature is missing must only fail to compile."""
    site.start_with()
    with visit(site.url, "hardware") as opened:
        opened.run("await engine.internalCall('speed');")
        script = """
from dataclasses import replace
from vocoloco.gpu.runtime.gpu import Gpu
from vocoloco.gpu.tuning import candidates, trials, tuner
from vocoloco.hosts.browser.device import BrowserDevice

device = await BrowserDevice.open()
has_f16 = "shader-f16" in device.adapter.features
device.adapter = replace(device.adapter, is_software=False)
trials.TRIALS.update({field: replace(trial, large=trial.small) for field, trial in trials.TRIALS.items()})
gpu, race, raced = Gpu(device), tuner.race, []
tuner.race = lambda *given: raced.extend(given[2][1:]) or race(*given)
gpu.variants = tuner.with_choices(gpu, await tuner.tune(gpu, candidates.FOR_HARDWARE))
assert len(raced) == len(candidates.FOR_HARDWARE) - (not has_f16), len(raced)
len(await tuner.failed_trials(gpu))"""
        assert opened.page.workers[0].evaluate("(script) => pyodide.runPythonAsync(script)", script) == 0


def test_a_disk_that_is_full_at_the_start_can_still_be_managed(visit, site):
    site.start_with(fullAfterBytes=0)
    with visit(site.url, "full") as opened:
        expect(opened.page.get_by_text("On this GPU")).to_be_visible()
        opened.page.get_by_role("tab", name="Models").click()
        expect(opened.page.get_by_role("button", name="Erase everything")).to_be_enabled()
        assert "storage is full" in opened.run(FAILURE, {})


def test_a_private_window_and_an_insecure_address_each_get_their_explanation(visit, site):
    site.start_with(isPrivate=True)
    with visit(site.url, "private") as opened:
        page = opened.page
        expect(page.get_by_role("alert")).to_contain_text("A private window is the usual cause")
        expect(page.get_by_role("button", name="Speak")).to_be_disabled()

        def from_the_site(route):
            route.fulfill(path=site.folder / (route.request.url.removeprefix("http://studio.test/") or "index.html"))

        page.context.route("http://studio.test/**", from_the_site)
        page.goto("http://studio.test/")
        expect(page.get_by_role("alert")).to_contain_text("only to secure pages")


def test_an_ipad_that_calls_itself_a_mac_is_offered_what_fits(visit, site):
    site.start_with()
    with visit(
        site.url, user_agent=IPHONE.replace("iPhone; CPU iPhone OS", "Macintosh;").replace("Mobile ", "")
    ) as mac:
        fits = "return (await engine.internalCall('models')).find(({name}) => name === 'omnivoice').fits;"
        assert mac.run(fits) is True
        mac.page.add_init_script("Object.defineProperty(navigator, 'maxTouchPoints', {value: 5})")
        mac.page.reload()
        assert mac.run(fits) is False
