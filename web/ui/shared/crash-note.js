/**
 * A phone kills a page that uses too much memory, with no error to catch. So a note is left while
 * a job has a model loaded or loading, and one that is still there on the next visit means a crash.
 */
import { isOnlyTab } from "../../presence.js";
import { html, nothing } from "../../vendor/lit-html.js";
import { shallowRef } from "../../vendor/reactivity.js";
import { recall, remember } from "./remembered.js";
import { modelNamed } from "./state.js";

let isMarked = false;
/** The model that was loaded at the crash. */
const suspect = shallowRef("");

/** @param {string} model */
export function markLoading(model) {
  isMarked = true;
  remember("loading", model);
}

export function markSurvived() {
  if (isMarked) remember("loading", undefined);
  isMarked = false;
}

export async function lookForCrash() {
  addEventListener("pagehide", markSurvived); // closing or reloading is no crash
  const noted = recall("loading");
  if (noted && !isMarked && (await isOnlyTab())) suspect.value = noted;
}

function dismiss() {
  suspect.value = "";
  if (!isMarked) remember("loading", undefined);
}

export function crashView() {
  if (!suspect.value) return nothing;
  const smaller = modelNamed(suspect.value)?.smaller;
  return html`<div class="note row">
    <p>
      Last time, the page stopped while it was using ${suspect.value}, which usually means too little memory. It has not been
      loaded again. Close other tabs and apps${smaller ? `, or choose ${smaller}, which is smaller` : ""}.
    </p>
    <button type="button" @click=${dismiss}>Dismiss</button>
  </div>`;
}
