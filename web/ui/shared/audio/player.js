/** The page's one player. It takes clips one at a time, so a book plays in little memory, and while it is being made. */

import { shallowReactive } from "../../../vendor/reactivity.js";
import { messageOf, state } from "../state.js";
import { useAudioSession } from "./session.js";

/** @import { Audio } from "../../../embedding.js" */
/**
 * @typedef {object} Clip
 * @property {Audio} audio
 * @property {string} label
 * @property {unknown} [key] what it belongs to, for that view to follow
 * @property {number} [from] the second to start at
 * @property {number} [pause] the seconds of silence after it
 * @property {{word: string, start: number}[]} [words]
 * @property {() => void} [onStart]
 */

const TICK_MILLISECONDS = 60;

/** @type {AudioContext | undefined} */
let shared;

/** Call it inside a click, before any await, or a browser may keep it silent. */
export function audioContext() {
  useAudioSession();
  shared ??= new AudioContext();
  shared.resume();
  return shared;
}

/**
 * @param {AudioContext} context
 * @param {Audio} audio
 * @param {number} [pause] seconds of silence to add
 */
export function sourceOf(context, { samples, sampleRate }, pause = 0) {
  const buffer = new AudioBuffer({ length: Math.max(1, samples.length + Math.round(pause * sampleRate)), sampleRate });
  buffer.getChannelData(0).set(samples);
  const source = new AudioBufferSourceNode(context, { buffer });
  source.connect(context.destination);
  return source;
}

class Player {
  /** Undefined while it waits for the next. @type {Clip | undefined} */
  clip;
  isPaused = false;
  /** In seconds, within the clip. */
  position = 0;
  /** A view of the controls that go with what is playing. @type {(() => unknown) | undefined} */
  moreControls;
  /** A video that is playing in place of clips. @type {HTMLMediaElement | undefined} */
  lentTo;
  /** What that has reached, as a clip's `key`. @type {unknown} */
  key;
  /** @private @type {AbortController | undefined} */
  running;
  /** @private @type {AudioBufferSourceNode | undefined} */
  source;
  /** @private */
  zero = 0;
  /** @private */
  onEnd = () => {};

  get isActive() {
    return Boolean(this.running ?? this.lentTo);
  }

  /** @param {unknown} key */
  isPlaying(key) {
    return key !== undefined && (this.clip?.key ?? this.key) === key;
  }

  /**
   * @param {(signal: AbortSignal) => AsyncGenerator<Clip>} programme
   * @param {() => unknown} [moreControls]
   */
  async play(programme, moreControls) {
    this.stop();
    this.moreControls = moreControls;
    const context = audioContext();
    const running = new AbortController();
    this.running = running;
    const clips = programme(running.signal);
    const clock = setInterval(() => {
      if (this.clip) this.position = context.currentTime - this.zero;
    }, TICK_MILLISECONDS);
    try {
      for (let next = clips.next(); ; ) {
        const { value } = await next;
        if (!value || running.signal.aborted) break;
        next = clips.next(); // fetched while this one plays
        next.catch(() => {}); // its failure is reported when its turn comes
        await this.sound(value);
        if (running.signal.aborted) break;
        this.clip = undefined;
      }
    } catch (error) {
      if (!running.signal.aborted) state.problem = messageOf(error);
    }
    clearInterval(clock);
    if (this.running === running) this.stop();
  }

  /**
   * Plays one clip, or stops it if it is the one that is playing.
   * @param {unknown} key
   * @param {string} label
   * @param {() => Promise<Audio> | Audio} fetchAudio
   */
  toggleClip(key, label, fetchAudio) {
    if (this.isPlaying(key)) return this.stop();
    return this.play(async function* () {
      yield { audio: await fetchAudio(), key, label };
    });
  }

  /**
   * Makes a video what is playing. Its owner keeps `isPaused` and `key` up to date.
   * @param {HTMLMediaElement} video
   * @param {() => unknown} controls
   */
  lend(video, controls) {
    if (this.lentTo !== video) this.stop();
    Object.assign(this, { lentTo: video, moreControls: controls });
  }

  toggle() {
    if (this.lentTo) return this.lentTo.paused ? this.lentTo.play().catch(() => {}) : this.lentTo.pause();
    this.isPaused = !this.isPaused;
    if (this.isPaused) shared?.suspend();
    else shared?.resume();
  }

  /** @param {number} seconds within the clip */
  seek(seconds) {
    if (!this.clip || !shared) return;
    this.silence();
    this.source = sourceOf(shared, this.clip.audio, this.clip.pause);
    this.source.onended = this.onEnd;
    this.position = Math.max(0, seconds);
    this.source.start(0, this.position);
    this.zero = shared.currentTime - this.position;
  }

  stop() {
    if (!this.isActive) return;
    this.lentTo?.pause();
    this.running?.abort();
    this.silence();
    this.onEnd();
    this.running = this.clip = this.lentTo = this.key = undefined;
    this.isPaused = false;
  }

  /**
   * @private
   * @param {Clip} clip
   * @returns {Promise<void>}
   */
  sound(clip) {
    return new Promise((resolve) => {
      this.clip = clip;
      this.onEnd = resolve;
      this.seek(clip.from ?? 0);
      clip.onStart?.();
    });
  }

  /** @private */
  silence() {
    if (!this.source) return;
    this.source.onended = null;
    this.source.stop();
    this.source = undefined;
  }
}

// A proxy cannot reach #private members, so the class has none.
export const player = shallowReactive(new Player());
