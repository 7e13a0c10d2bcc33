/** Playing the open narration or dub, segment after segment, and moving about in a whole book. */
import { html, nothing } from "../../vendor/lit-html.js";
import { computed, shallowReactive, shallowRef, watch } from "../../vendor/reactivity.js";
import { tellSystem } from "../shared/audio/media-keys.js";
import { player } from "../shared/audio/player.js";
import { speedView } from "../shared/audio/speed.js";
import { button } from "../shared/fields.js";
import { clock } from "../shared/format.js";
import { isWorkingOn } from "../shared/job.js";
import { announce } from "../shared/notice.js";
import { preferences } from "../shared/preferences.js";
import { follow, reveal } from "../shared/projects/long-list.js";
import { openedNarration } from "../shared/projects/mirror.js";
import { call } from "../shared/state.js";
import { chapterTitle, startsOf } from "./chapters.js";

/** @import { SegmentView } from "../../calls.js" */
/** @import { Narration } from "../shared/projects/mirror.js" */

// A dub played without its video skips most of a long silence.
const LONGEST_GAP_SECONDS = 1;
const SKIP_SECONDS = 15;
// Within so long of a chapter's start, "Previous" goes to the chapter before.
const JUST_BEGUN_SECONDS = 3;

/** The segment that is heard, or awaited, and the speed that it was fetched at. */
const heard = shallowReactive({ id: 0, speed: 1 });
/** Where the slider is being held, so that the clock does not pull it from the hand. @type {{value?: number}} */
const held = shallowRef();
const items = () => openedNarration()?.items ?? [];
const starts = computed(() => startsOf(items()));
const index = computed(() => items().findIndex(({ id }) => id === heard.id));
const position = () => (starts.value[index.value] ?? 0) + (player.clip ? player.position * heard.speed : 0);

/**
 * @param {Narration} project
 * @param {SegmentView} segment
 * @param {number} take
 * @returns {Promise<import("../shared/audio/player.js").Clip>}
 */
export async function clipOf(project, segment, take, speed = 1) {
  const { words, ...audio } = await call("take_audio", { project: project.id, segment: segment.id, take, speed });
  const label = `${project.items.indexOf(segment) + 1} of ${project.items.length} ·`;
  return { audio, label, key: segment.id, words: take === segment.current ? words : undefined };
}

/**
 * On to the end, waiting for each segment that is still being made.
 * @param {number} segmentId
 * @param {{from?: number, isAlone?: boolean}} [options] `from` is a time in that segment
 */
export function playFrom(segmentId, { from = 0, isAlone = false } = {}) {
  const isBook = !isAlone && openedNarration()?.head.kind === "narration";
  const speed = isBook ? preferences.playbackSpeed : 1;
  Object.assign(heard, { id: segmentId, speed });
  return player.play(
    async function* (signal) {
      /** @type {number | undefined} */
      let previous;
      for (let id = segmentId; !signal.aborted; ) {
        const project = openedNarration();
        const at = project?.items.findIndex((segment) => segment.id === id) ?? -1;
        if (!project || at < 0) return;
        const [segment, next] = project.items.slice(at, at + 2);
        if (segment.current === null && segment.is_due) {
          if (!isWorkingOn(project.id)) return;
          await new Promise((changed) =>
            watch([openedNarration, () => isWorkingOn(project.id)], changed, { once: true }),
          );
          continue;
        }
        if (segment.current !== null) {
          const [before, end] = [previous, segment.speech_start + segment.takes[segment.current].seconds];
          const gap = next?.slot
            ? Math.max(0, Math.min(next.speech_start - end, LONGEST_GAP_SECONDS))
            : segment.pause_after;
          const onStart = () => {
            heard.id = segment.id;
            follow(before, segment.id);
          };
          const clip = await clipOf(project, segment, segment.current, speed);
          yield { ...clip, from: id === segmentId ? from / speed : 0, pause: isAlone ? 0 : gap / speed, onStart };
          previous = id;
        }
        if (!next || isAlone) return;
        id = next.id;
      }
    },
    isBook ? bookView : undefined,
  );
}

/** @param {number} seconds in the whole book */
function goTo(seconds) {
  const at = Math.max(
    0,
    starts.value.slice(0, -1).findLastIndex((start) => start <= seconds),
  );
  const [segment, project] = [items()[at], openedNarration()];
  if (!segment || !project) return;
  reveal(segment.id, "");
  if (segment.current === null && segment.is_due && !isWorkingOn(project.id))
    return announce("That part has not been rendered yet.");
  playFrom(segment.id, { from: Math.max(0, seconds - starts.value[at]) });
}

/** @param {1 | -1} step */
function jump(step) {
  const openings = starts.value.filter((_, at) => items()[at] && items()[at].chapter !== items()[at - 1]?.chapter);
  const now = position();
  const target =
    step > 0 ? openings.find((at) => at > now) : (openings.findLast((at) => at < now - JUST_BEGUN_SECONDS) ?? 0);
  if (target !== undefined) goTo(target);
}

function bookView() {
  const [now, seconds] = [held.value ?? position(), starts.value.at(-1) ?? 0];
  const hasChapters = items()[0]?.chapter !== items().at(-1)?.chapter;
  const hold = (/** @type {{target: HTMLInputElement}} */ { target }) => (held.value = target.valueAsNumber);
  const seek = (/** @type {{target: HTMLInputElement}} */ { target }) => {
    held.value = undefined;
    goTo(target.valueAsNumber);
  };
  return html`<div class="book">
    ${hasChapters ? button("Previous chapter", () => jump(-1), { kind: "icon", icon: "previous" }) : nothing}
    <input type="range" aria-label="Position in the book" aria-valuetext=${clock(now)} max=${Math.floor(seconds)}
      .value=${String(Math.floor(now))} @input=${hold} @change=${seek}>
    ${hasChapters ? button("Next chapter", () => jump(1), { kind: "icon", icon: "next" }) : nothing}
    <p class="hint time">${clock(now)} of ${clock(seconds)}</p>
    ${speedView(() => goTo(position()))}
  </div>`;
}

const isBookPlaying = () => player.isActive && player.moreControls === bookView;
const chapterHeard = computed(() => items()[index.value]?.chapter);

watch([isBookPlaying, () => player.isPaused, () => isBookPlaying() && chapterHeard.value], (now, before) => {
  const head = openedNarration()?.head;
  if (!now[0] || !head) return before[0] && tellSystem("none");
  const title = head.chapters.length > 1 ? chapterTitle(head, chapterHeard.value ?? 0) : head.title;
  tellSystem(
    player.isPaused ? "paused" : "playing",
    { title, album: head.title, artist: head.author },
    {
      play: () => player.isPaused && player.toggle(),
      pause: () => player.isPaused || player.toggle(),
      stop: () => player.stop(),
      previoustrack: () => jump(-1),
      nexttrack: () => jump(1),
      seekbackward: ({ seekOffset = SKIP_SECONDS }) => goTo(position() - seekOffset),
      seekforward: ({ seekOffset = SKIP_SECONDS }) => goTo(position() + seekOffset),
    },
  );
});
