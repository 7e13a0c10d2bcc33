/** Records a Blob into a PcmFile in Pyodide, through the product's own decoder. Only the first minute is kept. */
import { bootPython } from "./worker/boot.js";

const ready = bootPython().then((pyodide) =>
  pyodide.runPython(`
import time
import tracemalloc
from vocoloco.audio.pcm_file import PcmFile
from vocoloco.hosts.browser.interop import to_javascript
from vocoloco.hosts.browser.media import decoding

class Sieve:
    kept, count = b"", 0

    def size(self):
        return self.count

    def write(self, offset, data):
        self.kept += data if offset < 60 * 32000 else b""
        self.count += len(data)

async def record(given):
    tracemalloc.start()  # the heap itself grows a fifth at a time, whatever is asked of it
    pcm_file, began = PcmFile(file := Sieve()), time.monotonic()
    async with decoding(given) as opened:
        await pcm_file.record(opened, id)
    figures = {"duration": pcm_file.duration, "peakBytes": tracemalloc.get_traced_memory()[1], "took": time.monotonic() - began}
    tracemalloc.stop()
    return to_javascript({"pcm": file.kept.hex(), **figures})

record`),
);

addEventListener("message", async ({ data }) => {
  try {
    postMessage(await (await ready)(data));
  } catch (error) {
    postMessage({ error: String(error) });
  }
});
