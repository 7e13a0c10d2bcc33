/** What the views share. A view changes state and calls `redraw`. */
import { createEngine } from "../vocoloco.js";

/**
 * @typedef {object} ModelInfo
 * @property {string} name
 * @property {string} title
 * @property {boolean} speaks
 * @property {boolean} clones
 * @property {Record<string, string[]>} attributes
 * @property {[code: string, name: string][]} languages
 * @property {string} licence
 * @property {string} [homepage]
 * @property {boolean} takesFolder false where the server has a folder of its own
 * @property {number} bytes
 * @property {number} cloningBytes
 * @property {boolean} isStored
 * @property {boolean} isCloningStored
 */

export const state = {
  tab: "Speak",
  /** @type {ModelInfo[]} */
  models: [],
  /** @type {{adapter: string, isSoftware: boolean} | undefined} */
  device: undefined,
  /** Why nothing can run, if that is so. */
  fatal: "",
  /** Why the last action failed. */
  problem: "",
  /** The page is about to reload into a new build. */
  isUpdating: false,
};

export const changes = new EventTarget();

export function redraw() {
  changes.dispatchEvent(new Event("change"));
}

/** @param {string} tab */
export function showTab(tab) {
  state.tab = tab;
  state.problem = "";
  redraw();
}

/** @param {string} name */
export function modelNamed(name) {
  return state.models.find((model) => model.name === name);
}

export async function refreshModels() {
  state.models = await (await createEngine()).internalCall("models");
  redraw();
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
