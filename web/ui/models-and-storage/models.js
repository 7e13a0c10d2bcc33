/** The Models tab: what each model costs and allows, and downloading, pausing and removing it. */
import { html, nothing } from "../../vendor/lit-html.js";
import { button } from "../shared/fields.js";
import { describeBytes } from "../shared/format.js";
import { jobView, runJob, whyCannotManage, whyCannotStart } from "../shared/job.js";
import {
  acceptanceView,
  describeFit,
  describeLanguages,
  folderButton,
  licenceView,
  speedView,
} from "../shared/model-picker.js";
import { askToPersist, state } from "../shared/state.js";
import { doctorView } from "./doctor.js";
import { storageView } from "./storage.js";

/** @import { ModelInfo } from "../../calls.js" */

/**
 * @param {ModelInfo} model
 * @param {boolean} cloning
 */
function download({ name }, cloning) {
  askToPersist();
  return runJob("Downloading", (call) => call("download", { model: name, cloning }), { place: name, stop: "Pause" });
}

/** @param {ModelInfo} model */
function remove({ name, storedBytes }) {
  if (!confirm(`Remove ${name} (${describeBytes(storedBytes)}) from this browser?`)) return;
  runJob("Removing", (call) => call("remove", { model: name }), { place: name });
}

/** @param {ModelInfo} model */
function describeState({ isStored, isCloningStored, storedBytes, bytes, cloningBytes }) {
  const stored = describeBytes(storedBytes);
  if (!isStored) {
    return `${storedBytes ? `Partly downloaded: ${stored} stored` : "Not downloaded"}. A download of ${describeBytes(bytes)}.`;
  }
  return `Stored: ${stored}.${isCloningStored ? "" : ` Cloning needs a further download of ${describeBytes(cloningBytes)}.`}`;
}

/** @param {ModelInfo} model */
function modelView(model) {
  const { name, title, isStored, isCloningStored, storedBytes, fits } = model;
  const canDownload = fits && !(isStored && isCloningStored);
  const label = isStored ? "Download for cloning" : storedBytes ? "Resume" : "Download";
  return html`<section class="card stack" aria-label=${name} data-download=${name}>
    <h3>${title}</h3>
    <p>${describeState(model)} ${describeFit(model)}</p>
    <p class="hint">${describeLanguages(model)} ${licenceView(model)} ${fits ? speedView(model) : nothing}</p>
    ${model.credit ? html`<p class="hint">${model.credit}</p>` : nothing}
    ${fits ? acceptanceView(model) : nothing}
    <div class="row">
      ${canDownload ? button(label, () => download(model, isStored), { disabled: whyCannotStart() || (!model.isAccepted && "Accept its terms first.") }) : nothing}
      ${storedBytes ? button("Remove", () => remove(model), { disabled: whyCannotManage() }) : nothing}
      ${fits && !isStored ? folderButton(model, name) : nothing}
    </div>
    ${jobView((place) => place === name)}
  </section>`;
}

export function modelsView() {
  return html`<h2>Models and storage</h2>${state.models.map(modelView)} ${storageView()} ${doctorView()}`;
}
