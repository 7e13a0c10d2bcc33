/** The Clone tab. */
import { html, nothing } from "../vendor/lit-html.js";
import { textField } from "./fields.js";
import { canStart, runJob } from "./job.js";
import { modelField, modelTerms } from "./model-picker.js";
import { RecordingInput } from "./recording-input.js";
import { addVoice } from "./speak.js";
import { showTab } from "./state.js";

const form = { transcript: "", model: "omnivoice", transcriber: "whisper-base" };
export const cloneInput = new RecordingInput(20);
/** @type {import("../vocoloco.js").Voice | undefined} */
let voice;

function clone() {
  return runJob("Cloning", async (engine, controls) => {
    const { transcript: text, model, transcriber } = form;
    voice = undefined;
    voice = await engine.clone(await cloneInput.take(), { text, model, transcriber, ...controls });
    addVoice(cloneInput.chosen?.name ?? "", voice);
  });
}

export function cloneView() {
  const needsTranscript = !form.transcript.trim();
  return html`<div class="card stack">
    ${cloneInput.view("3 to 10 s of clear speech works best.")}
    ${textField("What the clip says", form, "transcript", { rows: 2, placeholder: "Leave this empty, and Whisper will write it." })}
    <div class="fields">
      ${modelField("Model", form, "model", (model) => model.clones)}
      ${needsTranscript ? modelField("Transcribed by", form, "transcriber", (model) => !model.speaks) : nothing}
    </div>
    <div>${modelTerms(form.model, "cloning")} ${needsTranscript ? modelTerms(form.transcriber) : nothing}</div>
    <div class="row">
      <button type="button" class="primary" ?disabled=${!canStart()} @click=${clone}>Clone voice</button>
      <span class="hint">Clone only your own voice, or one whose owner has agreed.</span>
    </div>
  </div>`;
}

export function voiceView() {
  if (!voice) return nothing;
  return html`<div class="card stack">
    <p>The voice is ready, and lasts until you close this page. Its clip says:</p>
    <p class="transcript" dir="auto">${voice.text}</p>
    <div class="row"><button type="button" @click=${() => showTab("Speak")}>Speak with this voice</button></div>
  </div>`;
}
