/** Runs the page's one job at a time, or an export beside it, and shows their progress. */
import { html, nothing } from "../../vendor/lit-html.js";
import { shallowReactive } from "../../vendor/reactivity.js";
import { markLoading, markSurvived } from "./crash-note.js";
import { withConsent } from "./download-consent.js";
import { describeBytes, describeSeconds } from "./format.js";
import { messageOf, refreshModels, state } from "./state.js";
import { keepAwake } from "./wake-lock.js";

/** @import { Call } from "../../calls.js" */
/** @import { Progress } from "../../embedding.js" */
/** @typedef {Progress & {at: number}} Timed */

// Where a job's progress is shown: at the foot of the page, under "This device", or by a model's name.
export const IN_DOCK = "/dock";
export const IN_DEVICE = "/device";
const HELD_UP_MILLISECONDS = 8000;

/**
 * @typedef {object} Look
 * @property {string} [place]
 * @property {string} [stop] the label of the button that ends the job
 * @property {string} [project] the id of the one that it renders or transcribes
 * @property {boolean} [isExport]
 */

const idle = () =>
  shallowReactive({
    /** @type {Required<Omit<Look, "isExport">> & {activity: string, abort: AbortController} | undefined} */
    running: undefined,
    /** The stage's first report and its latest. @type {[first: Timed, latest: Timed] | undefined} */
    reports: undefined,
    /** It ticks, so that a silent download is noticed. */
    now: 0,
  });
const [job, exportJob] = [idle(), idle()];
const BUSY = "Another job is running. Wait for it, or stop it.";

/** @param {string} project */
export const isWorkingOn = (project) => job.running?.project === project;

/** For a job that has just saved a new project. Ending it now loses nothing. @param {string} project */
export function workOn(project) {
  job.running &&= { ...job.running, project, stop: "Stop" };
}

/** These four give the reason, or "" if there is none. */
export function whyBusy() {
  if (state.isUpdating) return "The page is about to update.";
  return job.running || exportJob.running ? BUSY : "";
}

/** Storage can be managed without a GPU. */
export const whyCannotManage = () => state.storageProblem || whyBusy();

/** What is finished can be exported while the rest is rendered or transcribed. */
export const whyCannotExport = () => (job.running?.project && !exportJob.running ? "" : whyCannotManage());

/** A job may start before the engine has, and then waits for it. */
export const whyCannotStart = () => state.fatal || whyCannotManage();

/**
 * @param {string} activity shown while the GPU works, such as "Speaking"
 * @param {(call: Call, own: {signal: AbortSignal, report: (done: number) => void}) => Promise<unknown>} work its calls
 *   show their progress, and can be stopped. `own` does the same for what the page does itself.
 * @param {Look} [look]
 * @returns {Promise<boolean>} whether it ran to its end
 */
export async function runJob(
  activity,
  work,
  { place = IN_DOCK, stop = "Cancel", project = "", isExport = false } = {},
) {
  if (isExport ? whyCannotExport() : whyCannotManage()) return false;
  const [slot, abort] = [isExport ? exportJob : job, new AbortController()];
  Object.assign(slot, { running: { activity, place, stop, project, abort }, reports: undefined });
  state.problem = "";
  const allowSleep = keepAwake();
  const clock = setInterval(() => (slot.now = performance.now()), HELD_UP_MILLISECONDS / 4);
  let isDone = false;
  try {
    const report = (/** @type {number} */ done) => onProgress(slot, { stage: "compute", model: "", done, total: 1 });
    const withOwn = (/** @type {Call} */ call) => work(call, { signal: abort.signal, report });
    await withConsent(withOwn, abort, (progress) => onProgress(slot, progress));
    isDone = true;
  } catch (error) {
    if (!abort.signal.aborted) state.problem = messageOf(error);
  }
  clearInterval(clock);
  allowSleep();
  if (!isExport) markSurvived();
  slot.running = undefined;
  if (!state.isErased) refreshModels().catch(() => {}); // an engine that cannot start has just been reported
  return isDone;
}

export function stopJob() {
  for (const { running } of [job, exportJob]) running?.abort.abort();
}

/**
 * @param {typeof job} slot
 * @param {Progress} progress
 */
function onProgress(slot, progress) {
  const [first, latest] = slot.reports ?? [];
  const timed = { ...progress, at: performance.now() };
  const continues = latest?.stage === progress.stage && latest.total === progress.total && latest.done <= progress.done;
  slot.reports = [first && continues ? first : timed, timed];
  if (!continues && progress.stage === "load") markLoading(progress.model);
}

/** @param {(place: string) => boolean} isHere */
export function jobView(isHere) {
  return [job, exportJob].map(({ running, reports }) =>
    running && isHere(running.place) ? progressView(running, reports) : nothing,
  );
}

/**
 * @param {NonNullable<typeof job.running>} running
 * @param {typeof job.reports} reports
 */
function progressView({ activity, stop, abort }, reports) {
  const [first, latest] = reports ?? [];
  // The figures change ten times a second, so a screen reader is told only the activity.
  return html`<div class="job">
    <span class="unseen" role="status">${activity}</span>
    <p>${first && latest ? describe(activity, first, latest) : "Preparing…"}</p>
    <progress aria-label="Progress" value=${latest?.total ? latest.done / latest.total : nothing}></progress>
    <button type="button" @click=${() => abort.abort()}>${stop}</button>
  </div>`;
}

/**
 * @param {string} activity
 * @param {Timed} first the stage's first report
 * @param {Timed} latest
 */
function describe(activity, first, { stage, model, done, total, at }) {
  const percent = `${Math.floor((100 * done) / (total || 1))}%`;
  if (stage === "wait")
    return `Waiting for another tab${model ? `, which is at ${percent} with ${model}` : " to finish or close"}`;
  const seconds = (at - first.at) / 1000;
  const left = seconds > 1 && done > first.done ? ((total - done) * seconds) / (done - first.done) : 0;
  const timeLeft = left >= 1 ? `, about ${describeSeconds(left)} left` : "";
  if (stage === "read") return `Reading the recording: ${percent}${timeLeft}`;
  if (stage === "compute") return `${activity}: ${percent}${timeLeft}`;
  const amount = `${model}: ${describeBytes(done)} of ${describeBytes(total)}`;
  if (stage === "load") return `Loading ${amount}${timeLeft}`;
  const isHeldUp = done < total && job.now - at > HELD_UP_MILLISECONDS;
  return `Downloading ${amount}${isHeldUp ? ". The server is busy or out of reach. Still trying…" : timeLeft}`;
}
