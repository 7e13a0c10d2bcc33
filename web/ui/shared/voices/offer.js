/** Offers the recommended model to somebody who has a GPU for it, and still uses the starter voice. */
import { html, nothing } from "../../../vendor/lit-html.js";
import { button } from "../fields.js";
import { describeBytes } from "../format.js";
import { runJob, whyCannotStart } from "../job.js";
import { DEFAULT_MODELS, preferences } from "../preferences.js";
import { askToPersist, modelNamed, state } from "../state.js";
import { sampleButton } from "./presets.js";

export function offerView() {
  const model = modelNamed(DEFAULT_MODELS.recommendedSpeech);
  const isNew = preferences.voice === `model:${DEFAULT_MODELS.speech}` && !preferences.isOfferDeclined;
  if (!isNew || state.device?.isSoftware !== false || !model?.fits || model.isStored) return nothing;
  const best = `preset:${model.presets[0].name}`;
  const accept = () => {
    preferences.voice = best;
    askToPersist();
    runJob("Downloading", (call) => call("download", { model: model.name }), { stop: "Pause" });
  };
  const decline = () => (preferences.isOfferDeclined = true);
  return html`<div class="note offer row" data-download=${model.name}>
    ${sampleButton(best)}
    <p>${model.title} has ${model.presets.length} voices that sound far more natural than the starter voice.</p>
    ${button(`Use ${model.title} (${describeBytes(model.bytes)})`, accept, { kind: "primary", disabled: whyCannotStart() })}
    ${button("Not now", decline, { kind: "quiet" })}
  </div>`;
}
