/** What just happened, which the dock shows. */
import { shallowRef } from "../../vendor/reactivity.js";

const NOTICE_MILLISECONDS = 5000;

/** @type {{value?: {text: string, undo?: () => Promise<unknown>}}} */
export const notice = shallowRef();

/**
 * A notice that can be undone stays until it is dismissed.
 * @param {string} text
 * @param {() => Promise<unknown>} [undo]
 */
export function announce(text, undo) {
  const shown = { text, undo };
  notice.value = shown;
  if (!undo) setTimeout(() => notice.value === shown && dismissNotice(), NOTICE_MILLISECONDS);
}

export const dismissNotice = () => (notice.value = undefined);
