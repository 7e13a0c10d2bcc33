/** Giving the selected words to a voice. */
import { html, nothing } from "../../vendor/lit-html.js";
import { shallowRef } from "../../vendor/reactivity.js";
import { button, selectField } from "../shared/fields.js";
import { closeEditor, partsInEditor } from "../shared/projects/editor.js";
import { idOf } from "../shared/projects/long-list.js";
import { openedNarration } from "../shared/projects/mirror.js";
import { attempt, call } from "../shared/state.js";
import { roleFor, speakerChoices } from "./roles.js";

/** @import { Narration } from "../shared/projects/mirror.js" */
/** @typedef {[segment: number, characters: number]} Edge with how many characters but spaces come before it */

/** @type {{value?: Edge[]}} */
const selected = shallowRef();

const lengthOf = (/** @type {string} */ text) => [...text.replace(/\s/g, "")].length;

/** @returns {Edge[] | undefined} */
function inList() {
  const selection = getSelection();
  if (!selection?.rangeCount || selection.isCollapsed) return undefined;
  const range = selection.getRangeAt(0);
  const texts = [...document.querySelectorAll(".item .text")].filter((text) => range.intersectsNode(text));
  /** @type {(text: Element, node: Node, offset: number) => Edge} */
  const edge = (text, node, offset) => {
    const before = new Range();
    before.selectNodeContents(text);
    if (text.contains(node)) before.setEnd(node, offset);
    else if (before.comparePoint(node, offset) < 0) before.collapse(true);
    return [idOf(text.closest(".item")), lengthOf(before.toString())];
  };
  const [first, last] = [texts[0], texts.at(-1)];
  return (
    last && [edge(first, range.startContainer, range.startOffset), edge(last, range.endContainer, range.endOffset)]
  );
}

/** The editor may hold the text of several segments. @param {HTMLTextAreaElement} field */
function inEditor({ value, selectionStart, selectionEnd }) {
  const parts = partsInEditor(openedNarration()?.items);
  /** @type {(offset: number) => Edge} */
  const edge = (offset) => {
    let [at, count] = [0, lengthOf(value.slice(0, offset))];
    for (; at < parts.length - 1 && count > lengthOf(parts[at].text); at++) count -= lengthOf(parts[at].text);
    return [parts[at].id, count];
  };
  return parts.length && selectionStart < selectionEnd ? [edge(selectionStart), edge(selectionEnd)] : undefined;
}

document.addEventListener("selectionchange", () => {
  const focused = document.activeElement;
  if (focused?.closest(".passage")) return;
  const isEditor = focused instanceof HTMLTextAreaElement && focused.id === "segment-text";
  selected.value = openedNarration() && (isEditor ? inEditor(focused) : inList());
});

function dismiss() {
  selected.value = undefined;
  getSelection()?.removeAllRanges();
}

/** @param {Narration} project */
export function passageView(project) {
  const [first, last] = selected.value ?? [];
  if (!first || !project.items.some(({ id }) => id === first[0])) return nothing;
  const form = { passage: "" };
  const give = () =>
    attempt(async () => {
      dismiss();
      if (partsInEditor(project.items).length) await closeEditor();
      await call("give_passage", { project: project.id, first, last, speaker: await roleFor(form.passage) });
    });
  return html`<div class="passage card row bottom">
    ${selectField("Give the selection to", form, "passage", [["", "Choose a voice…"], ...speakerChoices(project)], { onChange: give })}
    ${button("Leave the selection as it is", dismiss, { kind: "icon", icon: "close" })}
  </div>`;
}
