/** A clip's outline as bars. */
import { html } from "../../../vendor/lit-html.js";

/** @type {WeakMap<Float32Array, string>} */
const outlines = new WeakMap();

/**
 * The bars between two fractions of the clip are drawn in the accent colour.
 * @param {Float32Array} samples
 * @param {number} bars
 * @param {number} from
 * @param {number} to
 */
export function waveform(samples, bars, from, to) {
  const path = outlines.get(samples) ?? outline(samples, bars);
  outlines.set(samples, path);
  const layer = (/** @type {string} */ kind, /** @type {string} */ style) =>
    html`<svg class=${kind} .style=${style} viewBox="0 -1 ${bars} 2" preserveAspectRatio="none" aria-hidden="true">
      <path d=${path}></path>
    </svg>`;
  return html`${layer("wave", "")}${layer("wave lit", `clip-path: inset(0 ${100 * (1 - to)}% 0 ${100 * from}%)`)}`;
}

/**
 * @param {Float32Array} samples
 * @param {number} bars
 */
function outline(samples, bars) {
  const peaks = Array.from({ length: bars }, (_, bar) => {
    const part = samples.subarray((bar * samples.length) / bars, ((bar + 1) * samples.length) / bars);
    let peak = 0;
    for (const sample of part) peak = Math.max(peak, Math.abs(sample));
    return peak;
  });
  const highest = Math.max(...peaks, 1e-6);
  const heights = peaks.map((peak) => Math.max(0.03, peak / highest).toFixed(2));
  return heights.map((height, bar) => `M${bar + 0.5} -${height}V${height}`).join("");
}
