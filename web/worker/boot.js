/** Starts Python, with NumPy, the engine's code and the bridge to the browser. */
import createPyodideModule from "../vendor/pyodide/pyodide.asm.js";
import { loadPyodide } from "../vendor/pyodide/pyodide.js";
import { decodeAudio } from "./decode-audio.js";
import { encodeAudio } from "./encode-audio.js";
import { startFetch } from "./fetch-bridge.js";
import { openDevice } from "./gpu-bridge.js";
import { withBytes } from "./python-bytes.js";
import { openVideo } from "./video.js";
import { fetchWheel } from "./wheels.js";

/** @typedef {import("./python-bytes.js").PythonBytes} PythonBytes */

const BUILD_FOLDER = new URL("../", import.meta.url);

export async function bootPython() {
  // Safari has no stack switching, and Chrome has crashed in it. Without it, every browser takes one path.
  for (const name of ["Suspending", "Suspender"]) Reflect.deleteProperty(WebAssembly, name);

  const [pyodide, libraries, engine] = await Promise.all([
    loadPyodide({ indexURL: new URL("vendor/pyodide/", BUILD_FOLDER).href, createPyodideModule }),
    fetchAsset("vendor/libraries.zip"),
    fetchAsset("python.zip"),
  ]);
  const extractDir = pyodide.pyimport("site").getsitepackages()[0];
  pyodide.unpackArchive(libraries, "zip", { extractDir });
  pyodide.runPython("import numpy");
  pyodide.unpackArchive(engine, "zip", { extractDir });

  pyodide.registerJsModule("vocoloco_bridge", {
    root: new URL("../", BUILD_FOLDER).href,
    // Safari does not tell its memory.
    isSmallDevice:
      /Mobi|Android/.test(navigator.userAgent) || self.name === "iPad" || (navigator.deviceMemory ?? 8) < 4,
    decodeAudio,
    encodeAudio,
    fetchAsset,
    fetchWheel,
    openDevice,
    openVideo,
    startFetch,
    /** @type {(file: FileSystemSyncAccessHandle, at: number, into: PythonBytes) => number} */
    readFile: (file, at, into) => withBytes(into, (bytes) => file.read(bytes, { at })),
    /** @type {(file: FileSystemSyncAccessHandle, at: number, data: PythonBytes) => number} */
    writeFile: (file, at, data) => withBytes(data, (bytes) => file.write(bytes, { at })),
    heapBytes: () => Reflect.get(pyodide, "_module").HEAPU8.length,
  });
  return pyodide;
}

/** @param {string} path */
async function fetchAsset(path) {
  const response = await fetch(new URL(path, BUILD_FOLDER));
  if (!response.ok) throw new Error(`HTTP ${response.status} for ${path}`);
  return response.arrayBuffer();
}
