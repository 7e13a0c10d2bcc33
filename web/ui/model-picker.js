/** Choosing a model and its language, and saying what it costs before it is downloaded. */
import { html, nothing } from "../vendor/lit-html.js";
import { pickButton, selectField } from "./fields.js";
import { describeBytes } from "./format.js";
import { canStart, runJob } from "./job.js";
import { modelNamed, state } from "./state.js";

/** @typedef {import("./state.js").ModelInfo} ModelInfo */
/** @typedef {import("./fields.js").Form} Form */

/**
 * @param {string} label
 * @param {Form} form
 * @param {string} key
 * @param {(model: ModelInfo) => boolean} suits
 */
export function modelField(label, form, key, suits) {
  const models = state.models.filter(suits);
  return selectField(label, form, key, models.length ? models.map((model) => [model.name, model.title]) : [["", "…"]]);
}

/**
 * @param {Form} form with `model` and `language`
 * @param {string} automatic what it means to choose none
 */
export function languageField(form, automatic) {
  const languages = modelNamed(form.model)?.languages ?? [];
  return selectField(
    "Language",
    form,
    "language",
    languages.length === 1 ? languages : [["", automatic], ...languages],
  );
}

/**
 * The form's language, unless it was chosen for another model and this one lacks it.
 * @param {Form} form
 */
export function chosenLanguage(form) {
  return modelNamed(form.model)?.languages.find(([code]) => code === form.language)?.[0];
}

/**
 * @param {string} name
 * @param {"main" | "cloning"} [job]
 */
export function modelTerms(name, job = "main") {
  const model = modelNamed(name);
  if (!model) return nothing;
  const [isStored, bytes] =
    job === "main" ? [model.isStored, model.bytes] : [model.isCloningStored, model.cloningBytes];
  const importFolder = (/** @type {File[]} */ files) =>
    runJob("Importing", (engine, controls) =>
      engine.internalCall("import_folder", { model: name, ...controls }, files),
    );
  return html`<p class="hint">
    ${isStored ? `${name} is stored on this device.` : `${name} is a download of ${describeBytes(bytes)}, once.`}
    Licence: ${model.homepage ? html`<a href=${model.homepage} target="_blank">${model.licence}</a>` : model.licence}.
    ${isStored || !model.takesFolder ? nothing : pickButton("Use a folder", importFolder, { folder: true, disabled: !canStart() })}
  </p>`;
}
