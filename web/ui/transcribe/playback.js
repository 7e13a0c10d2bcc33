/** Playing the open transcript's recording, paragraph after paragraph. */
import { html } from "../../vendor/lit-html.js";
import { shallowReactive } from "../../vendor/reactivity.js";
import { player } from "../shared/audio/player.js";
import { speedView } from "../shared/audio/speed.js";
import { button } from "../shared/fields.js";
import { clock } from "../shared/format.js";
import { preferences } from "../shared/preferences.js";
import { editor } from "../shared/projects/editor.js";
import { follow } from "../shared/projects/long-list.js";
import { openedTranscript } from "../shared/projects/mirror.js";
import { call } from "../shared/state.js";

// Between two paragraphs, a longer silence is skipped.
const LONGEST_GAP_SECONDS = 2;
const SKIP_SECONDS = 3;

/** Where the clip that is heard begins in the recording, the time that was asked for, and the clip's speed. */
const heard = shallowReactive({ start: 0, asked: 0, speed: 1 });
const items = () => openedTranscript()?.items ?? [];
const isPlaying = () => player.isActive && player.moreControls === controlsView;

/** In the recording. */
export const position = () => (player.clip ? heard.start + player.position * heard.speed : heard.asked);

/**
 * @param {number} paragraphId
 * @param {number} [time] in the recording; by default the paragraph's start
 */
export function playFrom(paragraphId, time = items().find(({ id }) => id === paragraphId)?.start ?? 0) {
  const speed = preferences.playbackSpeed;
  heard.asked = time;
  return player.play(async function* (signal) {
    /** @type {number | undefined} */
    let previous;
    for (let id = paragraphId; !signal.aborted; ) {
      const project = openedTranscript();
      const index = project?.items.findIndex((paragraph) => paragraph.id === id) ?? -1;
      if (!project || index < 0) return;
      const [{ start, end }, next] = project.items.slice(index, index + 2);
      const stop = Math.max(end, Math.min(next?.start ?? Number.POSITIVE_INFINITY, end + LONGEST_GAP_SECONDS));
      const audio = await call("recording_audio", { project: project.id, start, stop, speed });
      const [before, key] = [previous, id];
      const onStart = () => {
        Object.assign(heard, { start, asked: stop, speed });
        if (!editor.item) follow(before, key);
      };
      const from = id === paragraphId ? Math.max(0, time - start) / speed : 0;
      yield { audio, key, from, label: `${clock(start)} +`, onStart };
      if (!next) return;
      [previous, id] = [id, next.id];
    }
  }, controlsView);
}

/** @param {number} seconds forward, or if negative, back */
function skip(seconds) {
  const time = Math.max(0, position() + seconds);
  const paragraph = items().findLast(({ start }) => start <= time) ?? items()[0];
  if (isPlaying() && paragraph) playFrom(paragraph.id, time);
}

/** From the paragraph that is being corrected, if nothing is playing. */
function toggle() {
  const paragraph = items().find(({ id }) => id === editor.item) ?? items()[0];
  if (isPlaying()) player.toggle();
  else if (paragraph) playFrom(paragraph.id);
}

/** A transcriber's hands stay on the text, so these are keys that type nothing. */
export const playbackKeys = { f7: () => skip(-SKIP_SECONDS), f8: toggle, f9: () => skip(SKIP_SECONDS) };

function controlsView() {
  return html`<div class="book">
    ${button(`Back ${SKIP_SECONDS} seconds`, playbackKeys.f7, { kind: "icon", icon: "previous" })}
    ${button(`Forward ${SKIP_SECONDS} seconds`, playbackKeys.f9, { kind: "icon", icon: "next" })}
    <p class="hint time grow">${clock(position())} of ${clock(openedTranscript()?.head.duration ?? 0)}</p>
    ${speedView(() => skip(0))}
  </div>`;
}
