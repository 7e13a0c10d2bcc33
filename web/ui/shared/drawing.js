/** Draws the page again whenever reactive state that it read has changed. */
import { effect } from "../../vendor/reactivity.js";

/** @type {Promise<void> | undefined} */
let pending;

/** Changes that are made together are drawn together, before the browser next paints. @param {() => void} draw */
export function keepDrawn(draw) {
  const scheduler = () => {
    pending ??= Promise.resolve().then(() => {
      pending = undefined;
      run();
    });
  };
  const run = effect(draw, { scheduler });
}

/** Resolves once the page shows the changes made so far, for what needs their elements. */
export async function drawn() {
  await undefined; // a watcher may hear of a change before the drawing does
  await pending;
}
