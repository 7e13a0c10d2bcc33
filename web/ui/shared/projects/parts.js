/** What the views of all open projects share: the title, the panels under the toolbar, and saving files. */
import { html, nothing } from "../../../vendor/lit-html.js";
import { watch } from "../../../vendor/reactivity.js";
import { drawn } from "../drawing.js";
import { button } from "../fields.js";
import { describeBytes } from "../format.js";
import { icon } from "../icons.js";
import { canManage, runJob } from "../job.js";
import { attempt, call, perProject, show, state } from "../state.js";

/** @import { Call, Offer } from "../../../calls.js" */

const view = perProject(() => ({
  panel: "",
  /** Those of the last export. @type {ReturnType<typeof saveFile>[]} */
  files: [],
}));
watch(
  () => view.files,
  (_files, replaced) => {
    for (const { url } of replaced) URL.revokeObjectURL(url);
  },
);

export const openPanel = () => view.panel;

/** @param {string} name "" closes it */
export function showPanel(name) {
  view.panel = name;
}

/**
 * @param {string} name
 * @param {Parameters<typeof icon>[0]} shape
 * @param {() => void} [prepare] fills the panel's form
 */
export function panelButton(name, shape, prepare) {
  const expanded = openPanel() === name;
  const toggle = async () => {
    prepare?.();
    showPanel(expanded ? "" : name);
    await drawn();
    document.querySelector(".panel")?.scrollIntoView({ block: "nearest" });
  };
  return button(name, toggle, { icon: shape, expanded });
}

/** @param {{id: string, head: {title: string}}} project */
export function titleView({ id, head }) {
  const rename = (/** @type {{target: HTMLInputElement}} */ { target }) =>
    attempt(() => call("rename_project", { project: id, title: target.value }));
  return html`<div class="title">
    ${button("Back to the list", () => show(state.tab), { kind: "icon", icon: "back" })}
    <h2 class="unseen">${head.title || "Untitled"}</h2>
    <input aria-label="Title" dir="auto" maxlength="200" placeholder="Untitled" .value=${head.title} @change=${rename}>
  </div>`;
}

/** @param {string[]} notes */
export function notesView(notes) {
  if (notes.length < 3) return notes.map((note) => html`<p class="note">${note}</p>`);
  return html`<details class="note">
    <summary>${notes.length} notes</summary>
    <ul>${notes.map((note) => html`<li>${note}</li>`)}</ul>
  </details>`;
}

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
    view.files = (await make(call, state.projectId)).map(saveFile);
  });
}

/** A browser may hold back a second download, so each file has a link too. @param {unknown} actions */
export function exportActions(actions) {
  const backUp = () => exportFiles((call, project) => call("export_backup", { project }));
  return html`<div class="row">
      ${actions} ${button("Back up the project", backUp, { kind: "quiet", disabled: !canManage() })}
    </div>
    <div class="row" aria-live="polite">
      ${view.files.map(
        ({ name, url, size }) => html`<a class="file" href=${url} download=${name}>
          ${icon("save")}<bdi>${name}</bdi><span class="hint">${describeBytes(size)}</span>
        </a>`,
      )}
    </div>`;
}

export function openingView() {
  return state.fatal && !state.device ? nothing : html`<p class="empty" role="status">Opening the project…</p>`;
}
