/** What the views of all open projects share: the title, the notes, and the panels under the toolbar. */
import { html, nothing } from "../../../vendor/lit-html.js";
import { drawn } from "../drawing.js";
import { button } from "../fields.js";
import { attempt, call, perProject, show, state } from "../state.js";

/** The name of the panel that is open under the toolbar, or "". */
export const panel = perProject(() => ({ name: "" }));

/** @param {Record<string, () => unknown>} views by the names of their panels */
export function panelView(views) {
  const view = views[panel.name];
  return view ? html`<section class="card stack panel" aria-label=${panel.name}>${view()}</section>` : nothing;
}

/**
 * @param {string} name
 * @param {keyof typeof import("../icons.js").SHAPES} shape
 * @param {() => void} [prepare] fills the panel's form
 */
export function panelButton(name, shape, prepare) {
  const expanded = panel.name === name;
  const toggle = async () => {
    prepare?.();
    panel.name = expanded ? "" : name;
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

export function openingView() {
  return state.fatal && !state.device ? nothing : html`<p class="empty" role="status">Opening the project…</p>`;
}
