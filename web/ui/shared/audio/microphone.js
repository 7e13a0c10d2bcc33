/** Records raw PCM. MediaRecorder would compress it, in a format that differs from browser to browser. */
import { html } from "../../../vendor/lit-html.js";
import { reactive, shallowRef } from "../../../vendor/reactivity.js";
import { clock } from "../format.js";
import { messageOf, state } from "../state.js";
import { useAudioSession } from "./session.js";

/** @import { Audio } from "../../../embedding.js" */

// The browser's own processing muffles a voice.
const UNPROCESSED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const METER_SECONDS = 0.1;
const METER_RANGE_DB = 60;

/** What is being recorded is not yet stored. @param {Event} event */
const askFirst = (event) => event.preventDefault();

export class Recorder {
  /** Since it started. */
  seconds = 0;
  /** @type {{value?: Promise<(() => Promise<void>) | undefined>}} */
  #session = shallowRef();
  /** @type {Float32Array[]} */
  #blocks = [];
  #sampleRate = 0;
  #peak = 0;
  #shown = reactive({ peak: 0, at: 0, isProcessed: false });
  #onLevel;
  #onStop;

  /**
   * @param {(peak: number) => void} onLevel ten times a second
   * @param {(rest: Audio) => unknown} onStop with what has not been taken
   */
  constructor(onLevel, onStop) {
    this.#onLevel = onLevel;
    this.#onStop = onStop;
  }

  get isOn() {
    return Boolean(this.#session.value);
  }

  /** @returns {Promise<boolean>} whether the microphone could be used */
  async start() {
    this.seconds = this.#shown.at = 0;
    this.#session.value = this.#open().catch((error) => {
      this.#session.value = undefined;
      state.problem = `The microphone could not be used (${messageOf(error)}). Allow it for this page, or choose a file.`;
      return undefined;
    });
    return Boolean(await this.#session.value);
  }

  async stop() {
    const session = this.#session.value;
    this.#session.value = undefined;
    const close = await session;
    if (!close) return;
    await close();
    this.#onStop(this.take());
  }

  /** What has been recorded since the last time. @returns {Audio} */
  take() {
    const blocks = this.#blocks.splice(0);
    const samples = new Float32Array(blocks.reduce((length, block) => length + block.length, 0));
    let offset = 0;
    for (const block of blocks) {
      samples.set(block, offset);
      offset += block.length;
    }
    return { samples, sampleRate: this.#sampleRate };
  }

  view() {
    const { peak, at, isProcessed } = this.#shown;
    const level = Math.max(0, 1 + (20 * Math.log10(peak || 1e-9)) / METER_RANGE_DB);
    const advice = peak > 0.98 ? "Too loud" : isProcessed ? "This browser filters the microphone" : "";
    return html`<span class="recording">${clock(at)}</span>
      <meter aria-label="Microphone level" value=${level} low="0.4" high="0.98" optimum="0.8"></meter>
      <span class="hint">${advice}</span>`;
  }

  async #open() {
    useAudioSession(1);
    const context = new AudioContext();
    addEventListener("beforeunload", askFirst);
    const close = () => {
      removeEventListener("beforeunload", askFirst);
      useAudioSession(-1);
      return context.close();
    };
    try {
      await context.audioWorklet.addModule(new URL("microphone-worklet.js", import.meta.url));
      const stream = await navigator.mediaDevices.getUserMedia({ audio: UNPROCESSED });
      const { echoCancellation, noiseSuppression, autoGainControl } = stream.getAudioTracks()[0].getSettings();
      this.#shown.isProcessed = Boolean(echoCancellation || noiseSuppression || autoGainControl);
      const tap = new AudioWorkletNode(context, "tap", {
        numberOfOutputs: 0,
        channelCount: 1,
        channelCountMode: "explicit",
      });
      this.#sampleRate = context.sampleRate;
      tap.port.onmessage = ({ data }) => this.#hear(data);
      context.createMediaStreamSource(stream).connect(tap);
      return async () => {
        tap.port.onmessage = null;
        for (const track of stream.getTracks()) track.stop();
        await close();
      };
    } catch (error) {
      await close();
      throw error;
    }
  }

  /** @param {Float32Array} block */
  #hear(block) {
    this.#blocks.push(block);
    this.seconds += block.length / this.#sampleRate;
    this.#peak = block.reduce((peak, sample) => Math.max(peak, Math.abs(sample)), this.#peak);
    if (this.seconds < this.#shown.at + METER_SECONDS) return;
    Object.assign(this.#shown, { peak: this.#peak, at: this.seconds });
    this.#peak = 0;
    this.#onLevel(this.#shown.peak);
  }
}
