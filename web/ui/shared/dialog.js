/** The page's one modal dialog. The browser traps the focus in it, and gives it back afterwards. */
import { html, nothing } from "../../vendor/lit-html.js";
import { shallowRef } from "../../vendor/reactivity.js";
import { drawn } from "./drawing.js";
import { button } from "./fields.js";

/** @type {{value?: {title: string, view: () => unknown}}} */
const shown = shallowRef();

/**
 * @param {string} title
 * @param {() => unknown} view
 */
export async function openDialog(title, view) {
  shown.value = { title, view };
  await drawn();
  document.querySelector("dialog")?.showModal();
}

export function closeDialog() {
  document.querySelector("dialog")?.close();
  shown.value = undefined;
}

export function dialogView() {
  const open = shown.value;
  const onBackdrop = (/** @type {Event} */ event) => event.target === event.currentTarget && closeDialog();
  const close = button("Close", closeDialog, { kind: "icon", icon: "close" });
  return html`<dialog aria-label=${open?.title ?? nothing} @cancel=${closeDialog} @click=${onBackdrop}>
    ${open ? html`<div class="stack"><div class="row spread"><h2>${open.title}</h2>${close}</div>${open.view()}</div>` : nothing}
  </dialog>`;
}
