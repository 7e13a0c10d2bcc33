/** Speaks with a voice's ONNX file on onnxruntime-web's WebGPU back end, for ../browser.py. */

/** @type {any} */
let ort;
/** @type {any} */
let session;
/** @type {Float32Array} */
let samples;

/**
 * Loads the voice twice, since only a verbose log tells where each node was placed, and it would slow the runs.
 * @param {string} build one of the package's entry points
 * @returns {Promise<[string, string]>} the adapter, named as web/worker/gpu-bridge.js names it, and the log
 */
export async function open(build) {
  /** @type {string[]} */
  const log = [];
  // Playwright would take minutes to relay so many lines.
  console.log = console.warn = console.error = (...parts) => log.push(parts.join(" "));
  ort = await import(`./dist/${build}`);
  ort.env.webgpu.powerPreference = "high-performance";
  const options = { executionProviders: ["webgpu"] };
  const verbose = await ort.InferenceSession.create("voice.onnx", { ...options, logSeverityLevel: 0 });
  await verbose.release();
  session = await ort.InferenceSession.create("voice.onnx", { ...options, logSeverityLevel: 3 });
  const { vendor, architecture, description } = (await ort.env.webgpu.device).adapterInfo;
  return [[vendor, architecture, description].filter(Boolean).join(" "), log.join("\n")];
}

/**
 * The graph's shapes depend on the durations that it predicts, so it cannot be captured.
 * @param {Record<string, [type: string, values: number[], shape: number[]]>} feeds
 * @returns {Promise<number>} seconds
 */
export async function speak(feeds) {
  const started = performance.now();
  const inputs = Object.entries(feeds).map(([name, feed]) => [name, new ort.Tensor(...feed)]);
  const outputs = await session.run(Object.fromEntries(inputs));
  samples = await outputs[session.outputNames[0]].getData();
  return (performance.now() - started) / 1000;
}

export function lastSamples() {
  return Array.from(samples);
}
