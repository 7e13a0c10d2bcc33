/** Choosing a model, and saying what it costs before it is downloaded. */
import { html, nothing } from "../../vendor/lit-html.js";
import { effect } from "../../vendor/reactivity.js";
import { button, pickButton, selectField } from "./fields.js";
import { describeBytes, describeSeconds } from "./format.js";
import { IN_DOCK, runJob, whyCannotStart } from "./job.js";
import { preferences } from "./preferences.js";
import { attempt, call, modelNamed, refreshModels, state } from "./state.js";

/** @import { ModelInfo } from "../../calls.js" */

/** The preferences that name a model, and which models suit each. */
const SUITS = {
  transcriber: (/** @type {ModelInfo} */ model) => model.transcribes,
  cloningModel: (/** @type {ModelInfo} */ model) => model.clones,
};

/** @param {keyof typeof SUITS} key */
export const modelsFor = (key) => state.models.filter((model) => model.fits && SUITS[key](model));

// A preferred model that is not offered here gives way to one that is.
effect(() => {
  for (const key of /** @type {const} */ (["transcriber", "cloningModel"])) {
    const models = modelsFor(key);
    if (!models.length || models.some((model) => model.name === preferences[key])) continue;
    // A model with terms to accept is only ever chosen by the user.
    preferences[key] = models.find((model) => !model.terms)?.name ?? "";
  }
});

/**
 * @param {string} label
 * @param {keyof typeof SUITS} key
 */
export function modelField(label, key) {
  /** @type {[string, string][]} */
  const choices = modelsFor(key).map((model) => [model.name, model.title]);
  return selectField(label, preferences, key, choices);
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
  return html`<p class="hint" data-download=${isStored ? nothing : name}>
    ${isStored ? `${name} is stored on this device.` : `${name} is a download of ${describeBytes(bytes)}, once.`}
    ${describeLanguages(model)} ${licenceView(model)}
    ${isStored ? nothing : html`${describeFit(model)} ${speedView(model)} ${folderButton(model, IN_DOCK)}`}
  </p>
  ${acceptanceView(model)}`;
}

/** The terms of those that are not stored. @param {(string | null | false)[]} names */
export function missingModelsView(names) {
  return [...new Set(names)].map((name) => (name && !modelNamed(name)?.isStored ? modelTerms(name) : nothing));
}

/** @param {ModelInfo} model */
export function describeLanguages({ languages }) {
  const names = languages.map(([, name]) => name);
  return `It knows ${names.length > 3 ? `${names.length} languages` : new Intl.ListFormat("en").format(names)}.`;
}

/**
 * A browser tells a page nothing of the GPU's memory. Chromium gives that of the device, which many GPUs share.
 * @param {ModelInfo} model
 */
export function describeFit({ fits, gpuBytes, smaller }) {
  if (!fits) return "It needs more memory than this device gives a page.";
  if (!gpuBytes) return "";
  const { deviceMemory = Number.POSITIVE_INFINITY } = navigator;
  const need = `It takes ${describeBytes(gpuBytes)} of GPU memory`;
  if (2 * gpuBytes < deviceMemory * 1e9) return `${need}.`;
  return `${need}, which may be too much for this device: ${smaller} takes less.`;
}

/** @param {ModelInfo} model */
export function acceptanceView({ name, terms, licence, licenceUrl, isAccepted }) {
  if (isAccepted) return nothing;
  const accept = () => attempt(() => call("accept_licence", { model: name }).then(refreshModels));
  return html`<div class="note stack" role="group" aria-label="Terms of ${name}">
    <p>Read the <a href=${licenceUrl} target="_blank">${licence}</a> before you download ${name}. ${terms}</p>
    <div class="row">${button("I accept these terms", accept)}</div>
  </div>`;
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
    runJob("Importing", (call) => call("import_folder", { model: name }, files), { place });
  return takesFolder ? pickButton("Use a folder", importFolder, { folder: true, disabled: whyCannotStart() }) : nothing;
}
