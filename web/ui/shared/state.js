/** The state that all views share, and the way to the worker. State that one view owns is in that view's file. */

import { shallowReactive, watch } from "../../vendor/reactivity.js";
import { createEngine } from "../../vocoloco.js";
import { recall, remember } from "./remembered.js";

/** @import { Call, Controls, ModelInfo, Status } from "../../calls.js" */

// The last visit's list fills the pickers while Python starts.
const lastListing = recall("models");

/** Shallow, like everything that holds replies: a list is replaced, not changed in place. */
export const state = shallowReactive({
  tab: "Speak",
  /** The project that the tab shows, if any. */
  projectId: "",
  /** @type {ModelInfo[]} */
  models: lastListing?.build === import.meta.url ? lastListing.models : [],
  /** @type {{used: number, free: number, isPersistent: boolean} | undefined} */
  storage: undefined,
  /** The GPU's operations a second, once it has passed its check. */
  speed: 0,
  isErased: false,
  /** @type {Status | undefined} */
  device: undefined,
  /** Why nothing can run, if that is so. */
  fatal: "",
  /** Why nothing can be stored, if that is so. */
  storageProblem: "",
  /** Why the last action failed. */
  problem: "",
  /** The page is about to reload into a new build. */
  isUpdating: false,
});

/**
 * State that starts afresh when another project is opened.
 * @template {object} T
 * @param {() => T} initial
 */
export function perProject(initial) {
  const own = shallowReactive(initial());
  let owner = "";
  watch(
    () => state.projectId,
    (id) => {
      if (id && id !== owner) Object.assign(own, initial());
      owner = id || owner;
    },
  );
  return own;
}

/**
 * The address names the view, so that reloading and the Back button work.
 * @param {string} tab
 * @param {string} [projectId]
 */
export function show(tab, projectId = "") {
  const address = `#${tab}${projectId && `/${projectId}`}`;
  if (location.hash !== address) history.pushState(null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Whatever has been typed reaches the project before anything else is asked. projects/outbox.js sets this. */
export const beforeCalls = { sendTyping: async () => {} };

/** The calls of calls.d.ts, each with these controls. @type {(controls: Controls) => Call} */
export const callWith =
  (controls) =>
  async (name, ...given) => {
    given[0] = { ...given[0], ...controls };
    if (state.isErased) throw new Error("Everything has been erased. Reload the page.");
    await beforeCalls.sendTyping();
    return (await createEngine()).internalCall(name, ...given);
  };

/** For a call that is too quick to show its progress. `runJob` is for the others. */
export const call = callWith({});

/**
 * Runs a quick action, and shows its failure.
 * @param {() => Promise<unknown>} action
 */
export async function attempt(action) {
  state.problem = "";
  try {
    await action();
  } catch (error) {
    state.problem = messageOf(error);
  }
}

/** @param {string} name */
export function modelNamed(name) {
  return state.models.find((model) => model.name === name);
}

export async function refreshModels() {
  state.models = await call("models");
  remember("models", { build: import.meta.url, models: state.models });
  state.storage = await measureStorage().catch(() => undefined);
}

/** Asks the browser not to clear what is stored. The Models tab shows its answer. */
export const askToPersist = () => navigator.storage.persist?.().catch(() => {});

async function measureStorage() {
  const { usage = 0, quota = 0 } = await navigator.storage.estimate();
  return { used: usage, free: Math.max(0, quota - usage), isPersistent: await navigator.storage.persisted() };
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
