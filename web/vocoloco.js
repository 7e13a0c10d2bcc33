/**
 * VocoLoco in a page: speech, voice cloning and transcription on the visitor's own GPU.
 * embedding.d.ts declares and describes the public calls, and docs/guide/libraries.md has examples.
 *
 *     const engine = await createEngine();
 *     const { samples, sampleRate } = await engine.speak("Good morning.");
 */
import { announcePresence } from "./presence.js";

/** @import * as Public from "./embedding.js" */
/** @import { Call, Calls, Controls } from "./calls.js" */
/** @typedef {Controls & {onEvent?: (event: any) => void}} CallOptions */

announcePresence(); // so that the studio does not update under this page

// An iPad says that it is a Mac, which has no touch screen. A worker cannot see that, so its name tells it.
const IS_IPAD = navigator.userAgent.includes("Macintosh") && navigator.maxTouchPoints > 1;

/** @type {Promise<Engine> | undefined} */
let shared;

/** Starts the engine. Every call in a page gives the same one, with one worker. */
export function createEngine() {
  shared ??= Engine.start().catch((error) => {
    shared = undefined;
    throw error;
  });
  return shared;
}

/** @implements {Public.Engine} */
class Engine {
  #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module", name: IS_IPAD ? "iPad" : "" });
  #nextId = 1;
  /** @type {Map<number, {resolve(result: any): void, reject(error: unknown): void} & CallOptions>} */
  #jobs = new Map();

  /** @internal */
  static async start() {
    if (!isSecureContext) {
      throw new Error("Browsers give WebGPU only to secure pages. Open this one at localhost, or over HTTPS.");
    }
    const engine = new Engine();
    await engine.internalCall("ready").catch((error) => {
      engine.#worker.terminate();
      throw error;
    });
    return engine;
  }

  constructor() {
    this.#worker.onmessage = ({ data: { id, progress, event, error, result } }) => {
      const job = this.#jobs.get(id);
      if (progress) job?.onProgress?.(progress);
      else if (event) job?.onEvent?.(event);
      else if (error) job?.reject(Object.assign(new Error(error.message), { name: error.name }));
      else job?.resolve(result);
    };
    this.#worker.onerror = () => {
      for (const job of this.#jobs.values()) job.reject(new Error("The engine's worker failed. Reload the page."));
    };
  }

  /** @type {Public.Engine["speak"]} */
  speak(text, options) {
    return this.internalCall("speak", ...speechCall(text, options));
  }

  /** @type {Public.Engine["stream"]} */
  async *stream(text, { signal, ...options } = {}) {
    const leaving = new AbortController();
    const stop = signal ? AbortSignal.any([signal, leaving.signal]) : leaving.signal;
    /** @type {ReadableStream<Public.Audio>} */
    const pieces = new ReadableStream({
      start: (queue) => {
        const onEvent = (/** @type {Public.Audio} */ audio) => queue.enqueue(audio);
        this.internalCall("stream", ...speechCall(text, { ...options, signal: stop, onEvent })).then(
          () => queue.close(),
          (error) => queue.error(error),
        );
      },
    });
    try {
      // Safari cannot loop over a stream itself.
      for (const reader = pieces.getReader(); ; ) {
        const { value } = await reader.read();
        stop.throwIfAborted();
        if (!value) return;
        yield value;
      }
    } finally {
      leaving.abort();
    }
  }

  /** @type {Public.Engine["clone"]} */
  async clone(audio, options) {
    const voice = await this.internalCall("clone", { ...options }, audio);
    return { ...voice, file: new Blob([voice.file]) };
  }

  /** @type {Public.Engine["transcribe"]} */
  transcribe(audio, { onSegment, ...options } = {}) {
    return this.internalCall("transcribe", { ...options, onEvent: onSegment }, audio);
  }

  /** @type {Public.Engine["tokenize"]} */
  tokenize(text, options) {
    return this.internalCall("tokenize", { ...options, text });
  }

  /** @type {Public.Engine["encodeAudio"]} */
  encodeAudio(audio, options) {
    return this.internalCall("encode_audio", { ...options }, audio);
  }

  /** @type {Public.Engine["decodeAudio"]} */
  decodeAudio(codes, options) {
    return this.internalCall("decode_audio", { ...options, codes });
  }

  /** @type {Public.Engine["acceptLicence"]} */
  async acceptLicence(model) {
    await this.internalCall("accept_licence", { model });
  }

  /**
   * Makes one of the calls in calls.d.ts. Only the studio may rely on this.
   * @internal
   * @type {Call}
   */
  async internalCall(method, ...[given = {}, attachment]) {
    const { signal, onProgress, onEvent, ...options } = /** @type {CallOptions} */ (given);
    signal?.throwIfAborted();
    const id = this.#nextId++;
    const cancel = () => {
      this.#worker.postMessage({ id, method: "cancel" });
      this.#jobs.get(id)?.reject(signal?.reason);
    };
    signal?.addEventListener("abort", cancel);
    try {
      return await new Promise((resolve, reject) => {
        this.#jobs.set(id, { resolve, reject, onProgress, onEvent });
        this.#worker.postMessage({ id, method, options: JSON.stringify(options, keepMeaning), attachment });
      });
    } finally {
      signal?.removeEventListener("abort", cancel);
      this.#jobs.delete(id);
    }
  }
}

/**
 * A cloned voice's file goes as the attachment.
 * @param {string} text
 * @param {Public.SpeechOptions & CallOptions} [options]
 * @returns {Parameters<Calls["speak"]>}
 */
function speechCall(text, { voice, ...options } = {}) {
  if (voice === undefined || voice === null || typeof voice === "string") return [{ ...options, text, voice }];
  const { file, model } = voice instanceof Blob ? { file: voice, model: undefined } : voice;
  return [{ ...options, text, voice: { model } }, file];
}

/**
 * JSON would turn a typed array into an object, and NaN into null, which means "not given".
 * @param {string} _key
 * @param {unknown} value
 */
function keepMeaning(_key, value) {
  if (ArrayBuffer.isView(value)) return Array.from(/** @type {Int32Array} */ (value));
  return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
}
