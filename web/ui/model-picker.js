/** Choosing a model, and saying what it costs before it is downloaded. */
import { html, nothing } from "../vendor/lit-html.js";
import { pickButton, selectField } from "./fields.js";
import { describeBytes, describeSeconds } from "./format.js";
import { canStart, IN_DOCK, runJob } from "./job.js";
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
  const models = state.models.filter((model) => model.fits && suits(model));
  if (models.length && !models.some((model) => model.name === form[key])) form[key] = models[0].name;
  return selectField(label, form, key, models.length ? models.map((model) => [model.name, model.title]) : [["", "…"]]);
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
  return html`<p class="hint">
    ${isStored ? `${name} is stored on this device.` : `${name} is a download of ${describeBytes(bytes)}, once.`}
    ${licenceView(model)} ${isStored ? nothing : html`${speedView(model)} ${folderButton(model, IN_DOCK)}`}
  </p>`;
}

/** @param {ModelInfo} model */
export function licenceView({ homepage, licence, isInt8 }) {
  return html`Licence: ${homepage ? html`<a href=${homepage} target="_blank">${licence}</a>` : licence}.
    ${isInt8 ? "With int8 weights, a cloned voice should stay the same, but a seed or a design gives another speaker." : nothing}`;
}

/** @param {ModelInfo} model */
export function speedView({ operations }) {
  if (!operations || !state.speed) return nothing;
  const seconds = operations / state.speed;
  return `On this GPU, 10 s of speech takes ${seconds < 1 ? "under a second" : `roughly ${describeSeconds(seconds)}`}.`;
}

/**
 * @param {ModelInfo} model
 * @param {string} place
 */
export function folderButton({ name, takesFolder }, place) {
  const importFolder = (/** @type {File[]} */ files) =>
    runJob(
      "Importing",
      (engine, controls) => engine.internalCall("import_folder", { model: name, ...controls }, files),
      { place },
    );
  return takesFolder ? pickButton("Use a folder", importFolder, { folder: true, disabled: !canStart() }) : nothing;
}
