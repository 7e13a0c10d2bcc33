/** Dictation: at each pause, what was said is added to the transcript's recording and transcribed. */
import { watch } from "../../vendor/reactivity.js";
import { Recorder } from "../shared/audio/microphone.js";
import { isWorkingOn } from "../shared/job.js";
import { announce } from "../shared/notice.js";
import { refreshProjects } from "../shared/projects/mirror.js";
import { attempt, call, show, state } from "../shared/state.js";
import { listen } from "./actions.js";

// In the level reports of a tenth of a second each.
const SHORTEST_PHRASE = 20;
const LONGEST_PHRASE = 250;
const PAUSE = 7;
const QUIET_SHARE_OF_PEAK = 0.12;

let project = "";
/** The peaks since the last pause. @type {number[]} */
let peaks = [];
/** Phrases must be stored in order. */
let stored = Promise.resolve();

/** @type {Recorder} */
export const dictation = new Recorder((peak) => {
  peaks.push(peak);
  const isPause = Math.max(...peaks.slice(-PAUSE)) < QUIET_SHARE_OF_PEAK * Math.max(...peaks);
  if ((isPause && peaks.length >= SHORTEST_PHRASE) || peaks.length >= LONGEST_PHRASE) add(dictation.take());
}, finish);

/** @param {import("../../embedding.js").Audio} rest */
function finish(rest) {
  const target = project;
  add(rest);
  attempt(async () => {
    await stored;
    while (isWorkingOn(target)) await new Promise((ended) => watch(() => isWorkingOn(target), ended, { once: true }));
    if (await dropIfEmpty(target)) announce("No words were heard, so the dictation was not kept.");
  });
}

/** @param {string} id */
async function dropIfEmpty(id) {
  const isDropped = await call("end_dictation", { project: id });
  if (isDropped && state.projectId === id) {
    const { problem } = state;
    show("Transcribe");
    state.problem = problem; // which leaving the project has cleared
  }
  await refreshProjects();
  return isDropped;
}

/** @param {import("../../embedding.js").Audio} audio */
function add(audio) {
  const target = project;
  peaks = [];
  if (!audio.samples.length) return;
  stored = stored.then(() =>
    attempt(async () => {
      await call("add_dictation", { project: target }, audio);
      listen(target); // if it is already running, it goes on to this
    }),
  );
}

/** @param {string} projectId */
export async function startDictating(projectId) {
  project = projectId;
  if (!(await dictation.start())) await dropIfEmpty(projectId);
}
