/** The page: six tabs over one engine. It is drawn at once, while Python starts in the worker. */
import { html, nothing, render } from "../vendor/lit-html.js";
import { newDubView } from "./dub/new.js";
import { modelsView } from "./models-and-storage/models.js";
import { erasedView } from "./models-and-storage/storage.js";
import { newNarrationView } from "./narrate/new.js";
import { narrationKeys, narrationView } from "./narrate/project.js";
import { player } from "./shared/audio/player.js";
import { crashView, lookForCrash } from "./shared/crash-note.js";
import { dialogView } from "./shared/dialog.js";
import { dockView } from "./shared/dock.js";
import { keepDrawn } from "./shared/drawing.js";
import { button } from "./shared/fields.js";
import { icon } from "./shared/icons.js";
import { keepOffline, offlineView, updateView } from "./shared/offline.js";
import { onNews } from "./shared/other-tabs.js";
import { opened, openProject, refreshProjects, watchProjects } from "./shared/projects/mirror.js";
import { call, messageOf, refreshModels, show, state } from "./shared/state.js";
import { refreshVoices } from "./shared/voices/picker.js";
import { acceptDrops } from "./shell/dropping.js";
import { installView } from "./shell/install.js";
import { listenForKeys, showShortcuts } from "./shell/shortcuts.js";
import { speakView } from "./speak/speak.js";
import { dictation } from "./transcribe/dictation.js";
import { newTranscriptView } from "./transcribe/new.js";
import { transcriptKeys, transcriptView } from "./transcribe/project.js";
import { voicesView } from "./voices/library.js";
import { memoRecorder, reopenMemo } from "./voices/memo.js";

/** @type {Record<string, [shape: Parameters<typeof icon>[0], view: () => unknown]>} */
const TABS = {
  Speak: ["speak", speakView],
  Narrate: ["book", () => (state.projectId ? narrationView() : newNarrationView())],
  Dub: ["film", () => (state.projectId ? narrationView() : newDubView())],
  Transcribe: ["lines", () => (state.projectId ? transcriptView() : newTranscriptView())],
  Voices: ["person", voicesView],
  Models: ["box", modelsView],
};
const NAMES = Object.keys(TABS);

/** A microphone must not stay on where its button cannot be seen. */
function stopSounds() {
  memoRecorder.stop();
  dictation.stop();
  player.stop();
}

function followAddress() {
  const [tab, projectId = ""] = location.hash.slice(1).split("/");
  if (tab === state.tab && projectId === state.projectId) return;
  stopSounds();
  if (tab !== state.tab || tab !== "Speak") scrollTo(0, 0);
  Object.assign(state, { tab: NAMES.includes(tab) ? tab : "Speak", projectId, problem: "" });
  openProject(projectId);
}

/** @param {KeyboardEvent} event */
function onTabKey(event) {
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  show(/** @type {string} */ (NAMES.at((NAMES.indexOf(state.tab) + step) % NAMES.length)));
  document.getElementById(`tab-${state.tab}`)?.focus();
}

/** @param {string} name */
function tabView(name) {
  const isOpen = name === state.tab;
  return html`<button type="button" role="tab" id="tab-${name}" aria-selected=${isOpen} tabindex=${isOpen ? 0 : -1}
    @click=${() => show(name)}>${icon(TABS[name][0])}${name}</button>`;
}

function noticeView() {
  const problems = [state.fatal, state.storageProblem].filter(Boolean);
  if (problems.length) return problems.map((problem) => html`<p class="problem" role="alert">${problem}</p>`);
  if (!state.device?.isSoftware || state.projectId) return nothing;
  return html`<details class="note">
    <summary>This browser is imitating a GPU in software, so everything will be slow.</summary>
    Turn on graphics acceleration in its settings, and update the GPU's driver. On Linux, also enable
    chrome://flags/#enable-vulkan.
  </details>`;
}

function mainView() {
  if (state.isErased) return erasedView();
  return html`${updateView()} ${noticeView()} ${crashView()}
    <div class="stack" role="tabpanel" aria-labelledby="tab-${state.tab}">${TABS[state.tab][1]()}</div>
    ${dockView()} ${dialogView()}`;
}

function statusView() {
  if (state.isErased) return nothing;
  return html`${state.device || state.fatal ? nothing : html`<p role="status">Starting the engine…</p>`}
    ${offlineView()} ${installView()} ${button("Keyboard shortcuts", showShortcuts, { kind: "link" })}`;
}

function draw() {
  const place = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
  render(html`<div role="tablist" aria-label="Job" @keydown=${onTabKey}>${NAMES.map(tabView)}</div>`, place("tabs"));
  render(mainView(), place("app"));
  render(statusView(), place("status"));
  document.title = `${opened()?.head.title || state.tab} · VocoLoco`;
}

addEventListener("popstate", followAddress);
onNews("erasing", stopSounds);
acceptDrops();
listenForKeys(() => ({
  ...Object.fromEntries(NAMES.map((name, index) => [`Alt+${index + 1}`, () => show(name)])),
  ...(state.tab === "Transcribe" ? transcriptKeys() : narrationKeys()),
  ...(player.isActive && { " ": () => player.toggle() }),
}));
followAddress();
keepDrawn(draw);
try {
  await refreshModels();
  // Before anything that could wait behind a job. Without storage these fail, and the status says why.
  watchProjects();
  const listing = Promise.allSettled([refreshVoices(), refreshProjects(), reopenMemo()]);
  const status = await call("status");
  const { storageProblem, gpuProblem = "" } = status;
  Object.assign(state, { storageProblem, fatal: gpuProblem, device: gpuProblem ? undefined : status });
  await listing;
  await lookForCrash();
  // The device check, so that a faulty or slow GPU is known of before any download.
  if (state.device) state.speed = await call("speed");
} catch (error) {
  state.fatal = messageOf(error);
}
// Only now, so that saving the app neither slows the first start nor fetches its files a second time.
await keepOffline();
