/** The Speak tab. */
import { html, nothing } from "../vendor/lit-html.js";
import { numberField, selectField, textField } from "./fields.js";
import { canStart, runJob } from "./job.js";
import { chosenLanguage, languageField, modelField, modelTerms } from "./model-picker.js";
import { modelNamed, redraw } from "./state.js";
import { wavBlob } from "./wav.js";

/** @typedef {import("./state.js").ModelInfo} ModelInfo */
/** @typedef {import("../vocoloco.js").Quality} Quality */
/** @typedef {import("../vocoloco.js").Voice} Voice */

/** @type {[string, string][]} */
const SPEEDS = [0.5, 0.75, 0.9, 1, 1.1, 1.25, 1.5, 2].map((speed) => [`${speed}`, `${speed}×`]);
/** @type {[Quality, string][]} */
const QUALITIES = [
  ["fast", "Fast"],
  ["balanced", "Balanced"],
  ["best", "Best"],
];

const form = { text: "", model: "piper-ljspeech", language: "", voice: "", quality: "balanced", speed: "1", seed: "" };
/** The chosen attribute of each group. @type {import("./fields.js").Form} */
const design = {};
/** @type {{name: string, voice: Voice}[]} */
const voices = [];
/** @type {{url: string, fileName: string} | undefined} */
let speech;

/**
 * Offers a cloned voice, and selects it.
 * @param {string} name
 * @param {Voice} voice
 */
export function addVoice(name, voice) {
  form.model = voice.model;
  form.voice = String(voices.push({ name, voice }) - 1);
}

function chosenVoice() {
  const voice = form.voice ? voices[Number(form.voice)].voice : undefined;
  return voice?.model === form.model ? voice : undefined;
}

function speak() {
  return runJob("Speaking", async (engine, controls) => {
    const { text, model } = form;
    const voice = chosenVoice();
    const groups = voice ? [] : Object.keys(modelNamed(model)?.attributes ?? {});
    const audio = await engine.speak(text, {
      model,
      voice,
      language: chosenLanguage(form),
      instruct: groups.flatMap((group) => design[group] || []).join(", ") || undefined,
      quality: /** @type {Quality} */ (form.quality),
      speed: Number(form.speed),
      seed: form.seed.trim() ? Number(form.seed) : undefined,
      ...controls,
    });
    if (speech) URL.revokeObjectURL(speech.url);
    const words = [...text.replace(/[^\p{L}\p{M}\p{N}]+/gu, " ").trim()].slice(0, 40).join("");
    speech = { url: URL.createObjectURL(wavBlob(audio)), fileName: `${words.trim() || "speech"}.wav` };
    redraw();
    // A browser may refuse to play unasked. The player's own button remains.
    /** @type {HTMLAudioElement | null} */ (document.querySelector("#speech"))?.play().catch(() => {});
  });
}

export function speakView() {
  const model = modelNamed(form.model);
  const onKey = (/** @type {KeyboardEvent} */ event) =>
    event.key === "Enter" && (event.ctrlKey || event.metaKey) && speak();
  return html`<div class="card stack" @keydown=${onKey}>
      ${textField("Text", form, "text", { rows: 6, placeholder: "Type or paste what you want to hear." })}
      <div class="fields">${modelField("Model", form, "model", (model) => model.speaks)} ${languageField(form, "Automatic")}</div>
      ${modelTerms(form.model)} ${model?.clones ? voiceFields(model) : nothing}
      <details>
        <summary>More settings</summary>
        <div class="fields">
          ${selectField("Speed", form, "speed", SPEEDS)}
          ${model?.clones ? selectField("Quality", form, "quality", QUALITIES) : nothing}
          ${numberField("Seed", form, "seed", "Random")}
        </div>
      </details>
      <div class="row"><button type="button" class="primary" ?disabled=${!canStart()} @click=${speak}>Speak</button></div>
    </div>`;
}

export function speechView() {
  if (!speech) return nothing;
  return html`<div class="card row">
    <audio id="speech" controls aria-label="Speech" src=${speech.url}></audio>
    <a class="button" href=${speech.url} download=${speech.fileName}>Save as WAV</a>
  </div>`;
}

/** @param {ModelInfo} model */
function voiceFields(model) {
  /** @type {[string, string][]} */
  const cloned = voices.flatMap(({ name, voice }, index) =>
    voice.model === model.name ? [[`${index}`, `Cloned: ${name}`]] : [],
  );
  const attribute = (/** @type {[string, string[]]} */ [group, names]) =>
    selectField(
      group[0].toUpperCase() + group.slice(1),
      design,
      group,
      ["", ...names].map((name) => [name, name || "Any"]),
    );
  return html`${selectField("Voice", form, "voice", [["", "Design one below, or leave it to the model"], ...cloned])}
    ${chosenVoice() ? nothing : html`<div class="fields">${Object.entries(model.attributes).map(attribute)}</div>`}
    <p class="hint">Tags such as [laughter] and [sigh] in the text are performed.</p>`;
}
