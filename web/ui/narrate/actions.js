/** Making and rendering a narration or a dub. */

import { audioContext } from "../shared/audio/player.js";
import { runJob, whyCannotStart } from "../shared/job.js";
import { announce } from "../shared/notice.js";
import { createProject } from "../shared/projects/list.js";
import { openedNarration, refreshProjects } from "../shared/projects/mirror.js";
import { state } from "../shared/state.js";
import { playFrom } from "./playback.js";

/** @import { Options, SegmentView } from "../../calls.js" */
/** @import { Narration } from "../shared/projects/mirror.js" */

/**
 * @param {string} project
 * @param {number[]} [segments] by default, all that are due
 */
export async function render(project, segments) {
  if (whyCannotStart()) return;
  const isDone = await runJob("Rendering", (call) => call("render", { project, segments }), { stop: "Stop", project });
  const finished = isDone && !segments ? openedNarration() : undefined;
  if (finished?.id === project && finished.head.kind !== "quick") {
    const flagged = finished.items.filter((segment) => segment.is_flagged).length;
    announce(flagged ? `Rendered, with ${flagged} to review.` : "Rendered.");
  }
  await refreshProjects().catch(() => {}); // an engine that cannot start has just been reported
}

/**
 * Renders what is due, and plays from the first of it.
 * @param {Narration} project
 * @param {SegmentView[]} [part] by default, the whole
 */
export function renderAndPlay(project, part) {
  if (whyCannotStart()) return;
  render(
    project.id,
    part?.map(({ id }) => id),
  );
  const first = (part ?? project.items).find((segment) => segment.spoken && segment.current === null);
  if (first && project.head.kind !== "dub") playFrom(first.id);
}

/**
 * @param {Options<"create_narration">} options
 * @param {File | string} source
 */
export async function create(options, source) {
  audioContext(); // while the click lasts
  const id = await createProject(options.kind, "Reading the text", (call) => call("create_narration", options, source));
  if (!id) return undefined;
  refreshProjects().catch(() => {});
  return openedNarration();
}

/** The options that name a segment of the open project. @param {SegmentView} segment */
export const addressOf = (segment) => ({ project: state.projectId, segment: segment.id });
