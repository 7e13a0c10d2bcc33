/** Runs the table of op cases in Pyodide, through the product's own bridge. */
import { bootPython } from "./worker/boot.js";

const ready = bootPython().then(async (pyodide) => {
  pyodide.unpackArchive(await (await fetch("op_cases.zip")).arrayBuffer(), "zip");
  return pyodide.runPythonAsync(`
from op_cases.cases import CASES
from op_cases.harness import VARIANTS, check
from vocoloco.gpu.runtime import Gpu
from vocoloco.hosts.browser.device import BrowserDevice

gpu = Gpu(await BrowserDevice.open())

async def run(variants, name):
    gpu.variants = VARIANTS[variants]
    await check(gpu, name, CASES[name])

run`);
});

addEventListener("message", async ({ data: [variants, name] }) => {
  try {
    await (await ready)(variants, name);
    postMessage("passed");
  } catch (error) {
    postMessage(String(error));
  }
});
