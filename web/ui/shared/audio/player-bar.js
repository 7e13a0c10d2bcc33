/** The player's controls, with the clip's waveform as its slider. */
import { html, nothing } from "../../../vendor/lit-html.js";
import { button } from "../fields.js";
import { clock } from "../format.js";
import { player } from "./player.js";
import { waveform } from "./waveform.js";

const BARS = 140;

export function playerView() {
  if (!player.isActive) return nothing;
  const { clip, isPaused, lentTo } = player;
  return html`<div class="player" role="group" aria-label="Player">
    ${button(isPaused ? "Resume playing" : "Pause playing", () => player.toggle(), { kind: "icon", icon: isPaused ? "play" : "pause" })}
    ${clip ? sliderView(clip) : lentTo ? player.moreControls?.() : html`<p class="hint">Waiting for the next segment…</p>`}
    ${button("Stop playing", () => player.stop(), { kind: "icon", icon: "close" })}
    ${lentTo ? nothing : player.moreControls?.()}
  </div>`;
}

/** @param {import("./player.js").Clip} clip */
function sliderView({ audio, label }) {
  const seconds = audio.samples.length / audio.sampleRate;
  const position = Math.min(player.position, seconds);
  const seek = (/** @type {{target: HTMLInputElement}} */ event) => player.seek(event.target.valueAsNumber);
  return html`<div class="track">
      ${waveform(audio.samples, BARS, 0, position / seconds)}
      <input type="range" aria-label="Position" max=${seconds} step="0.25" .value=${String(position)} @input=${seek}>
    </div>
    <p class="hint time clipped"><bdi>${label}</bdi> ${clock(position)}</p>`;
}

/**
 * A round button for one thing that can be played.
 * @param {string} what
 * @param {unknown} key the clip's
 * @param {() => unknown} play
 * @param {string | false} [disabled] why
 */
export function playButton(what, key, play, disabled = false) {
  const isMine = player.isPlaying(key);
  const isSounding = isMine && !player.isPaused;
  return button(`${isSounding ? "Pause" : "Play"} ${what}`, () => (isMine ? player.toggle() : play()), {
    kind: "icon",
    icon: isSounding ? "pause" : "play",
    disabled,
  });
}
