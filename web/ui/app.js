/** The page: four tabs over one engine. It is drawn at once, while Python starts in the worker. */
import { html, nothing, render } from "../vendor/lit-html.js";
import { createEngine } from "../vocoloco.js";
import { cloneInput, cloneView, voiceView } from "./clone.js";
import { crashView, lookForCrash } from "./crash-note.js";
import { doctorView } from "./doctor.js";
import { installView } from "./install.js";
import { IN_DEVICE, IN_TAB, jobView } from "./job.js";
import { modelsView } from "./models.js";
import { keepOffline, offlineView, updateView } from "./offline.js";
import { speakView, speechView } from "./speak.js";
import { changes, messageOf, redraw, refreshModels, showTab, state } from "./state.js";
import { erasedView } from "./storage.js";
import { transcribeInput, transcribeView, transcriptView } from "./transcribe.js";

/** @type {Record<string, [form: () => unknown, result: () => unknown]>} */
const TABS = {
  Speak: [speakView, speechView],
  Clone: [cloneView, voiceView],
  Transcribe: [transcribeView, transcriptView],
  Models: [modelsView, () => nothing],
};
const NAMES = Object.keys(TABS);

/** @param {string} name */
function openTab(name) {
  // A microphone must not stay on where its button cannot be seen.
  for (const input of [cloneInput, transcribeInput]) input.stop();
  showTab(name);
}

/** @param {KeyboardEvent} event */
function onTabKey({ key }) {
  const step = { ArrowRight: 1, ArrowLeft: NAMES.length - 1 }[key];
  if (!step) return;
  openTab(NAMES[(NAMES.indexOf(state.tab) + step) % NAMES.length]);
  document.getElementById(`tab-${state.tab}`)?.focus();
}

/** @param {string} name */
function tabView(name) {
  const isOpen = name === state.tab;
  return html`<button type="button" role="tab" id="tab-${name}" aria-selected=${isOpen} tabindex=${isOpen ? 0 : -1}
    @click=${() => openTab(name)}>${name}</button>`;
}

function noticeView() {
  const problems = [state.fatal, state.storageProblem].filter(Boolean);
  if (problems.length) return problems.map((problem) => html`<p class="problem" role="alert">${problem}</p>`);
  if (!state.device?.isSoftware) return nothing;
  return html`<p class="note">
    This browser is imitating a GPU in software, so everything will be slow. Turn on graphics acceleration in its
    settings, and update the GPU's driver. On Linux, also enable chrome://flags/#enable-vulkan.
  </p>`;
}

function appView() {
  if (state.isErased) return erasedView();
  const [form, result] = TABS[state.tab];
  const isHere = (/** @type {string} */ place) => (state.tab === "Models" ? place === IN_TAB : place !== IN_DEVICE);
  return html`${updateView()} ${noticeView()} ${crashView()}
    <div role="tablist" aria-label="Job" @keydown=${onTabKey}>${NAMES.map(tabView)}</div>
    <div class="stack" role="tabpanel" aria-labelledby="tab-${state.tab}">
      ${form()} ${jobView(isHere)} ${result()}
    </div>
    ${offlineView()} ${installView()}
    ${state.device || state.fatal ? doctorView() : html`<p class="hint" role="status">Starting the engine…</p>`}`;
}

changes.addEventListener("change", () =>
  render(appView(), /** @type {HTMLElement} */ (document.getElementById("app"))),
);
redraw();
try {
  const engine = await createEngine();
  await refreshModels();
  const { storageProblem = "", gpuProblem = "", ...device } = await engine.internalCall("status");
  Object.assign(state, { storageProblem, fatal: gpuProblem, device: gpuProblem ? undefined : device });
  await lookForCrash();
  // The device check, so that a faulty or slow GPU is known of before any download.
  if (state.device) state.speed = await engine.internalCall("speed");
} catch (error) {
  state.fatal = messageOf(error);
}
redraw();
// Only now, so that saving the app neither slows the first start nor fetches its files a second time.
await keepOffline();
