/**
 * VocoLoco in a page: speech, voice cloning and transcription on the visitor's own GPU.
 * docs/reference.md describes every option.
 *
 *     const engine = await createEngine();
 *     const { samples, sampleRate } = await engine.speak("Good morning.");
 */
import { announcePresence } from "./presence.js";

/** @typedef {{stage: "read" | "download" | "load" | "compute" | "wait", model: string, done: number, total: number}} Progress */
/** @typedef {{model?: string, signal?: AbortSignal, onProgress?: (progress: Progress) => void}} JobOptions */
/** @typedef {{samples: Float32Array, sampleRate: number}} Audio */
/** @typedef {{text: string, model: string, file: Blob}} Voice `file` is a voice file, to keep or to ship. */
/** @typedef {"best" | "balanced" | "fast"} Quality */
/** @typedef {{word: string, start: number, end: number, probability: number}} Word */
/** @typedef {{start: number, end: number, text: string, words: Word[]}} Segment */
/** @typedef {{start: number, end: number, message: string}} Notice */
/** @typedef {{text: string, language: string, duration: number, segments: Segment[], notices: Notice[]}} Transcript */
/**
 * @typedef {object} ListeningOptions
 * @property {string} [language]
 * @property {string} [prompt]
 * @property {boolean} [translate]
 * @property {boolean} [timestamps]
 * @property {(segment: Segment) => void} [onSegment]
 */
/**
 * @typedef {object} SpeechOptions
 * @property {string} [language]
 * @property {Voice | Blob} [voice]
 * @property {string} [instruct]
 * @property {number} [speed]
 * @property {number} [duration]
 * @property {number} [seed]
 * @property {Quality} [quality]
 * @property {number} [steps]
 * @property {number} [guidanceScale]
 * @property {number} [positionTemperature]
 * @property {number} [classTemperature]
 * @property {Record<string, string>} [dictionary]
 * @property {boolean} [raw]
 */
/** @typedef {JobOptions & {onEvent?: (event: any) => void}} CallOptions @internal */

announcePresence(); // so that the studio does not update under this page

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

/** Jobs run one at a time, in order. A failed one rejects with a message that gives the cause and the remedy. */
class Engine {
  #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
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

  /**
   * @param {string} text
   * @param {SpeechOptions & JobOptions} [options]
   * @returns {Promise<Audio>}
   */
  speak(text, options) {
    return this.#say("speak", text, options);
  }

  /**
   * Each segment's speech, with its pause, as soon as it is made. Leaving the loop cancels the rest.
   * @param {string} text
   * @param {SpeechOptions & JobOptions} [options]
   * @returns {AsyncGenerator<Audio, void>}
   */
  async *stream(text, { signal, ...options } = {}) {
    const leaving = new AbortController();
    const stop = signal ? AbortSignal.any([signal, leaving.signal]) : leaving.signal;
    /** @type {ReadableStream<Audio>} */
    const pieces = new ReadableStream({
      start: (queue) => {
        const job = this.#say("stream", text, { ...options, signal: stop, onEvent: (audio) => queue.enqueue(audio) });
        job.then(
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

  /**
   * @param {string} method
   * @param {string} text
   * @param {SpeechOptions & CallOptions} [options]
   */
  #say(method, text, { voice, ...options } = {}) {
    const { file, model } = voice instanceof Blob ? { file: voice, model: undefined } : { ...voice };
    return this.internalCall(
      method,
      { ...options, text, voice: voice === undefined || voice === null ? undefined : { model } },
      file,
    );
  }

  /**
   * Makes a voice from 3 to 10 s of speech. Without `text`, the `transcriber` writes it.
   * @param {Blob | Audio} audio
   * @param {{text?: string, transcriber?: string, raw?: boolean} & JobOptions} [options]
   * @returns {Promise<Voice>}
   */
  async clone(audio, options) {
    const voice = await this.internalCall("clone", options, audio);
    return { ...voice, file: new Blob([voice.file]) };
  }

  /**
   * @param {Blob | Audio} audio or video, of any usual length
   * @param {ListeningOptions & JobOptions} [options]
   * @returns {Promise<Transcript>}
   */
  transcribe(audio, { onSegment, ...options } = {}) {
    return this.internalCall("transcribe", { ...options, onEvent: onSegment }, audio);
  }

  /**
   * @param {string} text
   * @param {JobOptions} [options]
   * @returns {Promise<number[]>} the ids of OmniVoice's text tokenizer
   */
  tokenize(text, options) {
    return this.internalCall("tokenize", { ...options, text });
  }

  /**
   * @param {Blob | Audio} audio up to 20 s
   * @param {JobOptions} [options]
   * @returns {Promise<number[][]>} a row of codes for each codebook
   */
  encodeAudio(audio, options) {
    return this.internalCall("encode_audio", options, audio);
  }

  /**
   * @param {number[][]} codes
   * @param {JobOptions} [options]
   * @returns {Promise<Audio>}
   */
  decodeAudio(codes, options) {
    return this.internalCall("decode_audio", { ...options, codes });
  }

  /**
   * Calls a method of the worker's service. Only the studio may rely on this.
   * @internal
   * @param {string} method
   * @param {CallOptions & Record<string, unknown>} [options]
   * @param {unknown} [attachment] what JSON cannot carry
   * @returns {Promise<any>}
   */
  async internalCall(method, { signal, onProgress, onEvent, ...options } = {}, attachment = undefined) {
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
 * JSON would turn a typed array into an object, and NaN into null, which means "not given".
 * @param {string} _key
 * @param {unknown} value
 */
function keepMeaning(_key, value) {
  if (ArrayBuffer.isView(value)) return Array.from(/** @type {Int32Array} */ (value));
  return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
}
