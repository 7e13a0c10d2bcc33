/** What the forms for a new narration and a new dub share: the cast, the language and the settings. */
import { html, nothing } from "../../vendor/lit-html.js";
import { markRaw } from "../../vendor/reactivity.js";
import { button, selectField } from "../shared/fields.js";
import { languageName } from "../shared/language-picker.js";
import { preferences } from "../shared/preferences.js";
import {
  checkerField,
  checkSwitch,
  defaultOptions,
  paceFields,
  settingsOf,
  termsView,
} from "../shared/speech-options.js";
import { castingOf, cloningModelField, modelOf, voiceChoices, voiceSelect } from "../shared/voices/picker.js";
import { distinctCast, presets } from "../shared/voices/presets.js";
import { DIALOGUE } from "./roles.js";

/** @typedef {ReturnType<typeof emptyVoicing>} Voicing */

const MAX_SPEAKERS_SHOWN = 24;

/** @param {boolean} check */
export const emptyVoicing = (check) => ({
  ...defaultOptions(check),
  title: "",
  dialogue: "",
  /** A voice for each speaker; "" for none of their own. @type {Record<string, string>} */
  cast: {},
});

/**
 * What the user has chosen for each speaker, or else a voice of their own.
 * @param {Voicing} form
 * @param {string[]} speakers
 * @returns {Record<string, string>}
 */
function castOf(form, speakers) {
  return Object.assign(Object.create(null), distinctCast(speakers, preferences.voice), form.cast);
}

/**
 * Each role's name and choice of voice, the narrator first.
 * @param {Voicing} form
 * @param {string[]} speakers
 */
function rolesOf(form, speakers) {
  const cast = castOf(form, speakers);
  const named = speakers.map((name) => [name, cast[name]]);
  return [["", preferences.voice], [DIALOGUE, form.dialogue], ...named].filter(([, choice]) => choice);
}

/**
 * The options that both calls for a new project take.
 * @param {Voicing} form
 * @param {string[]} speakers
 * @param {string | null} [guess] the text's language
 */
export function voicingOf(form, speakers, guess) {
  return {
    cast: Object.fromEntries(rolesOf(form, speakers).map(([name, choice]) => [name, castingOf(choice)])),
    settings: settingsOf({ ...form, language: form.language || (guess ?? "") }, modelOf(preferences.voice)),
    check: form.check,
    transcriber: preferences.transcriber,
  };
}

/**
 * @param {Voicing} form
 * @param {string[]} speakers
 * @param {string} uncast what it is called to give one no voice
 * @param {(name: string) => unknown} [beside] a view of more to do with a speaker
 */
export function castView(form, speakers, uncast, beside) {
  if (!speakers.length) return nothing;
  const cast = castOf(form, speakers);
  const onChange = () => (form.cast = markRaw(cast));
  /** @type {import("../shared/fields.js").Choice[]} */
  const choices = [["", uncast], ...voiceChoices()];
  const roleView = (/** @type {string} */ name, /** @type {number} */ index) =>
    html`<div>${voiceSelect(name, cast, name, choices, { id: `cast-${index}`, onChange })} ${beside?.(name)}</div>`;
  return html`<fieldset>
    <legend>Cast</legend>
    <div class="fields">${speakers.slice(0, MAX_SPEAKERS_SHOWN).map(roleView)}</div>
    ${Object.keys(cast).length || !presets().length ? nothing : html`<p class="hint">Choose a preset as the voice, and each gets one of their own.</p>`}
  </fieldset>`;
}

/** @param {string | null} [guess] the text's language */
export function languageNote(guess) {
  const model = modelOf(preferences.voice);
  if (!guess || !model || model.clones || languageName(guess, model)) return nothing;
  const known = new Intl.ListFormat("en", { type: "disjunction" }).format(model.languages.map(([, name]) => name));
  const only = model.languages.length > 1 ? "languages" : "language";
  return html`<p class="note">The text does not look like ${known}, the only ${only} of this voice. Choose another voice.</p>`;
}

/**
 * For a file whose encoding is only a guess.
 * @param {{encoding: string}} form
 * @param {{encoding: string | null, encodings: [string, string][]}} read
 * @param {import("../shared/fields.js").Look} look
 */
export function encodingView(form, { encoding, encodings }, look) {
  if (!encodings.length) return nothing;
  return html`<p class="note">This file does not say how it is encoded. If letters look wrong above, choose another encoding.</p>
    ${selectField("Encoding", form, "encoding", [["", `The guess (${encoding})`], ...encodings], look)}`;
}

/**
 * @param {Voicing} form
 * @param {string[]} speakers
 * @param {unknown} more fields of the form's own
 * @param {() => unknown} start
 * @param {string | false} disabled why it cannot start
 */
export function footView(form, speakers, more, start, disabled) {
  const choices = rolesOf(form, speakers).map(([, choice]) => choice);
  return html`${checkSwitch(form)}
    <details>
      <summary>More settings</summary>
      <div class="fields">${more} ${paceFields(form, modelOf(preferences.voice))} ${cloningModelField(choices)} ${checkerField(form)}</div>
    </details>
    ${termsView(form, choices.map(modelOf))}
    <div class="row">${button("Create the project", start, { kind: "primary", disabled })}</div>`;
}
