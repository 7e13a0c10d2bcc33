/** Saving the files that the worker makes. */
import { html, nothing } from "../../../vendor/lit-html.js";
import { watch } from "../../../vendor/reactivity.js";
import { button } from "../fields.js";
import { describeBytes } from "../format.js";
import { icon } from "../icons.js";
import { runJob, whyCannotManage } from "../job.js";
import { perProject, state } from "../state.js";
import { opened } from "./mirror.js";

/** @import { Call, Offer } from "../../../calls.js" */

/** The last export. */
const exported = perProject(() => ({
  files: /** @type {ReturnType<typeof saveFile>[]} */ ([]),
  remarks: /** @type {string[]} */ ([]),
  isStale: () => false,
}));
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
 * @param {(call: Call, project: string, remarks: string[]) => Promise<Offer[]>} make it may add to the remarks
 * @param {() => unknown} [version] it changes when what the files were made from does
 */
export function exportFiles(make, version = () => opened()?.revision) {
  const work = async (/** @type {Call} */ call) => {
    const project = state.projectId;
    await call("refresh_project", { project });
    const [before, remarks] = [version(), /** @type {string[]} */ ([])];
    const files = (await make(call, project, remarks)).map(saveFile);
    if (project === state.projectId) Object.assign(exported, { files, remarks, isStale: () => version() !== before });
  };
  return runJob("Exporting", work, { isExport: true });
}

/** A browser may hold back a second download, so each file has a link too. @param {unknown} actions */
export function exportActions(actions) {
  const backUp = () => exportFiles((call, project) => call("export_backup", { project }));
  const isStale = exported.isStale();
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
    </div>
    ${isStale || !exported.remarks.length ? nothing : html`<ul class="hint remarks">${exported.remarks.map((remark) => html`<li dir="auto">${remark}</li>`)}</ul>`}`;
}
