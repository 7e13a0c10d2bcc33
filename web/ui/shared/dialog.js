/** The page's one modal dialog. The browser traps the focus in it, and gives it back afterwards. */
import { html, nothing } from "../../vendor/lit-html.js";
import { button } from "./fields.js";
import { redraw } from "./state.js";

/** @type {{title: string, view: () => unknown} | undefined} */
let open;

/**
 * @param {string} title
 * @param {() => unknown} view
 */
export function openDialog(title, view) {
  open = { title, view };
  redraw();
  document.querySelector("dialog")?.showModal();
}

export function closeDialog() {
  document.querySelector("dialog")?.close();
  open = undefined;
  redraw();
}

export function dialogView() {
  const onBackdrop = (/** @type {Event} */ event) => event.target === event.currentTarget && closeDialog();
  return html`<dialog aria-label=${open?.title ?? nothing} @cancel=${closeDialog} @click=${onBackdrop}>
    ${
      open
        ? html`<div class="stack">
            <div class="row spread"><h2>${open.title}</h2>${button("Close", closeDialog, { kind: "icon", icon: "close" })}</div>
            ${open.view()}
          </div>`
        : nothing
    }
  </dialog>`;
}
