/** Transcribing what the open transcript still lacks. */

import { runJob, whyCannotStart } from "../shared/job.js";
import { openedTranscript, refreshProjects } from "../shared/projects/mirror.js";
import { state } from "../shared/state.js";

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
