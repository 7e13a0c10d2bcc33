/**
 * Serves the product's own GPU bridge to dawn.py, over standard input and output.
 *
 * A request is a u32 length, that much JSON, and blobs of the `sizes` that it lists.
 * A reply is a line of JSON, followed by a blob if it has a `size`.
 */
import { readSync } from "node:fs";
import { create, globals } from "webgpu";
import { openDevice } from "../../../web/worker/gpu-bridge.js";

Object.assign(globalThis, globals);
const gpu = create(["enable-dawn-features=allow_unsafe_apis,vulkan_enable_f16_on_nvidia"]);
Object.defineProperty(globalThis, "navigator", { value: { gpu } });

function receive(size) {
  const bytes = new Uint8Array(size);
  for (let done = 0; done < size; ) {
    const count = readSync(0, bytes, done, size - done);
    if (count === 0) process.exit();
    done += count;
  }
  return bytes;
}

const send = (data) => new Promise((sent) => process.stdout.write(data, sent));
const asPythonBytes = (data) => ({ getBuffer: () => ({ data, release() {} }) });

const bridge = await openDevice();
for (;;) {
  const [length] = new Uint32Array(receive(4).buffer);
  const { method, given, sizes } = JSON.parse(new TextDecoder().decode(receive(length)));
  const blobs = sizes.map(receive).map(asPythonBytes);
  try {
    if (!bridge) throw new Error("it found no adapter");
    const result = await bridge[method](...given, ...blobs);
    const isBlob = result instanceof Uint8Array;
    await send(`${JSON.stringify(isBlob ? { size: result.length } : { result })}\n`);
    if (isBlob) await send(result);
  } catch (error) {
    await send(`${JSON.stringify({ error: error.message })}\n`);
  }
}
