/** The Transcribe tab. */
import { html, nothing } from "../vendor/lit-html.js";
import { canStart, runJob } from "./job.js";
import { chosenLanguage, languageField, modelField, modelTerms } from "./model-picker.js";
import { RecordingInput } from "./recording-input.js";
import { modelNamed } from "./state.js";

const form = { model: "whisper-base", language: "" };
export const transcribeInput = new RecordingInput(30);
/** @type {import("../vocoloco.js").Transcript | undefined} */
let transcript;

function transcribe() {
  return runJob("Transcribing", async (engine, controls) => {
    const options = { model: form.model, language: chosenLanguage(form), ...controls };
    transcript = await engine.transcribe(await transcribeInput.take(), options);
  });
}

export function transcribeView() {
  return html`<div class="card stack">
    ${transcribeInput.view("Audio or video of up to 30 s.")}
    <div class="fields">${modelField("Model", form, "model", (model) => !model.speaks)} ${languageField(form, "Detect")}</div>
    ${modelTerms(form.model)}
    <div class="row"><button type="button" class="primary" ?disabled=${!canStart()} @click=${transcribe}>Transcribe</button></div>
  </div>`;
}

export function transcriptView() {
  if (!transcript) return nothing;
  const { text, language, duration } = transcript;
  if (!text) return html`<p class="note">No speech was heard in the recording.</p>`;
  const name = modelNamed(form.model)?.languages.find(([code]) => code === language)?.[1] ?? language;
  return html`<div class="card stack">
    <p class="transcript" dir="auto" lang=${language}>${text}</p>
    <div class="row">
      <button type="button" @click=${() => navigator.clipboard.writeText(text)}>Copy</button>
      <span class="hint">${name}, ${duration.toFixed(1)} s</span>
    </div>
  </div>`;
}
