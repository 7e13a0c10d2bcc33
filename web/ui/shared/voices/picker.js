/** Choosing who speaks. A choice is "voice:NAME" from the library, "preset:NAME", or "model:NAME" for a model's own. */
import { html, nothing } from "../../../vendor/lit-html.js";
import { effect, shallowRef } from "../../../vendor/reactivity.js";
import { selectField } from "../fields.js";
import { modelField, modelsFor } from "../model-picker.js";
import { inEveryTab } from "../other-tabs.js";
import { preferences } from "../preferences.js";
import { call, modelNamed, show, state } from "../state.js";
import { describePreset, modelWith, presetOf, presets, sampleButton } from "./presets.js";

/** @import { RoleChoice, VoiceInfo } from "../../../calls.js" */
/** @import { Choice } from "../fields.js" */

/** The library, once it is known. @type {{value?: VoiceInfo[]}} */
export const voices = shallowRef();

export const refreshVoices = inEveryTab("voices", async () => (voices.value = await call("voices")));

/** @returns {Choice[]} */
export function voiceChoices() {
  const speakers = state.models.filter((model) => model.speaks && model.fits);
  const single = speakers.filter((model) => !model.clones && !model.presets.length);
  const blends = preferences.blends.filter((blend) => presetOf(`preset:${blend}`));
  /** @type {(...parts: Choice) => Choice} */
  const choice = (...parts) => parts;
  return [
    ...single.map((model) => choice(`model:${model.name}`, model.title)),
    ...(voices.value ?? [])
      .filter((voice) => !voice.problem)
      .map(({ name }) => choice(`voice:${name}`, name, "Your own")),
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

// A preferred voice that is gone gives way to the first. Not in the Voices tab, where it may be about to come back.
effect(() => {
  const choices = voices.value && state.tab !== "Voices" ? voiceChoices() : [];
  if (choices.length && !choices.some(([value]) => value === preferences.voice)) preferences.voice = choices[0][0];
});

export function voiceField() {
  return voiceSelect("Voice", preferences, "voice", voiceChoices());
}

/** @param {string[]} choices it is shown only if one of them is from the library */
export function cloningModelField(choices) {
  const isNeeded = choices.some((choice) => choice.startsWith("voice:"));
  return isNeeded ? modelField("Model", "cloningModel") : nothing;
}

/**
 * @param {string} choice
 * @returns {RoleChoice}
 */
export function castingOf(choice) {
  const name = choice.slice(choice.indexOf(":") + 1);
  if (choice.startsWith("preset:")) return { model: modelWith(presetOf(choice))?.name ?? null, preset: name };
  if (!choice.startsWith("voice:")) return { model: name };
  return { model: modelsFor("cloningModel").length ? preferences.cloningModel : "", voice: name };
}

/** @param {string} choice */
export function modelOf(choice) {
  return modelNamed(castingOf(choice).model ?? "");
}
