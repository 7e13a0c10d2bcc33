/** Dictation: at each pause, what was said is added to the transcript's recording and transcribed. */
import { Recorder } from "../shared/audio/microphone.js";
import { attempt, call } from "../shared/state.js";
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
}, add);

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
export function startDictating(projectId) {
  project = projectId;
  return dictation.start();
}
