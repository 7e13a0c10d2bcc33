/** Choosing who speaks. A choice is "voice:NAME" from the library, "preset:NAME", or "model:NAME" for a model's own. */
import { html, nothing } from "../../../vendor/lit-html.js";
import { selectField } from "../fields.js";
import { fallback, modelField } from "../model-picker.js";
import { preferences } from "../preferences.js";
import { call, modelNamed, redraw, show, state } from "../state.js";
import { describePreset, modelWith, presetOf, presets, sampleButton } from "./presets.js";

/** @typedef {import("../fields.js").Choice} Choice */
/** @typedef {{name: string, text?: string, design?: string | null, seconds?: number, problem?: string}} VoiceInfo */

/** Undefined until they are known. @type {VoiceInfo[] | undefined} */
export let voices;

export async function refreshVoices() {
  voices = await call("voices");
  redraw();
}

/** @returns {Choice[]} */
export function voiceChoices() {
  const speakers = state.models.filter((model) => model.speaks && model.fits);
  const single = speakers.filter((model) => !model.clones && !model.presets.length);
  const blends = preferences.blends.filter((blend) => presetOf(`preset:${blend}`));
  /** @type {(...parts: Choice) => Choice} */
  const choice = (...parts) => parts;
  return [
    ...single.map((model) => choice(`model:${model.name}`, model.title)),
    ...(voices ?? []).filter((voice) => !voice.problem).map(({ name }) => choice(`voice:${name}`, name, "Your own")),
    ...blends.map((blend) => choice(`preset:${blend}`, blend, "Your own")),
    ...presets().map((one) =>
      choice(`preset:${one.name}`, `${one.title} (${describePreset(one)})`, modelWith(one)?.title),
    ),
    ...speakers
      .filter((model) => model.clones)
      .map((model) => choice(`model:${model.name}`, `Made up by ${model.title}`, "Made up")),
  ];
}

/** A list of voices, with the chosen one's sample beside it. @type {typeof selectField} */
export const voiceSelect = (label, form, key, choices, look) =>
  html`<div class="beside">${selectField(label, form, key, choices, look)}${sampleButton(form[key] ?? "")}</div>`;

/** @param {string} choice */
export function speakWith(choice) {
  preferences.voice = choice;
  show("Speak");
}

/** The preferred voice, or the first if that is gone. */
export function voiceField() {
  const choices = voiceChoices();
  if (voices && choices.length && !choices.some(([value]) => value === preferences.voice))
    preferences.voice = choices[0][0];
  return voiceSelect("Voice", preferences, "voice", choices.length ? choices : [["", "…"]]);
}

/** @param {string[]} choices it is shown only if one of them is from the library */
export function cloningModelField(choices) {
  const isNeeded = choices.some((choice) => choice.startsWith("voice:"));
  return isNeeded ? modelField("Model", preferences, "cloningModel", (model) => model.clones) : nothing;
}

/**
 * @param {string} choice
 * @returns {{model: string | null, voice?: string, preset?: string}} without a model, the engine finds the preset's
 */
export function castingOf(choice) {
  const name = choice.slice(choice.indexOf(":") + 1);
  if (choice.startsWith("preset:")) return { model: modelWith(presetOf(choice))?.name ?? null, preset: name };
  if (!choice.startsWith("voice:")) return { model: name };
  const cloners = state.models.filter((model) => model.clones && model.fits);
  const isOffered = cloners.some((model) => model.name === preferences.cloningModel);
  return { model: isOffered ? preferences.cloningModel : fallback(cloners), voice: name };
}

/** @param {string} choice */
export function modelOf(choice) {
  return modelNamed(castingOf(choice).model ?? "");
}
