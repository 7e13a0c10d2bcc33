/** Undo and Redo, for whichever project is open. */
import { html } from "../../../vendor/lit-html.js";
import { button } from "../fields.js";
import { attempt, call, state } from "../state.js";
import { editor } from "./editor.js";
import { reveal } from "./long-list.js";

/** Shows what it changed, and moves the focus there unless a button has it. @param {"undo" | "redo"} way */
function move(way) {
  return attempt(async () => {
    const item = await call(way, { project: state.projectId });
    if (item) await reveal(item);
    if (item && document.activeElement === document.body) reveal(item, ".text, textarea, :scope > button:last-child");
  });
}

export const historyKeys = { "Ctrl+z": () => move("undo"), "Ctrl+Shift+z": () => move("redo") };

/** @param {{undos: number, redos: number}} project */
export function historyButtons({ undos, redos }) {
  // The second half of a double click is no second wish.
  const once = (/** @type {"undo" | "redo"} */ way) => (/** @type {MouseEvent} */ event) =>
    event.detail !== 2 && move(way);
  const canUndo = undos || (editor.item && Object.keys(editor.fields).length);
  return html`${button("Undo", once("undo"), { kind: "icon", icon: "undo", disabled: !canUndo && "There is nothing to undo." })}
    ${button("Redo", once("redo"), { kind: "icon", icon: "redo", disabled: !redos && "There is nothing to redo." })}`;
}
