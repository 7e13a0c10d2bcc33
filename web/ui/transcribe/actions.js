/** Transcribing, correcting and playing the open transcript. */

import { player } from "../shared/audio/player.js";
import { clock } from "../shared/format.js";
import { runJob, whyCannotStart } from "../shared/job.js";
import { follow } from "../shared/projects/long-list.js";
import { openedTranscript, refreshProjects } from "../shared/projects/mirror.js";
import { call, state } from "../shared/state.js";

// Between two paragraphs, a longer silence is skipped.
const LONGEST_GAP_SECONDS = 2;

/** Goes on for as long as dictation adds to the recording. @param {string} project */
export async function listen(project) {
  if (whyCannotStart()) return;
  const hasMore = () => state.projectId === project && openedTranscript()?.head.is_finished === false;
  await runJob(
    "Transcribing",
    async (call) => {
      do await call("listen", { project });
      while (hasMore());
    },
    { stop: "Stop", project },
  );
  await refreshProjects().catch(() => {}); // an engine that cannot start has just been reported
}

/**
 * @param {number} paragraphId
 * @param {number} [time] in the recording; by default the paragraph's start
 */
export function playFrom(paragraphId, time) {
  return player.play(async function* (signal) {
    /** @type {number | undefined} */
    let previous;
    for (let id = paragraphId; !signal.aborted; ) {
      const project = openedTranscript();
      const index = project?.items.findIndex((paragraph) => paragraph.id === id) ?? -1;
      if (!project || index < 0) return;
      const [{ start, end }, next] = project.items.slice(index, index + 2);
      const stop = Math.max(end, Math.min(next?.start ?? Number.POSITIVE_INFINITY, end + LONGEST_GAP_SECONDS));
      const audio = await call("recording_audio", { project: project.id, start, stop });
      const [before, key] = [previous, id];
      const from = id === paragraphId ? (time ?? start) - start : 0;
      yield { audio, key, from, label: `${clock(start)} +`, onStart: () => follow(before, key) };
      if (!next) return;
      [previous, id] = [id, next.id];
    }
  });
}
