/** Runs the table of op cases in Pyodide, through the product's own bridge. */
import { bootPython } from "./worker/boot.js";

const ready = bootPython().then(async (pyodide) => {
  pyodide.unpackArchive(await (await fetch("op_cases.zip")).arrayBuffer(), "zip");
  return pyodide.runPythonAsync(`
from op_cases.cases import CASES
from op_cases.harness import check
from op_cases.settings import setting_named
from vocoloco.gpu.runtime.gpu import Gpu
from vocoloco.hosts.browser.device import BrowserDevice

gpu = Gpu(await BrowserDevice.open())

async def run(variants, name):
    setting = setting_named(variants, gpu.device.adapter)
    if setting is None:
        return "unsupported"
    gpu.variants = setting.variants
    await check(gpu, name, CASES[name], setting.arithmetic)
    return "passed"

run`);
});

addEventListener("message", async ({ data: [variants, name] }) => {
  try {
    postMessage(await (await ready)(variants, name));
  } catch (error) {
    postMessage(String(error));
  }
});
