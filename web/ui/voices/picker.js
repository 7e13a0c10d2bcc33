/** The library's voices, and choosing who speaks. A choice is "voice:NAME", or "model:NAME" for a model's own. */
import { nothing } from "../../vendor/lit-html.js";
import { selectField } from "../fields.js";
import { fallback, modelField } from "../model-picker.js";
import { preferences } from "../preferences.js";
import { call, modelNamed, redraw, state } from "../state.js";

/** @typedef {{name: string, text?: string, design?: string | null, seconds?: number, problem?: string}} VoiceInfo */

/** Undefined until they are known. @type {VoiceInfo[] | undefined} */
export let voices;

export async function refreshVoices() {
  voices = await call("voices");
  redraw();
}

/** @returns {[value: string, text: string][]} */
export function voiceChoices() {
  const speakers = state.models.filter((model) => model.speaks && model.fits);
  /** @type {(value: string, text: string) => [string, string]} */
  const choice = (value, text) => [value, text];
  return [
    ...speakers.filter((model) => !model.clones).map((model) => choice(`model:${model.name}`, model.title)),
    ...(voices ?? []).filter((voice) => !voice.problem).map(({ name }) => choice(`voice:${name}`, name)),
    ...speakers
      .filter((model) => model.clones)
      .map((model) => choice(`model:${model.name}`, `Made up by ${model.title}`)),
  ];
}

/** The preferred voice, or the first if that is gone. */
export function voiceField() {
  const choices = voiceChoices();
  if (voices && choices.length && !choices.some(([value]) => value === preferences.voice))
    preferences.voice = choices[0][0];
  return selectField("Voice", preferences, "voice", choices.length ? choices : [["", "…"]]);
}

/** @param {string[]} choices it is shown only if one of them is from the library */
export function cloningModelField(choices) {
  const isNeeded = choices.some((choice) => choice.startsWith("voice:"));
  return isNeeded ? modelField("Model", preferences, "cloningModel", (model) => model.clones) : nothing;
}

/** @param {string} choice */
export function castingOf(choice) {
  const name = choice.slice(choice.indexOf(":") + 1);
  if (!choice.startsWith("voice:")) return { model: name };
  const cloners = state.models.filter((model) => model.clones && model.fits);
  const isOffered = cloners.some((model) => model.name === preferences.cloningModel);
  return { model: isOffered ? preferences.cloningModel : fallback(cloners), voice: name };
}

/** @param {string} choice */
export function modelOf(choice) {
  return modelNamed(castingOf(choice).model);
}
