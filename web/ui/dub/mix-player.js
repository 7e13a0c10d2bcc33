/** Plays a dub's mix, which the worker makes as it would for the export, in step with a video that is itself muted. */
import { audioContext } from "../shared/audio/player.js";
import { call, callWith, messageOf, state } from "../shared/state.js";

/** @import { MixBlock, Options } from "../../calls.js" */

// The worker may be busy rendering.
const AHEAD_SECONDS = 6;
const DRIFT_SECONDS = 0.08;

export class MixPlayer {
  /** @type {{start: number, buffer: AudioBuffer, source?: AudioBufferSourceNode}[]} */
  #blocks = [];
  #abort = new AbortController();
  #isWaiting = true;
  /** The audio clock's time at the video's start. It is steadier than the video's own. @type {number | undefined} */
  #zero;
  /** Until it has played. */
  #start;
  #video;

  /**
   * @param {HTMLVideoElement} video it plays from where this is
   * @param {File} file
   * @param {Omit<Options<"play_mix">, "start" | "onEvent">} options
   */
  constructor(video, file, options) {
    const { signal } = this.#abort;
    this.#video = video;
    this.#start = video.currentTime;
    /** Settles once there is something to play, or it is known that there will not be. @type {Promise<void>} */
    this.ready = new Promise((resolve) => {
      const onEvent = (/** @type {MixBlock} */ block) => resolve(this.#receive(block));
      callWith({ signal })("play_mix", { ...options, start: this.#start, onEvent }, file)
        .catch((error) => {
          if (!signal.aborted) state.problem = messageOf(error);
        })
        .finally(resolve);
    });
  }

  /** @param {number} seconds */
  isWaitingAt(seconds) {
    return Math.abs(seconds - this.#start) < DRIFT_SECONDS;
  }

  /** Call it whenever the video starts, stops or moves on. */
  follow() {
    const { currentTime, playbackRate, paused, seeking, readyState } = this.#video;
    if (paused || seeking || readyState < HTMLMediaElement.HAVE_FUTURE_DATA) return this.#silence();
    const context = audioContext();
    const zero = context.currentTime - (context.outputLatency ?? 0) - currentTime / playbackRate;
    if (Math.abs(zero - (this.#zero ?? zero)) > DRIFT_SECONDS) this.#silence();
    [this.#zero, this.#start] = [this.#zero ?? zero, NaN];
    this.#blocks = this.#blocks.filter(({ start, buffer }) => start + buffer.duration > currentTime);
    for (const block of this.#blocks.filter(({ source }) => !source)) {
      const when = this.#zero + block.start / playbackRate;
      block.source = new AudioBufferSourceNode(context, { buffer: block.buffer, playbackRate });
      block.source.connect(context.destination);
      block.source.start(Math.max(when, context.currentTime), Math.max(0, context.currentTime - when) * playbackRate);
    }
    const last = this.#blocks.at(-1);
    if (this.#isWaiting || (last && last.start + last.buffer.duration > currentTime + AHEAD_SECONDS)) return;
    this.#isWaiting = true;
    call("more_of_mix");
  }

  close() {
    this.#abort.abort();
    this.#silence();
    this.#blocks = [];
  }

  /** @param {MixBlock} block */
  #receive({ samples, sampleRate, channels, start }) {
    if (this.#abort.signal.aborted) return;
    const length = samples.length / channels;
    const buffer = new AudioBuffer({ length: Math.max(1, length), sampleRate, numberOfChannels: channels });
    for (let channel = 0; channel < channels; channel++)
      buffer.copyToChannel(samples.subarray(channel * length, (channel + 1) * length), channel);
    this.#blocks.push({ start, buffer });
    this.#isWaiting = false;
    this.follow();
  }

  #silence() {
    for (const block of this.#blocks) {
      block.source?.stop();
      block.source = undefined;
    }
    this.#zero = undefined;
  }
}
