/** Labelled form controls, each bound to a property of a view's own form object. */
import { html } from "../vendor/lit-html.js";
import { redraw } from "./state.js";

/** @typedef {Record<string, string>} Form */

/**
 * @param {Form} form
 * @param {string} key
 */
function storeIn(form, key) {
  return (/** @type {{target: HTMLInputElement}} */ event) => {
    form[key] = event.target.value;
    redraw();
  };
}

/**
 * @param {string} label
 * @param {Form} form
 * @param {string} key
 * @param {[value: string, text: string][]} choices
 */
export function selectField(label, form, key, choices) {
  return html`<div class="field">
    <label for=${key}>${label}</label>
    <select id=${key} @change=${storeIn(form, key)}>
      ${choices.map(([value, text]) => html`<option value=${value} .selected=${value === form[key]}>${text}</option>`)}
    </select>
  </div>`;
}

/**
 * @param {string} label
 * @param {Form} form
 * @param {string} key
 * @param {{rows: number, placeholder: string}} look
 */
export function textField(label, form, key, { rows, placeholder }) {
  return html`<div class="field">
    <label for=${key}>${label}</label>
    <textarea id=${key} dir="auto" rows=${rows} placeholder=${placeholder} spellcheck="false" .value=${form[key]}
      @input=${storeIn(form, key)}></textarea>
  </div>`;
}

/**
 * @param {string} label
 * @param {Form} form
 * @param {string} key
 * @param {string} placeholder
 */
export function numberField(label, form, key, placeholder) {
  return html`<div class="field">
    <label for=${key}>${label}</label>
    <input id=${key} inputmode="numeric" placeholder=${placeholder} .value=${form[key]} @input=${storeIn(form, key)}>
  </div>`;
}

/**
 * A button that opens the file picker.
 * @param {string} text
 * @param {(files: File[]) => void} use
 * @param {{folder?: boolean, disabled?: boolean}} [options]
 */
export function pickButton(text, use, { folder = false, disabled = false } = {}) {
  const open = (/** @type {{target: HTMLElement}} */ event) =>
    /** @type {HTMLElement} */ (event.target.nextElementSibling).click();
  const picked = (/** @type {{target: HTMLInputElement}} */ { target }) => {
    if (target.files?.length) use([...target.files]);
    target.value = ""; // so that the same file can be picked again
  };
  return html`<button type="button" class=${folder ? "link" : ""} ?disabled=${disabled} @click=${open}>${text}</button>
    <input type="file" hidden ?webkitdirectory=${folder} @change=${picked}>`;
}
