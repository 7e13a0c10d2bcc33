/** The fields that every kind of speech has, and the options that they stand for. */
import { html, nothing } from "../../vendor/lit-html.js";
import { checkField, selectField } from "../fields.js";
import { icon } from "../icons.js";
import { languageName } from "../language-picker.js";
import { modelField, modelTerms } from "../model-picker.js";
import { preferences } from "../preferences.js";

/** @typedef {import("../state.js").ModelInfo} ModelInfo */
/** @typedef {{language: string, speed: string, quality: string, check: boolean}} Options */

/** @type {[string, string][]} */
const SPEEDS = [0.5, 0.75, 0.9, 1, 1.1, 1.25, 1.5, 2].map((speed) => [`${speed}`, `${speed}×`]);
/** @type {[string, string][]} */
const QUALITIES = [
  ["fast", "Fast"],
  ["balanced", "Balanced"],
  ["best", "Best"],
];

/** @param {boolean} check */
export function defaultOptions(check) {
  return { language: "", speed: "1", quality: "balanced", check };
}

/**
 * @param {Options} form
 * @param {ModelInfo | undefined} model
 */
export function settingsOf({ language, speed, quality }, model) {
  const known = languageName(language, model) ? language : undefined;
  return { language: known, speed: Number(speed), quality, dictionary: preferences.dictionary };
}

/**
 * @param {Options} form
 * @param {ModelInfo | undefined} model
 * @param {string} [prefix] for ids, where two forms are shown
 */
export function paceFields(form, model, prefix = "") {
  return html`${selectField("Speed", form, "speed", SPEEDS, { id: `${prefix}speed` })}
    ${model?.controls.includes("quality") ? selectField("Quality", form, "quality", QUALITIES, { id: `${prefix}quality` }) : nothing}`;
}

/** @param {Options} form */
export function checkSwitch(form) {
  return checkField("Check each take with Whisper, and redo those with a fault", form, "check");
}

/** @param {Options} form */
export function checkerField(form) {
  return form.check ? modelField("Checked by", preferences, "transcriber", (model) => !model.speaks) : nothing;
}

/**
 * @param {Options} form
 * @param {(ModelInfo | undefined)[]} models
 */
export function termsView(form, models) {
  const names = new Set([...models.map((model) => model?.name ?? ""), form.check ? preferences.transcriber : ""]);
  return html`<div class="stack tight">${[...names].map((name) => modelTerms(name))}</div>`;
}

/**
 * A menu of pauses and of the model's tags, which go in at the cursor.
 * @param {string} textareaId
 * @param {ModelInfo | undefined} model
 */
export function insertMenu(textareaId, model) {
  const insert = (/** @type {{target: HTMLSelectElement}} */ { target }) => {
    const field = /** @type {HTMLTextAreaElement} */ (document.getElementById(textareaId));
    const space = /\S/.test(field.value[field.selectionStart - 1] ?? "") ? " " : "";
    field.setRangeText(`${space}${target.value} `, field.selectionStart, field.selectionEnd, "end");
    field.dispatchEvent(new Event("input"));
    field.focus();
    target.value = "";
  };
  const marks = ["pause 0.5s", "pause 1.5s", ...(model?.tags ?? [])];
  return html`<span class="insert">${icon("spark")}<select aria-label="Insert a pause or a sound" @change=${insert}>
    <option value="">Insert…</option>
    ${marks.map((mark) => html`<option value="[${mark}]">${mark}</option>`)}
  </select></span>`;
}
