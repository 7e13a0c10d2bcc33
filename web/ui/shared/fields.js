/** Labelled form controls, each bound to a property of a view's own reactive form. */
import { html, nothing } from "../../vendor/lit-html.js";
import { drawn } from "./drawing.js";
import { icon } from "./icons.js";
import { announce } from "./notice.js";

/** @typedef {Record<string, any>} Form */
/** @typedef {{id?: string, placeholder?: string, help?: string, onChange?: () => unknown}} Look `id` is the key unless given. */
/** @typedef {[value: string, text: string, group?: string]} Choice */
/** @typedef {(label: string, form: Form, key: string, look?: Look & {rows?: number, isNumber?: boolean}) => unknown} Field */

/**
 * @param {Form} form
 * @param {string} key
 * @param {Look} look
 */
function storeIn(form, key, { onChange }) {
  return (/** @type {{target: HTMLInputElement}} */ { target }) => {
    form[key] = target.type === "checkbox" ? target.checked : target.value;
    onChange?.();
  };
}

/**
 * @param {string} label
 * @param {Form} form
 * @param {string} key
 * @param {Choice[]} choices
 * @param {Look} [look]
 */
export function selectField(label, form, key, choices, look = {}) {
  const options = (/** @type {Choice[]} */ some) =>
    some.map(([value, text]) => html`<option value=${value} .selected=${value === form[key]}>${text}</option>`);
  const groups = [...Map.groupBy(choices, ([, , group]) => group)];
  return html`<div class="field">
    <label for=${look.id ?? key}>${label}</label>
    <select id=${look.id ?? key} @change=${storeIn(form, key, look)}>
      ${groups.map(([group, some]) => (group ? html`<optgroup label=${group}>${options(some)}</optgroup>` : options(some)))}
      ${choices.length ? nothing : html`<option value="">…</option>`}
    </select>
  </div>`;
}

/** @type {Field} */
export function textField(label, form, key, look = {}) {
  return html`<div class="field">
    <label for=${look.id ?? key}>${label}</label>
    <textarea id=${look.id ?? key} dir="auto" rows=${look.rows ?? 2} placeholder=${look.placeholder ?? nothing}
      spellcheck="false" .value=${form[key]} @input=${storeIn(form, key, look)}></textarea>
  </div>`;
}

/** @type {Field} */
export function lineField(label, form, key, look = {}) {
  return html`<div class="field">
    <label for=${look.id ?? key}>${label}</label>
    <input id=${look.id ?? key} dir="auto" autocomplete="off" spellcheck="false" placeholder=${look.placeholder ?? nothing}
      title=${look.help ?? nothing} inputmode=${look.isNumber ? "decimal" : nothing} .value=${form[key] ?? ""} @input=${storeIn(form, key, look)}>
  </div>`;
}

/** @type {Field} */
export function checkField(label, form, key, look = {}) {
  return html`<label class="check">
    <input type="checkbox" .checked=${form[key]} @change=${storeIn(form, key, look)}><span>${label}</span>
  </label>`;
}

/**
 * @typedef {object} ButtonLook
 * @property {keyof typeof import("./icons.js").SHAPES} [icon]
 * @property {"primary" | "quiet" | "danger" | "link" | "icon"} [kind] with "icon", the text is only read aloud
 * @property {string | false} [disabled] why it cannot be pressed, if it cannot
 * @property {boolean} [expanded]
 */

/**
 * A disabled one keeps the focus, and says why when it is pressed, since a finger cannot hover.
 * @param {string} text
 * @param {(event: MouseEvent) => unknown} act
 * @param {ButtonLook} [look]
 */
export function button(text, act, { icon: shape, kind, disabled = false, expanded } = {}) {
  const label = kind === "icon" ? text : nothing;
  return html`<button type="button" class=${kind ?? nothing} aria-label=${label} title=${disabled || label}
    aria-disabled=${disabled ? "true" : nothing} aria-expanded=${expanded ?? nothing}
    @click=${disabled ? () => announce(disabled) : act}>${shape ? icon(shape) : nothing}${kind === "icon" ? nothing : text}</button>`;
}

/**
 * A button that opens the file picker.
 * @param {string} text
 * @param {(files: File[]) => void} use
 * @param {ButtonLook & {folder?: boolean, several?: boolean}} [look]
 */
export function pickButton(text, use, { folder = false, several = false, ...look } = {}) {
  const open = (/** @type {Event} */ event) =>
    /** @type {HTMLElement} */ (/** @type {HTMLElement} */ (event.currentTarget).nextElementSibling).click();
  const picked = (/** @type {{target: HTMLInputElement}} */ { target }) => {
    if (target.files?.length) use([...target.files]);
    target.value = ""; // so that the same file can be picked again
  };
  return html`${button(text, open, { kind: folder ? "link" : undefined, ...look })}
    <input type="file" hidden ?webkitdirectory=${folder} ?multiple=${several} @change=${picked}>`;
}

/**
 * A listener for a form: Ctrl+Enter does its main thing, and so does Enter in a field of one line.
 * @param {() => unknown} act
 * @param {() => unknown} [cancel] for Escape
 */
export function onSubmitKey(act, cancel) {
  return (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Escape") cancel?.();
    const isOneLine = event.target instanceof HTMLInputElement && event.target.type === "text";
    if (event.key !== "Enter" || event.isComposing || !(isOneLine || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopPropagation();
    act();
  };
}

/** Moves the focus, once its target has been drawn. @param {string} selector */
export async function focusOn(selector) {
  await drawn();
  /** @type {HTMLElement | null} */ (document.querySelector(selector))?.focus();
}
