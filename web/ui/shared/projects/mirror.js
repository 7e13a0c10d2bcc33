/** The page's copy of the open project. Python owns it, and sends each change. */

import { shallowReactive } from "../../../vendor/reactivity.js";
import { attempt, call, show, state } from "../state.js";

/** @import { NarrationHead, Paragraph, ProjectChange, SegmentView, Summary, TranscriptionHeadView } from "../../../calls.js" */

/**
 * @template Head, Item
 * @typedef {{id: string, head: Head, items: Item[]}} Project
 */
/** @typedef {Project<NarrationHead, SegmentView>} Narration */
/** @typedef {Project<TranscriptionHeadView, Paragraph>} Transcription */

/** Shallow, since a book has tens of thousands of items. A change replaces the project, and shares what it left alone. */
export const mirror = shallowReactive({
  /** @type {Project<NarrationHead | TranscriptionHeadView, SegmentView | Paragraph> | undefined} */
  project: undefined,
  /** Undefined until they are known. @type {Summary[] | undefined} */
  summaries: undefined,
});
/** Settles when the project in the address has been opened. */
export let opening = Promise.resolve();

export function opened() {
  return mirror.project?.id === state.projectId ? mirror.project : undefined;
}

export function openedNarration() {
  const found = opened();
  return found && found.head.kind !== "transcript" ? /** @type {Narration} */ (found) : undefined;
}

export function openedTranscript() {
  const found = opened();
  return found?.head.kind === "transcript" ? /** @type {Transcription} */ (found) : undefined;
}

/** @param {string} id "" for none */
export function openProject(id) {
  mirror.project = undefined;
  if (!id) {
    if (mirror.summaries) refreshProjects();
    return;
  }
  opening = attempt(async () => {
    try {
      const { head, put } = await call("open_project", { project: id });
      if (head && state.projectId === id) mirror.project = { id, head, items: put };
    } catch (error) {
      if (state.projectId === id) show(state.tab);
      throw error;
    }
  });
}

export async function refreshProjects() {
  mirror.summaries = await call("projects");
}

export function watchProjects() {
  call("watch_projects", { onEvent: apply });
  // Another tab may have changed things.
  document.addEventListener("visibilitychange", () => {
    const project = mirror.project?.id;
    if (!document.hidden && project && !state.isErased) attempt(() => call("refresh_project", { project }));
  });
}

/** As Project.apply does in Python. @param {ProjectChange} change */
function apply({ id, head, put, drop, after }) {
  const { project } = mirror;
  if (project?.id !== id) return;
  const known = new Set(project.items.map((item) => item.id));
  const replaced = new Map(put.map((item) => [item.id, item]));
  const items = project.items.map((item) => replaced.get(item.id) ?? item);
  let previous = after;
  for (const item of put) {
    if (!known.has(item.id)) items.splice(items.findIndex((other) => other.id === previous) + 1, 0, item);
    previous = item.id;
  }
  mirror.project = { id, head: head ?? project.head, items: items.filter((item) => !drop.includes(item.id)) };
}
