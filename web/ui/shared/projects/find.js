/** Finding and replacing in the open project: plain text, in any case. */
import { html } from "../../../vendor/lit-html.js";
import { computed, reactive } from "../../../vendor/reactivity.js";
import { button, checkField, focusOn, lineField, onSubmitKey } from "../fields.js";
import { counted } from "../format.js";
import { announce } from "../notice.js";
import { attempt, call, state } from "../state.js";
import { revealNext } from "./long-list.js";
import { opened } from "./mirror.js";
import { panel } from "./parts.js";

const LETTER = String.raw`[\p{L}\p{N}_]`;

const form = reactive({ wanted: "", replacement: "", wholeWords: false });

/** As `replacer` makes it in Python. */
const pattern = computed(() => {
  const escaped = form.wanted.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replaceAll(" ", "\\s");
  const source = form.wholeWords ? `(?<!${LETTER})${escaped}(?!${LETTER})` : escaped;
  return panel.name === "Find" && escaped ? new RegExp(source, "giu") : undefined;
});
const items = () => opened()?.items ?? [];
const count = computed(() => {
  const wanted = pattern.value;
  return wanted ? items().reduce((sum, { text }) => sum + (text.match(wanted)?.length ?? 0), 0) : 0;
});

/** The (start, stop) of each match, while the panel is open. @param {string} text */
export function matchesIn(text) {
  const found = pattern.value ? text.matchAll(pattern.value) : [];
  return Array.from(found, (match) => [match.index, match.index + match[0].length]);
}

export function openFind() {
  panel.name = "Find";
  focusOn("#wanted");
}

/** @param {"replace_all" | "replace_in_narration"} method */
export function findView(method) {
  const found = count.value;
  const disabled = !found && (form.wanted ? "It is nowhere in the text." : "Type what to find first.");
  const next = () => revealNext(items(), ({ text }) => matchesIn(text).length > 0, "");
  const replaceAll = () =>
    attempt(async () => {
      await call(method, { project: state.projectId, ...form });
      announce(`Replaced it in ${counted(found, "place")}.`);
    });
  return html`<div class="row bottom" @keydown=${onSubmitKey(next, () => (panel.name = ""))}>
    <div class="grow">${lineField("Find", form, "wanted")}</div>
    <div class="grow">${lineField("Replace with", form, "replacement")}</div>
    ${checkField("Whole words", form, "wholeWords")}
    ${button("Next", next, { disabled })}
    ${button("Replace all", replaceAll, { disabled })}
    <p class="hint count" role="status">${form.wanted ? `${found} found` : ""}</p>
  </div>`;
}
