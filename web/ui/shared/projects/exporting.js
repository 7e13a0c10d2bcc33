/** Saving the files that the worker makes. */
import { html } from "../../../vendor/lit-html.js";
import { watch } from "../../../vendor/reactivity.js";
import { button } from "../fields.js";
import { describeBytes } from "../format.js";
import { icon } from "../icons.js";
import { runJob, whyCannotManage } from "../job.js";
import { perProject, state } from "../state.js";
import { opened } from "./mirror.js";

/** @import { Call, Offer } from "../../../calls.js" */

/** The files of the last export, and the revision of the project that they were made from. */
const exported = perProject(() => ({ revision: 0, files: /** @type {ReturnType<typeof saveFile>[]} */ ([]) }));
watch(
  () => exported.files,
  (_files, replaced) => {
    for (const { url } of replaced) URL.revokeObjectURL(url);
  },
);

/** @param {Offer} offer */
export function saveFile({ name, content }) {
  // Without this type, a browser may add ".txt" to the name.
  const blob = new Blob([content], { type: "application/octet-stream" });
  const url = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
  return { name, url, size: blob.size };
}

/**
 * Has the worker make files of the open project, and saves them.
 * @param {(call: Call, project: string) => Promise<Offer[]>} make
 */
export function exportFiles(make) {
  return runJob("Exporting", async (call) => {
    const project = state.projectId;
    await call("refresh_project", { project });
    const revision = opened()?.revision;
    const files = (await make(call, project)).map(saveFile);
    if (project === state.projectId) Object.assign(exported, { revision, files });
  });
}

/** A browser may hold back a second download, so each file has a link too. @param {unknown} actions */
export function exportActions(actions) {
  const backUp = () => exportFiles((call, project) => call("export_backup", { project }));
  const isStale = exported.files.length > 0 && exported.revision !== opened()?.revision;
  return html`<div class="row">
      ${actions} ${button("Back up the project", backUp, { kind: "quiet", disabled: whyCannotManage() })}
    </div>
    <div class="row" aria-live="polite">
      ${
        isStale
          ? html`<p class="hint">The project has changed since it was exported. Export it again.</p>`
          : exported.files.map(
              ({ name, url, size }) => html`<a class="file" href=${url} download=${name}>
          ${icon("save")}<bdi>${name}</bdi><span class="hint">${describeBytes(size)}</span>
        </a>`,
            )
      }
    </div>`;
}
