/** The fields that every kind of speech has, and the options that they stand for. */
import { html, nothing } from "../../vendor/lit-html.js";
import { checkField, lineField, selectField } from "./fields.js";
import { capitalised } from "./format.js";
import { icon } from "./icons.js";
import { languageName } from "./language-picker.js";
import { modelField, modelTerms } from "./model-picker.js";
import { preferences } from "./preferences.js";

/** @import { ModelInfo, OptionInfo } from "../../calls.js" */
/** @typedef {{language: string, speed: string, quality: string, check: boolean, own: Record<string, string>}} SpeechForm `own` has what was typed for a model's own. */

/** @type {[string, string][]} */
const SPEEDS = [0.5, 0.75, 0.9, 1, 1.1, 1.25, 1.5, 2].map((speed) => [`${speed}`, `${speed}×`]);

/**
 * @param {boolean} check
 * @returns {SpeechForm}
 */
export function defaultOptions(check) {
  return { language: "", speed: "1", quality: "balanced", check, own: {} };
}

/**
 * @param {SpeechForm} form
 * @param {ModelInfo | undefined} model
 */
export function settingsOf({ language, speed, quality, own }, model) {
  const known = languageName(language, model) ? language : undefined;
  return { language: known, speed: Number(speed), quality, dictionary: preferences.dictionary, ...ownOf(own, model) };
}

/**
 * What is not a number goes as it was typed, so that the engine's refusal can quote it.
 * @param {SpeechForm["own"]} typed
 * @param {ModelInfo | undefined} model
 */
export function ownOf(typed, model) {
  const given = (model?.options ?? []).map(({ name }) => [name, typed[name]?.trim()]).filter(([, text]) => text);
  return Object.fromEntries(given.map(([name, text]) => [name, Number.isFinite(+text) ? +text : text]));
}

/**
 * @param {SpeechForm} form
 * @param {ModelInfo | undefined} model
 */
export function paceFields(form, model) {
  const field = (/** @type {OptionInfo} */ { name, label, help, choices, default: usual }) => {
    const look = { help, placeholder: String(usual ?? ""), isNumber: typeof usual !== "string" };
    /** @type {[string, string][]} */
    const named = choices.map((one) => [one, capitalised(one)]);
    if (named.length) return selectField(capitalised(label), form, name, named, look);
    return lineField(capitalised(label), form.own, name, look);
  };
  return html`${selectField("Speed", form, "speed", SPEEDS)} ${model?.options.map(field)}`;
}

/** @param {SpeechForm} form */
export function checkSwitch(form) {
  return checkField("Check each take with Whisper, and redo those with a fault", form, "check");
}

/** @param {SpeechForm} form */
export function checkerField(form) {
  return form.check ? modelField("Checked by", "transcriber") : nothing;
}

/**
 * @param {SpeechForm} form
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
