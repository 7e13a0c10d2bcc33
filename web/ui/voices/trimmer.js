/** A waveform with two handles. They are sliders, so they work by keyboard, pointer and touch alike. */
import { html } from "../../vendor/lit-html.js";
import { waveform } from "../shared/audio/waveform.js";

/** @import { Memo } from "../../calls.js" */

const BARS = 220;
const SHORTEST_SECONDS = 1;
const LONGEST_SECONDS = 19.5;
const SETTLE_MILLISECONDS = 400;

let settling = 0;

/**
 * @param {Memo} memo its start and stop are changed
 * @param {unknown} playButton
 * @param {() => unknown} onSettled
 */
export function trimmer(memo, playButton, onSettled) {
  const seconds = memo.samples.length / memo.sampleRate;
  /** @type {(value: number, low: number, high: number) => number} */
  const within = (value, low, high) =>
    Number(Math.max(0, Math.min(seconds, Math.max(low, Math.min(high, value)))).toFixed(3));
  // A handle pushes or pulls the other, to keep the excerpt's length usable.
  const move = (/** @type {"start" | "stop"} */ edge, /** @type {HTMLInputElement} */ slider) => {
    if (edge === "start") {
      memo.start = within(slider.valueAsNumber, 0, seconds - SHORTEST_SECONDS);
      memo.stop = within(memo.stop, memo.start + SHORTEST_SECONDS, memo.start + LONGEST_SECONDS);
    } else {
      memo.stop = within(slider.valueAsNumber, SHORTEST_SECONDS, seconds);
      memo.start = within(memo.start, memo.stop - LONGEST_SECONDS, memo.stop - SHORTEST_SECONDS);
    }
    slider.valueAsNumber = memo[edge];
    clearTimeout(settling);
    settling = setTimeout(onSettled, SETTLE_MILLISECONDS);
  };
  const handle = (/** @type {"start" | "stop"} */ edge, /** @type {string} */ label) =>
    html`<input type="range" aria-label=${label} aria-valuetext="${memo[edge].toFixed(2)} seconds" max=${seconds} step="0.05"
      .value=${String(memo[edge])} @input=${(/** @type {{target: HTMLInputElement}} */ event) => move(edge, event.target)}>`;
  return html`<div class="track trimmer">
      ${waveform(memo.samples, BARS, memo.start / seconds, memo.stop / seconds)}
      ${handle("start", "Start of the excerpt")} ${handle("stop", "End of the excerpt")}
    </div>
    <div class="row">
      ${playButton}
      <p class="grow"><strong>${(memo.stop - memo.start).toFixed(1)} s</strong>
        <span class="hint">from ${memo.start.toFixed(2)} to ${memo.stop.toFixed(2)} of ${seconds.toFixed(0)} s. Start and end in a pause.</span></p>
    </div>`;
}
