/** @typedef {import("../vendor/pyodide/pyodide.js").PyodideAPI} Pyodide */
/** @typedef {InstanceType<Pyodide["ffi"]["PyBuffer"]>} PythonBytes */

/**
 * Lends a Python buffer's bytes without copying them. The view dies when the wasm heap grows,
 * so `use` must neither keep it nor await.
 * @template T
 * @param {PythonBytes} data
 * @param {(bytes: Uint8Array<ArrayBuffer>) => T} use
 */
export function withBytes(data, use) {
  const view = data.getBuffer("u8");
  try {
    return use(/** @type {Uint8Array<ArrayBuffer>} */ (view.data));
  } finally {
    view.release();
  }
}
