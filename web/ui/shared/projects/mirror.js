/** The page's copy of the open project. Python owns it, and sends each change. */

import { shallowReactive } from "../../../vendor/reactivity.js";
import { inEveryTab, onNews, tellOtherTabs } from "../other-tabs.js";
import { attempt, call, messageOf, show, state } from "../state.js";
import { sendLeftovers } from "./outbox.js";

/** @import { NarrationHead, Paragraph, ProjectChange, SegmentView, Summary, TranscriptionHeadView } from "../../../calls.js" */

/**
 * @template Head, Item
 * @typedef {{id: string, head: Head, items: Item[], revision: number, undos: number, redos: number}} Project
 */
/** @typedef {Project<NarrationHead, SegmentView>} Narration */
/** @typedef {Project<TranscriptionHeadView, Paragraph>} Transcription */

const REFRESH_MILLISECONDS = 200;

/** Shallow, since a book has tens of thousands of items. A change replaces the project, and shares what it left alone. */
export const mirror = shallowReactive({
  /** @type {Project<NarrationHead | TranscriptionHeadView, SegmentView | Paragraph> | undefined} */
  project: undefined,
  /** Undefined until they are known. @type {Summary[] | undefined} */
  summaries: undefined,
});
/** Settles when the project in the address has been opened. */
export let opening = Promise.resolve();
let isWatching = false;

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
  watchProjects(); // first, or a change that is made at once would be missed
  opening = attempt(async () => {
    try {
      await sendLeftovers(id);
      const { head, put, revision, undos, redos } = await call("open_project", { project: id });
      if (head && state.projectId === id) mirror.project = { id, head, items: put, revision, undos, redos };
    } catch (error) {
      if (state.projectId === id) show(state.tab);
      throw error;
    }
  });
}

export const refreshProjects = inEveryTab("projects", async () => (mirror.summaries = await call("projects")));

export function watchProjects() {
  if (isWatching) return;
  isWatching = true;
  call("watch_projects", { onEvent: apply });
  let isDue = false;
  const refreshSoon = () => {
    if (isDue) return;
    isDue = true;
    setTimeout(() => {
      isDue = false;
      const project = mirror.project?.id;
      if (document.hidden || !project || state.isErased) return;
      call("refresh_project", { project }).catch((error) => (state.problem = messageOf(error)));
    }, REFRESH_MILLISECONDS);
  };
  onNews("project", (id) => id === state.projectId && refreshSoon());
  document.addEventListener("visibilitychange", refreshSoon);
}

/** As Project.apply does in Python. @param {ProjectChange} change */
function apply({ id, head, put, drop, after, ...counts }) {
  tellOtherTabs("project", id);
  const { project } = mirror;
  if (project?.id !== id) return;
  const unplaced = new Map(put.map((item) => [item.id, item]));
  const items = project.items.map((item) => {
    const changed = unplaced.get(item.id);
    return changed && unplaced.delete(item.id) ? changed : item;
  });
  let previous = after;
  for (const item of put) {
    if (unplaced.has(item.id)) items.splice(items.findIndex((other) => other.id === previous) + 1, 0, item);
    previous = item.id;
  }
  mirror.project = {
    id,
    head: head ?? project.head,
    items: items.filter((item) => !drop.includes(item.id)),
    ...counts,
  };
}
