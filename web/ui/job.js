/** Runs the page's one job at a time, and shows its progress. */
import { html, nothing } from "../vendor/lit-html.js";
import { createEngine } from "../vocoloco.js";
import { describeBytes, describeSeconds } from "./format.js";
import { messageOf, redraw, refreshModels, state } from "./state.js";

/** @typedef {import("../vocoloco.js").Progress} Progress */
/** @typedef {{signal: AbortSignal, onProgress: (progress: Progress) => void}} Controls */
/** @typedef {Progress & {at: number}} Timed */

/** @type {{activity: string, abort: AbortController, first?: Timed, latest?: Timed} | undefined} */
let job;

export function isBusy() {
  return Boolean(job) || state.isUpdating;
}

export function canStart() {
  return Boolean(state.device) && !isBusy();
}

/**
 * @param {string} activity shown while the GPU works, such as "Speaking"
 * @param {(engine: Awaited<ReturnType<typeof createEngine>>, controls: Controls) => Promise<void>} work
 */
export async function runJob(activity, work) {
  if (!canStart()) return;
  const abort = new AbortController();
  job = { activity, abort };
  state.problem = "";
  redraw();
  try {
    await work(await createEngine(), { signal: abort.signal, onProgress });
  } catch (error) {
    if (!abort.signal.aborted) state.problem = messageOf(error);
  }
  job = undefined;
  redraw();
  await refreshModels();
}

/** @param {Progress} progress */
function onProgress(progress) {
  if (!job) return;
  const { latest } = job;
  job.latest = { ...progress, at: performance.now() };
  const continues = latest?.stage === progress.stage && latest.total === progress.total && latest.done <= progress.done;
  if (!continues) job.first = job.latest;
  redraw();
}

export function jobView() {
  if (!job) return nothing;
  const { activity, abort, first, latest } = job;
  return html`<div class="card stack">
    <p role="status">${first && latest ? describe(activity, first, latest) : "Preparing…"}</p>
    <div class="row">
      <progress aria-label="Progress" value=${latest?.total ? latest.done / latest.total : nothing}></progress>
      <button type="button" @click=${() => abort.abort()}>Cancel</button>
    </div>
  </div>`;
}

/**
 * @param {string} activity
 * @param {Timed} first the stage's first report
 * @param {Timed} latest
 */
function describe(activity, first, { stage, model, done, total, at }) {
  const seconds = (at - first.at) / 1000;
  const left = seconds > 1 && done > first.done ? ((total - done) * seconds) / (done - first.done) : 0;
  const timeLeft = left >= 1 ? `, about ${describeSeconds(left)} left` : "";
  if (stage === "compute") return `${activity}: ${Math.floor(100 * done)}%${timeLeft}`;
  const verb = stage === "download" ? "Downloading" : "Loading";
  return `${verb} ${model}: ${describeBytes(done)} of ${describeBytes(total)}${timeLeft}`;
}
