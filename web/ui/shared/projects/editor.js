/** The one open editor, of a segment or a paragraph. It has no copy of its own: what is typed goes into the project. */
import { shallowReactive, watch } from "../../../vendor/reactivity.js";
import { state } from "../state.js";
import { opened } from "./mirror.js";
import { isSending, sendNow, sendSoon } from "./outbox.js";

/** @import { Typed } from "./outbox.js" */
/** @typedef {{id: number, typing: string}} Item */

/** @type {Typed} */
export const editor = shallowReactive({ method: "edit_segment", project: "", item: 0, typing: "", fields: {} });

const isHere = () => editor.project === state.projectId && editor.item !== 0;
const beginSpell = () => Object.assign(editor, { typing: crypto.randomUUID(), fields: {} });

export const isEditing = (/** @type {Item} */ { id }) => isHere() && editor.item === id;

/** Typing may divide an item. The parts stay one text in the editor, and are not drawn by themselves. */
export const isInEditor = (/** @type {Item} */ item) => isEditing(item) || (isHere() && item.typing === editor.typing);

/**
 * Those for which `isInEditor` holds. Asking it of every item would read reactive state too often for a book.
 * @template {Item} T
 * @param {T[]} [items]
 */
export function partsInEditor(items = []) {
  const { item, typing } = editor;
  return isHere() ? items.filter((one) => one.id === item || one.typing === typing) : [];
}

/**
 * @param {Typed["method"]} method
 * @param {Item} item
 */
export function openEditor(method, { id }) {
  Object.assign(editor, { method, project: state.projectId, item: id });
  beginSpell();
}

/** @param {Typed["fields"]} fields undefined takes one back */
export function type(fields) {
  editor.fields = { ...editor.fields, ...fields };
  sendSoon({ ...editor });
}

/**
 * For the fields of shared/fields.js. Each shows what was typed in it, or else what the project has.
 * @param {Record<string, unknown>} stored
 * @param {(key: string, value: any) => unknown} [onInput]
 */
export function formOver(stored, onInput = (key, value) => type({ [key]: value })) {
  return new Proxy(stored, {
    get: (_, key) => editor.fields[String(key)] ?? stored[String(key)],
    set(_, key, value) {
      onInput(String(key), value);
      return true;
    },
  });
}

/** Gives the segments that now need a take. @param {Typed["fields"]} [fields] none takes back what was typed */
export async function closeEditor(fields = editor.fields) {
  const { typing } = editor;
  const due = await sendNow({ ...editor, fields }, false);
  if (editor.typing === typing) Object.assign(editor, { item: 0, fields: {} });
  return due;
}

// After Undo, Replace all or a change in another tab, the editor shows the project again, and cannot revert that.
watch(
  () => {
    const project = isHere() ? opened() : undefined;
    const items = partsInEditor(project?.items).map((item) => [item.text, item.speaker, Reflect.get(item, "spoken")]);
    return JSON.stringify([project?.undos, project?.redos, items]);
  },
  () => isSending() || (Object.keys(editor.fields).length && beginSpell()),
);
