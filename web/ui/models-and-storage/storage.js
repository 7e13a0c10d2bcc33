/** How much the browser has stored and will store, whether it promises to keep it, and erasing it all. */
import { html, nothing } from "../../vendor/lit-html.js";
import { shallowRef } from "../../vendor/reactivity.js";
import { describeBytes } from "../shared/format.js";
import { canManage, runJob } from "../shared/job.js";
import { removeSavedApp } from "../shared/offline.js";
import { forgetAll } from "../shared/remembered.js";
import { refreshModels, state } from "../shared/state.js";

const wasRefused = shallowRef(false);

async function askToKeep() {
  wasRefused.value = !(await navigator.storage.persist());
  await refreshModels();
}

async function erase() {
  if (!confirm("Erase every voice, project and model, and the saved app, from this browser? This cannot be undone."))
    return;
  await runJob("Erasing", async (call) => {
    await call("erase");
    await removeSavedApp();
    forgetAll();
    state.isErased = true;
  });
}

export function storageView() {
  if (!state.storage) return nothing;
  const { used, free, isPersistent } = state.storage;
  return html`<section class="card stack" aria-label="Storage">
    <h3>Storage</h3>
    <p>${describeBytes(used)} used, and about ${describeBytes(free)} free.</p>
    <p class="hint">Voices and projects exist only in this browser. Export those that you could not make again.</p>
    <p class="hint">
      ${isPersistent ? "Storage is persistent: the browser keeps it until you erase it." : "Storage is not persistent: the browser may clear it when space runs short."}
      ${wasRefused.value && !isPersistent ? "The browser declined. It is likelier to agree once the app is installed." : nothing}
    </p>
    <div class="row">
      ${isPersistent ? nothing : html`<button type="button" @click=${askToKeep}>Ask to keep it</button>`}
      <button type="button" class="danger" ?disabled=${!canManage()} @click=${erase}>Erase everything</button>
    </div>
  </section>`;
}

export function erasedView() {
  return html`<p class="note" role="status">
    Everything has been erased. Close this tab, or <a href="./">start again</a>, which needs a connection.
  </p>`;
}
