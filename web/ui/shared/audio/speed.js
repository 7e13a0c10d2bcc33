/** The speed at which a book or a recording is listened to. */
import { html } from "../../../vendor/lit-html.js";
import { preferences } from "../preferences.js";

const SPEEDS = [0.75, 1, 1.25, 1.5, 2];

/** @param {() => void} restart plays on from the same place */
export function speedView(restart) {
  const choose = (/** @type {{target: HTMLSelectElement}} */ { target }) => {
    preferences.playbackSpeed = Number(target.value);
    restart();
  };
  return html`<select aria-label="Listening speed" @change=${choose}>
    ${SPEEDS.map((speed) => html`<option value=${speed} .selected=${speed === preferences.playbackSpeed}>${speed}×</option>`)}
  </select>`;
}
