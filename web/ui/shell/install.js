/** Offers to install the app, or on Safari, which has no prompt, says how. */
import { html, nothing } from "../../vendor/lit-html.js";
import { shallowRef } from "../../vendor/reactivity.js";

/** @type {{value?: BeforeInstallPromptEvent}} */
const offer = shallowRef();

window.addEventListener("beforeinstallprompt", (event) => {
  event.preventDefault(); // or a phone shows a banner of its own as well
  offer.value = event;
});
window.addEventListener("appinstalled", () => (offer.value = undefined));

function install() {
  offer.value?.prompt();
  offer.value = undefined; // an offer works once
}

export function installView() {
  if (offer.value) return html`<div class="row"><button type="button" @click=${install}>Install the app</button></div>`;
  // Only Safari has this property, and it is true in the installed app.
  if (navigator.standalone !== false) return nothing;
  const steps = navigator.maxTouchPoints ? "tap Share, then Add to Home Screen" : "choose File, then Add to Dock";
  return html`<p class="hint">
    To install the app, ${steps}. Do so before you download a model: Safari gives the app separate storage, and may
    clear a tab's after a week without a visit.
  </p>`;
}
