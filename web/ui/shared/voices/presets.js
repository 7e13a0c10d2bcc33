/** The voices that come with a model, and blends of them. A choice is "preset:NAME", or "preset:NAME*2+OTHER". */
import { nothing } from "../../../vendor/lit-html.js";
import { audioContext, player } from "../audio/player.js";
import { playButton } from "../audio/player-bar.js";
import { state } from "../state.js";

/** @import { Preset } from "../../../calls.js" */

/** The best first. */
export function presets() {
  return state.models.flatMap((model) => (model.fits ? model.presets : []));
}

/** The preset of a choice, or the first one in its blend. @param {string} choice */
export function presetOf(choice) {
  const name = choice.match(/^preset:(\w+)/)?.[1];
  return presets().find((preset) => preset.name === name);
}

/** @param {Preset | undefined} preset */
export function modelWith(preset) {
  return state.models.find((model) => preset && model.presets.includes(preset));
}

/** @param {Preset} preset */
export function describePreset({ accent, sex, grade }) {
  return `${accent}, ${sex}, grade ${grade}`;
}

/**
 * A voice for each of some speakers, in the narrator's language. They differ while there are enough.
 * @param {string[]} speakers
 * @param {string} narrator a choice. Unless it is a preset, nobody is given one, which would mean another download.
 * @returns {Record<string, string>}
 */
export function distinctCast(speakers, narrator) {
  const main = presetOf(narrator);
  const spare = modelWith(main)?.presets.filter((one) => one !== main && one.language === main?.language) ?? [];
  // Men and women in turn, so that those who speak to each other are easy to tell apart.
  const turn = (/** @type {Preset} */ one) =>
    2 * spare.filter(({ sex }) => sex === one.sex).indexOf(one) + Number(one.sex === "female");
  const order = spare.toSorted((one, other) => turn(one) - turn(other)).map(({ name }) => `preset:${name}`);
  return order.length ? Object.fromEntries(speakers.map((name, index) => [name, order[index % order.length]])) : {};
}

/** Plays a preset's recording, which needs no model. @param {string} choice */
export function sampleButton(choice) {
  const preset = presetOf(choice);
  if (!preset || choice !== `preset:${preset.name}`) return nothing;
  const fetchSample = async () => {
    const response = await fetch(new URL(`../../../samples/${preset.name}.opus`, import.meta.url));
    const decoded = await audioContext().decodeAudioData(await response.arrayBuffer());
    return { samples: decoded.getChannelData(0), sampleRate: decoded.sampleRate };
  };
  return playButton(`a sample of ${preset.title}`, choice, () => player.toggleClip(choice, preset.title, fetchSample));
}
