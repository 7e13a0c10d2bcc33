/** What the views of all open projects share: the title, the notes, and the panels under the toolbar. */
import { html, nothing } from "../../../vendor/lit-html.js";
import { watch } from "../../../vendor/reactivity.js";
import { button } from "../fields.js";
import { attempt, call, perProject, show, state } from "../state.js";
import { keepInPlace } from "./long-list.js";

/** The name of the panel that is open under the toolbar, or "". */
export const panel = perProject(() => ({ name: "" }));

watch(() => panel.name, keepInPlace);

/**
 * They stay in sight together, so that using a panel does not lose the reader's place.
 * @param {unknown} toolbar
 * @param {Record<string, () => unknown>} views by the names of their panels
 */
export function toolsView(toolbar, views) {
  const view = views[panel.name];
  return html`<div class="tools stack">
    ${toolbar} ${view ? html`<section class="card stack panel" aria-label=${panel.name}>${view()}</section>` : nothing}
  </div>`;
}

/**
 * @param {string} name
 * @param {keyof typeof import("../icons.js").SHAPES} shape
 * @param {() => void} [prepare] fills the panel's form, or focuses it
 */
export function panelButton(name, shape, prepare) {
  const expanded = panel.name === name;
  const toggle = () => {
    prepare?.();
    panel.name = expanded ? "" : name;
  };
  return button(name, toggle, { icon: shape, expanded, kind: shape === "search" ? "icon" : undefined });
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
