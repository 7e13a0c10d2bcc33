"""What a developer gets from an exported site: the example page, and the type declarations."""

import json
import shutil
import subprocess

import pytest

from support.data import ROOT
from support.server import PROGRAM
from support.static_host import static_host
from support.typescript import check_types
from vocoloco_server.site.build import make_build
from vocoloco_server.site.headers import HEADERS

EXAMPLE = [ROOT / "examples/hello.html", ROOT / "examples/hello.js"]
LISTEN = """() => {
    const { start } = AudioBufferSourceNode.prototype;
    AudioBufferSourceNode.prototype.start = function () {
      start.call(this);
      const loudest = this.buffer.getChannelData(0).reduce((peak, sample) => Math.max(peak, sample));
      window.played = { seconds: this.buffer.duration, loudest };
    };
}"""
# Until it plays, or shows something other than progress.
WAIT = """async () => {
    const output = document.querySelector("output");
    while (!window.played && /^$|%$/.test(output.value)) {
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    return window.played;
}"""
CONSUMER = """
import { type Audio, createEngine, type Engine, type Progress, type Transcript } from "./vocoloco.js";

const engine: Engine = await createEngine();
const onProgress = ({ done, total }: Progress) => console.log(done / total);
const voice = await engine.clone(new Blob(), { text: "Hello.", signal: AbortSignal.timeout(9), onProgress });
const speech: Audio = await engine.speak("Hello.", { voice, quality: "fast", dictionary: { SQL: "sequel" } });
for await (const { samples, sampleRate } of engine.stream("Hello.", { voice: voice.file })) {
  new AudioBuffer({ length: samples.length, sampleRate }).copyToChannel(samples, 0);
}
const heard: Transcript = await engine.transcribe(speech, { onSegment: ({ words }) => words[0].start.toFixed() });
await engine.decodeAudio(await engine.encodeAudio(speech));
(await engine.tokenize(heard.text))[0].toFixed();

// @ts-expect-error: there is no such quality
engine.speak("Hello.", { quality: "good" });
// @ts-expect-error: there is no such option
engine.speak("Hello.", { sped: 2 });
// @ts-expect-error: a path is not a recording
engine.transcribe("hello.wav");
// @ts-expect-error: this is not public
engine.internalCall("status");
"""
# The source implements the declared calls. This is the other direction: it has no public call that they lack.
COMPLETE = """
import type * as Source from "%s";
import type * as Declared from "./vocoloco.js";

type Calls = Exclude<keyof Awaited<ReturnType<typeof Source.createEngine>>, "internalCall">;
export const call = (name: Calls): keyof Declared.Engine => name;
export const exported = (name: keyof typeof Source): keyof typeof Declared => name;
"""


@pytest.mark.slow
def test_the_example_speaks_with_a_shipped_voice_and_never_fetches_the_encoder(visit, random_model, tmp_path):
    site, model = tmp_path / "site", shutil.copytree(random_model("small"), tmp_path / "omnivoice")
    sample = "This is how I sound when I read a book aloud."
    for command in (
        ["export", site, "--model", model],
        ["voices", "add", "host", "--instruct=female", "--text", sample, "--model", model, "--voice-dir", tmp_path],
    ):
        subprocess.run([*PROGRAM, *command], check=True)
    for file in (*EXAMPLE, tmp_path / "host.voice"):
        shutil.copy(file, site)
    assert sum(len(file.read_text().splitlines()) for file in EXAMPLE) <= 20

    with static_host(site, HEADERS) as host, visit(f"{host.url}hello.html", "example") as opened:
        opened.page.evaluate(LISTEN)
        opened.page.get_by_role("button", name="Speak").click()
        played = opened.page.evaluate(WAIT)
        assert played, opened.page.locator("output").inner_text()
        assert (played["seconds"] > 0.5, played["loudest"] > 0.01, opened.errors) == (True, True, [])

    parts = json.loads((site / "models.json").read_text())["omnivoice"]["parts"]
    fetched = {
        name: any(blob["sha256"] in "".join(host.paths) for blob in part["shards"]) for name, part in parts.items()
    }
    assert fetched == {"backbone": True, "codec-decoder": True, "codec-encoder": False}


def test_typescript_can_use_the_declarations_and_they_are_complete(tmp_path):
    files = make_build().files
    for name in ("vocoloco.js", "vocoloco.d.ts"):
        (tmp_path / name).write_bytes(files[name])
    (tmp_path / "consumer.mts").write_text(CONSUMER)
    (tmp_path / "complete.mts").write_text(COMPLETE % (ROOT / "web/vocoloco.js").as_posix())
    check_types(tmp_path / "consumer.mts")
    check_types(tmp_path / "complete.mts", "--allowJs")
