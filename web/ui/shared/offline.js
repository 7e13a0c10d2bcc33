/** Saves the app for use without a network, says what is ready for that, and offers updates. */
import { isOnlyTab } from "../../presence.js";
import { html, nothing } from "../../vendor/lit-html.js";
import { shallowReactive } from "../../vendor/reactivity.js";
import { button } from "./fields.js";
import { whyBusy } from "./job.js";
import { refreshModels, state } from "./state.js";

const SCRIPT = new URL("../../../service-worker.js", import.meta.url);

const NOT_READY = {
  saving: "Saving the app for offline use…",
  saved: "The app is saved on this device. A model works offline once it is downloaded.",
  failed: "The app could not be saved for offline use. Check the connection and the free space, and reload.",
  refused: "The app could not be saved for offline use. That needs a trusted certificate, and no private window.",
};

const offline = shallowReactive({
  /** @type {keyof typeof NOT_READY | undefined} */
  status: undefined,
  hasUpdate: false,
  isHeldUpByTabs: false,
});
/** @type {ServiceWorkerRegistration | undefined} */
let registration;

export async function keepOffline() {
  if (!isSecureContext || state.isErased) return; // the page already says why nothing works
  offline.status = "saving";
  await register();
  navigator.serviceWorker?.addEventListener("controllerchange", verify);
  // An installed app may stay open for weeks, while updates appear and the browser clears storage.
  document.addEventListener("visibilitychange", () => document.hidden || checkAgain());
  addEventListener("online", checkAgain);
}

async function register() {
  try {
    registration = await navigator.serviceWorker.register(SCRIPT);
  } catch (error) {
    const isRefused = !navigator.serviceWorker || error instanceof DOMException;
    offline.status = isRefused ? "refused" : "failed";
    return;
  }
  const follow = () => registration?.installing?.addEventListener("statechange", verify);
  registration.onupdatefound = follow;
  follow();
  await verify();
}

export async function removeSavedApp() {
  const scope = new URL(".", SCRIPT).href;
  const found = await navigator.serviceWorker?.getRegistration(scope);
  if (found?.scope === scope) await found.unregister();
  const ours = (await caches.keys()).filter((name) => name.startsWith(`vocoloco ${scope} `));
  await Promise.all(ours.map((name) => caches.delete(name)));
}

async function checkAgain() {
  if (state.isErased) return;
  await register();
  // Either may fail for want of a network or an engine, and what the page shows then still holds.
  await Promise.allSettled([registration?.update(), refreshModels()]);
}

async function verify() {
  if (state.isErased) return;
  const active = registration?.active;
  offline.hasUpdate = Boolean(active && registration?.waiting);
  if (active) offline.status = (await isWhole(active)) ? "saved" : "failed";
  else offline.status = registration?.installing || registration?.waiting ? "saving" : "failed";
}

/** Asks the service worker itself, which looks at every file. @param {ServiceWorker} worker */
function isWhole(worker) {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage("verify", [port2]);
  return new Promise((resolve) => (port1.onmessage = ({ data }) => resolve(data)));
}

/** Another tab may be in a job, so the build changes only when there is none. */
async function update() {
  offline.isHeldUpByTabs = !(await isOnlyTab());
  const waiting = registration?.waiting;
  if (waiting && !offline.isHeldUpByTabs && !whyBusy()) {
    state.isUpdating = true;
    waiting.onstatechange = () => waiting.state === "activating" || location.reload();
    waiting.postMessage("activate");
  }
}

export function updateView() {
  if (!offline.hasUpdate && !state.isUpdating) return nothing;
  return html`<div class="note row">
    <p>
      A new version is ready. Updating reloads the page. Your models, voices and projects stay.
      ${offline.isHeldUpByTabs ? html`<strong role="alert">Close VocoLoco's other tabs first.</strong>` : nothing}
    </p>
    ${button("Update", update, { disabled: whyBusy() })}
  </div>`;
}

export function offlineView() {
  const { status } = offline;
  if (!status || (status === "saved" && !state.device)) return nothing;
  const stored = state.models
    .filter((model) => model.isStored)
    .map(({ name, clones, isCloningStored }) => (clones && !isCloningStored ? `${name} (but not cloning)` : name));
  const text = status === "saved" && stored.length ? `Ready offline with ${stored.join(", ")}.` : NOT_READY[status];
  return html`<p id="offline" class="hint" aria-live="polite">${text}</p>`;
}
