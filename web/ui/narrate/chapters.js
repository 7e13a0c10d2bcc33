/** What follows from a narration's segments: where each starts, and which chapters there are. */

/** @import { NarrationHead, SegmentView } from "../../calls.js" */
/** @import { Narration } from "../shared/projects/mirror.js" */

/** In seconds, with the end last. A segment without a take counts with its estimate. @param {SegmentView[]} segments */
export function startsOf(segments) {
  const starts = [0];
  for (const [index, { current, takes, estimate, pause_after }] of segments.entries())
    starts.push(starts[index] + (current === null ? estimate : takes[current].seconds) + pause_after);
  return starts;
}

/**
 * @param {NarrationHead} head
 * @param {number} chapter
 */
export const chapterTitle = (head, chapter) => head.chapters[chapter] || `Part ${chapter + 1}`;

/** Those that still have text. @param {Narration} project */
export function chaptersOf({ head, items }) {
  const groups = Map.groupBy(
    items.filter(({ text }) => text),
    ({ chapter }) => chapter,
  );
  return Array.from(groups, ([index, segments]) => ({ index, title: chapterTitle(head, index), segments }));
}
