/** Rendering, editing and playing the open narration or dub. */

import { watch } from "../../vendor/reactivity.js";
import { audioContext, player } from "../shared/audio/player.js";
import { isWorkingOn, runJob, whyCannotStart } from "../shared/job.js";
import { announce } from "../shared/notice.js";
import { createProject } from "../shared/projects/list.js";
import { follow } from "../shared/projects/long-list.js";
import { openedNarration, refreshProjects } from "../shared/projects/mirror.js";
import { call, state } from "../shared/state.js";

/** @import { Options, SegmentView } from "../../calls.js" */
/** @import { Narration } from "../shared/projects/mirror.js" */

// A dub played without its video skips most of a long silence.
const LONGEST_GAP_SECONDS = 1;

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

/** Renders what is due, and plays from the first of it. @param {Narration} project */
export function renderAndPlay(project) {
  if (whyCannotStart()) return;
  render(project.id);
  const first = project.items.find((segment) => segment.spoken && segment.current === null);
  if (first && project.head.kind !== "dub") playFrom(first.id);
}

/**
 * @param {Options<"create_narration">} options
 * @param {File | string | undefined} source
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

/**
 * @param {Narration} project
 * @param {SegmentView} segment
 * @param {number} take
 * @returns {Promise<import("../shared/audio/player.js").Clip>}
 */
export async function clipOf(project, segment, take) {
  const { words, ...audio } = await call("take_audio", { project: project.id, segment: segment.id, take });
  const label = `${project.items.indexOf(segment) + 1} of ${project.items.length} ·`;
  return { audio, label, key: segment.id, words: take === segment.current ? words : undefined };
}

/**
 * On to the end, waiting for each segment that is still being made.
 * @param {number} segmentId
 * @param {{from?: number, isAlone?: boolean}} [options] `from` is a time in that segment
 */
export function playFrom(segmentId, { from = 0, isAlone = false } = {}) {
  return player.play(async function* (signal) {
    /** @type {number | undefined} */
    let previous;
    for (let id = segmentId; !signal.aborted; ) {
      const project = openedNarration();
      const index = project?.items.findIndex((segment) => segment.id === id) ?? -1;
      if (!project || index < 0) return;
      const [segment, next] = project.items.slice(index, index + 2);
      if (segment.current === null && segment.is_due) {
        if (!isWorkingOn(project.id)) return;
        await new Promise((changed) =>
          watch([openedNarration, () => isWorkingOn(project.id)], changed, { once: true }),
        );
        continue;
      }
      if (segment.current !== null) {
        const [before, end] = [previous, (segment.slot?.start ?? 0) + segment.takes[segment.current].seconds];
        const gap = next?.slot
          ? Math.max(0, Math.min(next.slot.start - end, LONGEST_GAP_SECONDS))
          : segment.pause_after;
        const clip = await clipOf(project, segment, segment.current);
        yield {
          ...clip,
          from: id === segmentId ? from : 0,
          pause: isAlone ? 0 : gap,
          onStart: () => follow(before, segment.id),
        };
        previous = id;
      }
      if (!next || isAlone) return;
      id = next.id;
    }
  });
}
