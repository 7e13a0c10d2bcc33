"""A video goes into the real page, and a dubbed one comes out."""

import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from threading import Event

import numpy as np
import pysubs2
import pytest
from playwright.sync_api import expect

import vocoloco
from support.audio import read_wav
from support.browser import PATIENCE_MS
from support.listening import word_errors
from support.page import button, choose, downloads, drop, open_tab, problems, run, settled
from support.videos import (
    RATE,
    SUBTITLED,
    assert_heard_on_time,
    assert_same_picture,
    film,
    heavy_film,
    onset,
    probed,
    sound_of,
    subtitles_of,
    tone_db,
    two_speakers,
    voices_of,
)

FILM = b"""1\r\n00:00:01,000 --> 00:00:01,200\r\nGood morning to all of you here.\r\n\r
2\r\n00:00:01,500 --> 00:00:02,000\r\n<i>Yes.</i>\r\n\r\n3\r\n00:00:03,000 --> 00:00:04,000\r\n[door slams]\r\n"""
# Keeps what is played while the video is, with the video's time at its first sample.
EAVESDROP = """() => {
    const start = AudioBufferSourceNode.prototype.start;
    window.played = [];
    AudioBufferSourceNode.prototype.start = function (when, offset) {
        const video = document.querySelector("video");
        const at = video?.currentTime + when - this.context.currentTime - offset + this.context.outputLatency;
        if (video?.paused === false) played.push({at, buffer: this.buffer});
        start.call(this, when, offset);
    };
}"""


def exported(page, container, name):
    page.get_by_label("Container").select_option(container)
    return downloads(page, "Save the video")[f"{name} (dubbed).{container.lower()}"]


def test_fit_a_cue_preview_the_mix_and_export_a_video_and_a_voice_track(shared_tab, tmp_path):
    page, video = shared_tab.page, film(tmp_path / "Film.mp4", 5)
    open_tab(page, "Dub")
    page.get_by_label("Voice", exact=True).select_option("model:piper-ljspeech")
    drop(page, "Film.srt", FILM, video)
    expect(page.get_by_text("2 cues")).to_be_visible()
    expect(page.get_by_text("Film.mp4")).to_be_visible()
    assert run(page, "Create the project") == ""
    expect(page.get_by_text("Line 10 is skipped")).to_be_visible()
    expect(page.locator(".item .state")).to_have_text(["Too long", ""])
    assert run(page, "Render") == ""
    expect(page.locator(".flagged")).to_contain_text(re.compile(r"It runs 0\.\d\d s over"))

    page.locator(".item .text").last.click()
    page.get_by_label("Starts at").fill("0:03.5")
    button(page, "Save").click()
    assert "must end after it starts" in problems(page)
    page.get_by_label("Ends at").fill("4,2")
    expect(page.locator(".flagged")).to_have_count(0)
    assert run(page, "Save") == ""
    button(page, "Undo").click()
    page.locator(".flagged .text").click()
    page.get_by_label("Written").fill("Hello.")
    assert run(page, "Save") == ""
    expect(page.locator(".flagged")).to_have_count(0)
    page.locator(".item .text").last.click()
    page.get_by_label("Ends at").fill("4.2")
    page.get_by_label("Starts at").fill("3.5")
    assert run(page, "Save") == ""

    page.reload()
    choose(page, "Choose the video again", video)
    expect(page.get_by_label("The video", exact=True)).to_be_visible()
    page.evaluate(EAVESDROP)
    button(page, "Play segment 1").click()
    expect(page.locator(".playing")).to_contain_text("Yes.")
    expect(page.locator(".caption")).to_have_text("Yes.")
    at, samples = page.evaluate("[played[0].at, [...played[0].buffer.getChannelData(0).subarray(0, 144000)]]")
    assert at == pytest.approx(1, abs=0.1)
    page.evaluate("played = []; Object.assign(document.querySelector('video'), {currentTime: 1, loop: true}).play()")
    assert page.wait_for_function("() => played[0]?.at").json_value() == pytest.approx(1, abs=0.1)
    expect(page.get_by_label("Position in the video")).to_be_visible()
    page.locator(".item .text").first.click()
    button(page, "Play take 1").click()
    page.wait_for_function("() => document.querySelector('video').paused")
    button(page, "Cancel").click()

    button(page, "Export").click()
    expect(page.get_by_label("Container").locator("option")).to_have_text(["MP4", "MKV"])
    page.get_by_label("Subtitles", exact=True).select_option("None")
    page.get_by_label("With the original sound").check()
    for container, sound_codec, text_codec in (("MP4", "aac", "mov_text"), ("MKV", "opus", "subrip")):
        result = exported(page, container, "Film")
        assert_same_picture(result, video)
        assert probed(result)[1][1:] == [(sound_codec, "eng"), ("aac", "deu"), (text_codec, "eng")]
        assert [(start, text) for start, _, text in subtitles_of(result)] == [(1, "Hello."), (3.5, "Yes.")]
        heard = sound_of(result)
        assert [onset(heard, after) for after in (0.5, 3)] == pytest.approx([1.03, 3.53], abs=0.03)
        assert tone_db(heard, 2.3, 3.2) == pytest.approx([0, 0], abs=0.5)
        assert max(tone_db(heard, 3.5, 4.2)) < -12
        preview = np.array([samples])
        assert np.corrcoef(voices_of(preview), voices_of(heard[:, RATE : 4 * RATE]))[0, 1] > 0.95
        assert tone_db(preview, 0, 3)[0] == pytest.approx(tone_db(heard, 1, 4)[0], abs=0.5)

    page.get_by_label("Format").select_option("WAV")
    page.get_by_label("Subtitles", exact=True).select_option("VTT")
    files = downloads(page, "Save the audio", 2)
    samples, rate = read_wav(files["Film.wav"])
    for start in (1, 3.5):
        before = round((start - 0.05) * rate)
        assert 0.05 <= np.argmax(np.abs(samples[before:]) > 0.001) / rate < 0.1
    assert [(cue.start, cue.plaintext) for cue in pysubs2.load(files["Film.vtt"])] == [(1000, "Hello."), (3500, "Yes.")]
    page.get_by_label("Subtitles", exact=True).select_option("None")
    shared_tab.assert_private()
    assert shared_tab.errors == []


def test_a_videos_own_subtitles_are_translated_by_the_browser_and_shown_beside(shared_tab):
    """A stand-in translates, since this browser could only fetch its translator from the internet."""
    page = shared_tab.page
    page.evaluate("""() => {
        const english = {"Où est Zoë?": "Where is Zoe?", "At the harbour, I think.": "At the port."};
        const translator = {translate: async (text) => english[text], destroy() {}};
        window.Translator = {create: async (options) => (window.asked = options) && translator};
    }""")
    open_tab(page, "Dub")
    choose(page, "Choose a video", SUBTITLED / "text.mkv")
    expect(page.get_by_label("Its own subtitles")).to_have_value("2")
    expect(page.locator(".preview")).to_contain_text("Où est Zoë?")
    page.get_by_text("Translate it").click()
    page.get_by_label("Translate from").select_option("fr")
    assert run(page, "Translate with this browser") == ""
    assert page.evaluate("[asked.sourceLanguage, asked.targetLanguage]") == ["fr", "en"]
    assert run(page, "Create the project") == ""
    expect(page.locator(".item .body")).to_have_text(
        [
            re.compile(r"ANNA\s+Where is Zoe\?\s+Où est Zoë\?"),
            re.compile(r"BEN\s+At the port.\s+At the harbour, I think."),
        ]
    )


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["mp4", "webm", "mkv"])
@pytest.mark.parametrize("sound", [{}, {"sound_from": 2}, {"gains": ()}], ids=["whole", "late", "none"])
def test_each_container_is_copied(shared_tab, tmp_path, suffix, sound):
    page, video = shared_tab.page, film(tmp_path / f"a.{suffix}", 5.24, **sound)
    open_tab(page, "Dub")
    page.get_by_label("Voice", exact=True).select_option("model:piper-ljspeech")
    drop(page, video.name, video.read_bytes())
    expect(page.get_by_text(video.name)).to_be_visible()
    drop(page, "a.srt", b"1\n00:00:03,000 --> 00:00:04,000\n<i>Yes</i> & no.\n")
    expect(page.get_by_text("1 cue")).to_be_visible()
    assert (run(page, "Create the project"), run(page, "Render")) == ("", "")
    button(page, "Export").click()
    result = downloads(page, "Save the video")[f"a (dubbed).{suffix}"]
    assert_same_picture(result, video)
    assert [(start, text) for start, _, text in subtitles_of(result)] == [(3, "Yes & no.")]
    heard = sound_of(result)
    assert onset(heard, 2.5) == pytest.approx(3.03, abs=0.03)
    if "gains" not in sound:
        assert tone_db(heard, 2.1, 2.8) == pytest.approx([0, 0], abs=0.5)
        assert max(tone_db(heard, 3, 4)) < -12
    assert (max(tone_db(heard, 0.2, 1.9)) < -60) == bool(sound)


def heard_in(samples):
    transcript = vocoloco.Engine().transcribe(vocoloco.Audio(samples, 16_000), model="whisper-base", language="en")
    return [word for segment in transcript.segments for word in segment.words]


@pytest.mark.slow
def test_two_speakers_are_found_cast_as_kokoro_voices_edited_and_heard_at_their_times(shared_tab, published, tmp_path):
    published("kokoro")
    page, (video, turns) = shared_tab.page, two_speakers(tmp_path / "Talk.mp4")
    open_tab(page, "Dub")
    drop(page, video.name, video.read_bytes())
    page.get_by_label("Model", exact=True).select_option("whisper-tiny")
    assert run(page, "Transcribe the video") == ""
    page.get_by_label("Voice", exact=True).select_option("preset:af_heart")
    voices = [page.get_by_label(f"Speaker {number}", exact=True) for number in (1, 2)]
    assert len({voice.input_value() for voice in voices} - {""}) == 2
    voices[0].select_option("preset:bf_emma")
    voices[1].select_option("preset:am_michael")
    assert run(page, "Create the project") == ""
    page.locator(".item .text").first.click()
    page.get_by_label("Written").fill("Nobody has done better.")
    assert (run(page, "Save"), run(page, "Render")) == ("", "")
    lines = page.locator(".item .text").all_inner_texts()
    button(page, "Export").click()
    result = shutil.copy(exported(page, "MP4", "Talk"), tmp_path / "dubbed.mp4")

    assert_same_picture(result, video)
    cues, heard = subtitles_of(result), sound_of(result)
    assert (cues[0][2], word_errors(" ".join(lines), " ".join(text for *_, text in cues))) == (lines[0], 0)
    for start, end, _ in cues:
        assert max(tone_db(heard, start, end)) < -12
    for (_, end, _), (start, _, _) in pairwise(turns):
        assert tone_db(heard, end + 1.5, start - 0.3) == pytest.approx([0, 0], abs=0.5)
    words = ThreadPoolExecutor().submit(heard_in, voices_of(heard)).result()  # Playwright has this thread's loop
    assert_heard_on_time(words, cues)
    assert shared_tab.errors == []


@pytest.mark.slow
def test_a_speaker_is_cloned_from_the_video_only_with_consent(shared_tab, tmp_path):
    page, (video, turns) = shared_tab.page, two_speakers(tmp_path / "Talk.mkv")
    cues = [pysubs2.SSAEvent(round(1000 * start), round(1000 * end), "Hello there.") for start, end, _ in turns]
    (subtitles := pysubs2.SSAFile()).events = cues
    open_tab(page, "Dub")
    drop(page, "Talk.srt", subtitles.to_string("srt").encode(), video)
    page.get_by_text("Listen to the video").click()
    assert run(page, "Find the speakers") == ""
    assert run(page, "Clone Speaker 2 from the video") == ""
    page.get_by_label("What the excerpt says").fill("Concord returned to its place amidst the tents.")
    expect(button(page, "Save the voice")).to_have_attribute("title", re.compile("has agreed"))
    page.get_by_label("its owner has agreed").check()
    button(page, "Save the voice").click()
    expect(page.get_by_label("Speaker 2", exact=True)).to_have_value("voice:Speaker 2 in Talk")
    assert (settled(page), run(page, "Create the project")) == ("", "")
    expect(page.locator(".byline bdi")).to_have_text(["Speaker 1", "Speaker 2", "Speaker 1"])


@contextmanager
def renderer_sizes(page):
    """In megabytes, ten times a second. Chromium resets the kernel's own record of the peak."""
    processes = page.context.browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    files, sizes, done = (
        [Path(f"/proc/{one['id']}/status") for one in processes if one["type"] == "renderer"],
        [],
        Event(),
    )

    def sample():
        while not done.wait(0.1):
            for file in files:
                with suppress(OSError, IndexError):  # a spare one may end
                    sizes.append(int(file.read_text().split("VmRSS:")[1].split()[0]) / 1000)

    with ThreadPoolExecutor() as pool:
        pool.submit(sample)
        try:
            yield sizes
        finally:
            done.set()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_a_video_of_gigabytes_takes_no_more_memory_than_a_small_one(visit, server, tmp_path, suffix):
    with visit(server, adapter="lavapipe") as opened:
        page, peaks = opened.page, []
        page.set_default_timeout(4 * PATIENCE_MS)
        drop(page, "a.srt", b"1\n00:00:01,000 --> 00:00:02,000\nGo.\n")
        expect(page.get_by_text("1 cue")).to_be_visible()
        assert (run(page, "Create the project"), run(page, "Render")) == ("", "")
        button(page, "Export").click()
        for seconds, label in ((30, "Add the video"), (600, "Choose the video again")):
            choose(page, label, video := heavy_film(tmp_path / f"{seconds}.{suffix}", seconds))
            with renderer_sizes(page) as sizes:
                result = downloads(page, "Save the video")[f"a (dubbed).{suffix}"]
            button(page, "Close the video").click()
            peaks.append(max(sizes))
            print(f"{video.stat().st_size / 1e6:.0f} MB of {suffix}: the page's process peaks at {peaks[-1]:.0f} MB")
        assert result.stat().st_size > 0.99 * video.stat().st_size > 4.3e9
        assert subtitles_of(result) == [(1, 2, "Go.")]
        video.unlink()
    assert peaks[1] < 1.2 * peaks[0]
