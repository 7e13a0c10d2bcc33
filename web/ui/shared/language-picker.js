/** A searchable list of a model's languages, with how well each is served. */
import { html, nothing } from "../../vendor/lit-html.js";
import { reactive, shallowRef } from "../../vendor/reactivity.js";
import { closeDialog, openDialog } from "./dialog.js";
import { focusOn, lineField, onSubmitKey } from "./fields.js";
import { icon } from "./icons.js";
import { announce } from "./notice.js";
import { preferences } from "./preferences.js";
import { attempt, call, modelNamed } from "./state.js";

/** @import { ModelInfo, Reply } from "../../calls.js" */
/** @typedef {[code: string, name: string]} Language */

const MAX_SHOWN = 60;
const FEW_HOURS = 20;
const NO_CHOICE = "This voice has no other language. Choose another voice first.";

/** @type {{value?: Reply<"languages">}} */
const facts = shallowRef();
/** Codes, by names such as Farsi. @type {{value?: Record<string, string>}} */
const otherNames = shallowRef();
/** @type {Map<string, string[]>} */
const localNames = new Map();

/**
 * @param {import("./fields.js").Form} form with `language`
 * @param {ModelInfo | undefined} model
 * @param {string} automatic what it means to choose none
 */
export function languageField(form, model, automatic, label = "Language") {
  const [languages, id] = [model?.languages ?? [], label.toLowerCase().replace(" ", "-")];
  const name = languages.length === 1 ? languages[0][1] : (languageName(form.language, model) ?? automatic);
  const isFixed = !model || languages.length < 2;
  const choose = (/** @type {string} */ code) => {
    form.language = code;
    closeDialog();
  };
  return html`<div class="field">
    <label for=${id}>${label}</label>
    <button type="button" class="picker" id=${id} aria-haspopup="dialog" aria-describedby="${id}-name"
      aria-disabled=${isFixed ? "true" : nothing} title=${isFixed ? NO_CHOICE : nothing}
      @click=${() => (isFixed ? announce(NO_CHOICE) : open(model, automatic, choose))}>
      <span id="${id}-name">${name}</span>${icon("down")}
    </button>
  </div>`;
}

/**
 * Undefined if the model lacks the language, as when it was chosen for another.
 * @param {string} code
 * @param {ModelInfo | undefined} model
 */
export function languageName(code, model) {
  return model?.languages.find(([known]) => known === code)?.[1];
}

/**
 * @param {ModelInfo} model
 * @param {string} automatic
 * @param {(code: string) => void} choose
 */
function open(model, automatic, choose) {
  const form = reactive({ search: "" });
  if (model.speaks) attempt(async () => (facts.value ??= await call("languages")));
  attempt(async () => (otherNames.value ??= await call("other_language_names")));
  openDialog("Language", () => {
    const found = matching(model, form.search);
    /** @type {Language[]} */
    const shown = [...(form.search ? [] : [/** @type {Language} */ (["", automatic])]), ...found.slice(0, MAX_SHOWN)];
    return html`<div @keydown=${onSubmitKey(() => shown.length && choose(shown[0][0]))}>
        ${lineField("Search by name or code", form, "search")}
      </div>
      <ul class="choices">
        ${shown.map(
          ([code, name]) => html`<li><button type="button" @click=${() => choose(code)}>
            <span>${name} <span class="hint">${code}</span></span>${model.speaks ? factsView(code, model) : nothing}
          </button></li>`,
        )}
      </ul>
      <p class="hint" role="status">${Math.min(found.length, MAX_SHOWN)} of ${model.languages.length} languages shown.</p>`;
  });
  focusOn("#search");
}

/**
 * The closest names first, and among those the languages with the most training.
 * @param {ModelInfo} model
 * @param {string} search
 */
function matching(model, search) {
  const plain = (/** @type {string} */ text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();
  const wanted = plain(search);
  const rank = (/** @type {Language} */ language) => {
    const names = (wanted ? namesOf(language) : [""]).map(plain);
    return [
      language[0] === wanted || names.includes(wanted),
      names.some((name) => ` ${name}`.includes(` ${wanted}`)),
      names.some((name) => name.includes(wanted)),
    ].indexOf(true);
  };
  const ranks = new Map(model.languages.map((language) => [language, rank(language)]));
  const hours = (/** @type {Language} */ [code]) => (model.speaks && facts.value?.[code]?.[0]) || 0;
  return model.languages
    .filter((language) => ranks.get(language) !== -1)
    .sort((a, b) => Number(ranks.get(a)) - Number(ranks.get(b)) || hours(b) - hours(a));
}

/** In English, in the language itself, and in the reader's. @param {Language} language */
function namesOf([code, name]) {
  const nameIn = (/** @type {string} */ locale) =>
    new Intl.DisplayNames([locale], { type: "language", fallback: "none" }).of(code) ?? name;
  if (!localNames.has(code)) localNames.set(code, [code, navigator.language].map(nameIn));
  const codes = [code, facts.value?.[code]?.[2]];
  const others = Object.entries(otherNames.value ?? {}).filter(([, other]) => codes.includes(other));
  return [name, ...(localNames.get(code) ?? []), ...others.map(([other]) => other)];
}

/**
 * @param {string} code
 * @param {ModelInfo} model
 */
function factsView(code, model) {
  if (!facts.value?.[code]) return nothing;
  const [trainingHours, readsNumbers, checkedAs] = facts.value[code];
  const hours = trainingHours ?? 0;
  const isChecked = languageName(checkedAs ?? "", modelNamed(preferences.transcriber));
  const training = html`<span class=${hours < FEW_HOURS ? "chip warning" : "chip"}>
    ${hours.toLocaleString("en", { maximumFractionDigits: hours < FEW_HOURS ? 1 : 0 })} h of training
  </span>`;
  return html`<span class="row facts">
    ${model.tellsTraining ? training : nothing}
    <span class=${readsNumbers ? "chip good" : "chip"}>${readsNumbers ? "Reads numbers" : "No number reading"}</span>
    <span class=${isChecked ? "chip good" : "chip"}>${isChecked ? "Checked" : "No checking"}</span>
  </span>`;
}
