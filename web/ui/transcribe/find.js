/** Finding and replacing in a transcript: plain text, in any case. */
import { html } from "../../vendor/lit-html.js";
import { reactive } from "../../vendor/reactivity.js";
import { button, lineField, onSubmitKey } from "../shared/fields.js";
import { revealNext } from "../shared/projects/long-list.js";
import { panel } from "../shared/projects/parts.js";
import { attempt, call } from "../shared/state.js";

/** @import { Transcription } from "../shared/projects/mirror.js" */

const form = reactive({ wanted: "", replacement: "" });

/** The (start, stop) of each match, while the panel is open. @param {string} text */
export function matchesIn(text) {
  if (panel.name !== "Find" || !form.wanted) return [];
  const pattern = new RegExp(form.wanted.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), "giu");
  return Array.from(text.matchAll(pattern), (match) => [match.index, match.index + match[0].length]);
}

/** @param {Transcription} project */
export function findView({ id, items }) {
  const count = items.reduce((sum, { text }) => sum + matchesIn(text).length, 0);
  const disabled = !count && (form.wanted ? "It is nowhere in the text." : "Type what to find first.");
  const next = () => revealNext(items, ({ text }) => matchesIn(text).length > 0, "");
  const replaceAll = () => attempt(() => call("replace_all", { project: id, ...form }));
  return html`<div class="row bottom" @keydown=${onSubmitKey(next)}>
    <div class="grow">${lineField("Find", form, "wanted")}</div>
    <div class="grow">${lineField("Replace with", form, "replacement")}</div>
    ${button("Next", next, { disabled })}
    ${button("Replace all", replaceAll, { disabled })}
    <p class="hint count" role="status">${form.wanted ? `${count} found` : ""}</p>
  </div>`;
}
