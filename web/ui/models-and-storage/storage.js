/** How much the browser has stored and will store, whether it promises to keep it, and erasing it all. */
import { html, nothing } from "../../vendor/lit-html.js";
import { shallowRef } from "../../vendor/reactivity.js";
import { button } from "../shared/fields.js";
import { describeBytes } from "../shared/format.js";
import { runJob, stopJob, whyCannotManage } from "../shared/job.js";
import { removeSavedApp } from "../shared/offline.js";
import { onNews, tellOtherTabs } from "../shared/other-tabs.js";
import { refreshProjects } from "../shared/projects/mirror.js";
import { forgetAll, remember } from "../shared/remembered.js";
import { call, refreshModels, state } from "../shared/state.js";
import { refreshVoices } from "../shared/voices/picker.js";

const wasRefused = shallowRef(false);
let isErasedElsewhere = false;

async function askToKeep() {
  wasRefused.value = !(await navigator.storage.persist());
  await refreshModels();
}

async function erase() {
  if (!confirm("Erase every voice, project and model, and the saved app, from this browser? This cannot be undone."))
    return;
  tellOtherTabs("erasing");
  // Not by the job's own call, since cancelling must not stop it halfway.
  await runJob("Erasing", async () => {
    const left = await call("erase").catch(() => ["models", "voices", "projects"]);
    await removeSavedApp().catch(() => left.push("the saved app"));
    await Promise.resolve()
      .then(forgetAll)
      .catch(() => left.push("settings"));
    state.isErased = !left.length;
    if (state.isErased) return;
    await Promise.allSettled([refreshVoices(), refreshProjects()]);
    const names = new Intl.ListFormat("en").format(left.map((name) => (name === "scratch" ? "exports" : name)));
    throw new Error(`Some of these are left: ${names}. Close VocoLoco's other tabs, and erase everything again.`);
  });
}

// This tab lets go of its files, and writes no more.
onNews("erasing", () => {
  isErasedElsewhere = state.isErased = true;
  stopJob();
  for (const name of ["preferences", "drafts"]) remember(name, undefined, "sessionStorage");
});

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
      ${button("Erase everything", erase, { kind: "danger", disabled: whyCannotManage() })}
    </div>
  </section>`;
}

export function erasedView() {
  return html`<p class="note" role="status">
    ${isErasedElsewhere ? "Another tab is erasing everything." : "Everything has been erased."} Close this tab, or <a href="./">start again</a>, which needs a connection.
  </p>`;
}
