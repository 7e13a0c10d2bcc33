/** Offers to install the app, or on Safari, which has no prompt, says how. */
import { html, nothing } from "../../vendor/lit-html.js";
import { redraw } from "../shared/state.js";

/** @type {BeforeInstallPromptEvent | undefined} */
let offer;

/** @param {BeforeInstallPromptEvent} [next] */
function setOffer(next) {
  offer = next;
  redraw();
}

window.addEventListener("beforeinstallprompt", (event) => {
  event.preventDefault(); // or a phone shows a banner of its own as well
  setOffer(event);
});
window.addEventListener("appinstalled", () => setOffer());

function install() {
  offer?.prompt();
  setOffer(); // an offer works once
}

export function installView() {
  if (offer) return html`<div class="row"><button type="button" @click=${install}>Install the app</button></div>`;
  // Only Safari has this property, and it is true in the installed app.
  if (navigator.standalone !== false) return nothing;
  const steps = navigator.maxTouchPoints ? "tap Share, then Add to Home Screen" : "choose File, then Add to Dock";
  return html`<p class="hint">
    To install the app, ${steps}. Do so before you download a model: Safari gives the app separate storage, and may
    clear a tab's after a week without a visit.
  </p>`;
}
