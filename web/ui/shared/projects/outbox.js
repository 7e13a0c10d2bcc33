/** Sends what is typed to its project. Until that is saved there, a note keeps it, which outlives the page. */
import { createEngine } from "../../../vocoloco.js";
import { recall, rememberField } from "../remembered.js";
import { beforeCalls, messageOf, state } from "../state.js";

/**
 * @typedef {object} Typed everything that one spell in an editor has changed
 * @property {"edit_segment" | "edit_paragraph"} method
 * @property {string} project
 * @property {number} item
 * @property {string} typing the spell's name
 * @property {Record<string, any>} fields
 */

const PAUSE_MILLISECONDS = 300;

/** @type {Typed | undefined} */
let unsent;
/** @type {Promise<unknown>} */
let queue = Promise.resolve();
let [underWay, timer] = [0, 0];

export const isSending = () => Boolean(unsent) || underWay > 0;

/** @param {Typed} typed */
export function sendSoon(typed) {
  unsent = typed;
  rememberField("typed", typed.typing, typed);
  clearTimeout(timer);
  timer = setTimeout(beforeCalls.sendTyping, PAUSE_MILLISECONDS);
}

/**
 * Gives the segments that now need a take, if it is a narration's.
 * @param {Typed} typed
 * @param {boolean} isOpen whether its editor stays open
 * @returns {Promise<number[]>}
 */
export function sendNow(typed, isOpen) {
  const { method, ...options } = typed;
  if (unsent?.typing === typed.typing) unsent = undefined;
  rememberField("typed", typed.typing, typed);
  const forget = () => {
    const isLatest = JSON.stringify(recall("typed")?.[typed.typing]) === JSON.stringify(typed);
    if (isLatest) rememberField("typed", typed.typing, undefined);
  };
  underWay++;
  const sending = queue.then(async () => {
    try {
      const due = await (await createEngine()).internalCall(method, { ...options, isOpen });
      forget();
      return due ?? [];
    } catch (error) {
      if (error instanceof Error && error.name === "InputError") forget(); // it would be refused again
      throw error;
    } finally {
      underWay--;
    }
  });
  queue = sending.catch((error) => (state.problem = messageOf(error)));
  return sending;
}

beforeCalls.sendTyping = async () => {
  if (unsent) sendNow(unsent, true);
  await queue;
};

/** What a page typed into a project just before it was closed. @param {string} project */
export async function sendLeftovers(project) {
  await beforeCalls.sendTyping();
  for (const typed of Object.values(recall("typed") ?? {})) if (typed.project === project) sendNow(typed, false);
  await queue;
}
