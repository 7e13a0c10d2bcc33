/** One segment: its text, which is read along with, and what is wrong with its take. */
import { html, nothing } from "../../vendor/lit-html.js";
import { previewFrom } from "../dub/video.js";
import { player } from "../shared/audio/player.js";
import { playButton } from "../shared/audio/player-bar.js";
import { button } from "../shared/fields.js";
import { clock } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { whyCannotStart } from "../shared/job.js";
import { isEditing, isInEditor } from "../shared/projects/editor.js";
import { matchesIn } from "../shared/projects/find.js";
import { attempt, call } from "../shared/state.js";
import { addressOf, renderAndPlay } from "./actions.js";
import { chapterTitle } from "./chapters.js";
import { playFrom } from "./playback.js";
import { roleTitle } from "./roles.js";
import { editorView, retake, startEditing, whyCannotRetake } from "./segment-editor.js";

/** @import { FaultView, SegmentView, TakeView } from "../../calls.js" */
/** @import { Narration } from "../shared/projects/mirror.js" */

const LEAD_IN_SECONDS = 0.7;
const MAX_SPEED = 1.2;

/** Going by the estimate, before there is a take. @param {SegmentView} segment */
export const isTight = (segment) => segment.current === null && segment.expected_speed > 1;

/**
 * @param {Narration} project
 * @param {SegmentView} segment
 * @param {number} index
 */
export function segmentView(project, segment, index) {
  if (isInEditor(segment) && !isEditing(segment)) return nothing;
  const { head, items } = project;
  const take = segment.current === null ? undefined : segment.takes[segment.current];
  const opensChapter = head.chapters.length > 1 && items[index - 1]?.chapter !== segment.chapter;
  const isPlaying = player.isPlaying(segment.id);
  const classes = [
    "item",
    isPlaying && "playing",
    !take && "unmade",
    segment.is_flagged && "flagged",
    segment.is_last_in_paragraph && "last",
  ];
  const play = () => previewFrom(segment) || playFrom(segment.id);
  return html`${opensChapter ? chapterView(project, segment.chapter) : nothing}
    <div class=${classes.filter(Boolean).join(" ")} id="item-${segment.id}" role="group" aria-label="Segment ${index + 1}">
      ${playButton(`segment ${index + 1}`, segment.id, play, !take && "It has no take yet. Render it first.")}
      <div class="stack body">
        ${segment.slot || segment.speaker ? html`<p class="byline">${segment.slot ? clock(segment.slot.start) : ""} <bdi>${segment.speaker && roleTitle(segment.speaker)}</bdi></p>` : nothing}
        ${isEditing(segment) ? editorView(project, segment) : textView(segment)}
        ${segment.original ? html`<p class="hint original" dir="auto">${segment.original}</p>` : nothing}
        ${segment.problem ? html`<p class="failed">${segment.problem}</p>` : nothing}
        ${take && segment.is_flagged ? faultsView(segment, take) : nothing}
      </div>
      <p class="state">${stateView(segment, take)}</p>
    </div>`;
}

/**
 * @param {Narration} project
 * @param {number} chapter
 */
function chapterView(project, chapter) {
  const due = project.items.filter((segment) => segment.chapter === chapter && segment.is_due);
  const look = /** @type {const} */ ({ kind: "quiet", icon: "spark", disabled: whyCannotStart() });
  return html`<div class="row spread chapter">
    <h3 dir="auto">${chapterTitle(project.head, chapter)}</h3>
    ${due.length ? button("Render this chapter", () => renderAndPlay(project, due), look) : nothing}
  </div>`;
}

/** @param {SegmentView} segment */
function textView(segment) {
  const words = player.isPlaying(segment.id) ? player.clip?.words : undefined;
  const now = words?.findLastIndex((word) => word.start <= player.position);
  const text = words?.map(({ word }, index) => wordView(word, index === now)) ?? withMatches(segment.text);
  // A drag that selects some words ends in a click too.
  const onClick = () => getSelection()?.isCollapsed !== false && startEditing(segment);
  const onKey = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    startEditing(segment);
  };
  // The text of a real button cannot be selected.
  return html`<div role="button" tabindex="0" class="text" dir="auto" title="Edit" @click=${onClick} @keydown=${onKey}>${segment.text ? text : html`<span class="hint">Empty</span>`}</div>`;
}

/** @param {string} text */
function withMatches(text) {
  const edges = [0, ...matchesIn(text).flat()];
  const parts = edges.map((start, index) => withParagraphs(text.slice(start, edges[index + 1])));
  return parts.map((part, index) => (index % 2 ? html`<mark>${part}</mark>` : part));
}

/** A heading or a short line shares its segment with the next paragraph. @param {string} text */
function withParagraphs(text) {
  return text.replace(/\s+/g, (space) => (/\n\s*\n/.test(space) ? "\n" : " "));
}

/**
 * Its space is left outside the highlight.
 * @param {string} word
 * @param {boolean} isNow
 */
function wordView(word, isNow) {
  const bare = word.trimStart();
  return html`${withParagraphs(word.slice(0, word.length - bare.length))}<span class=${isNow ? "now" : nothing}>${bare}</span>`;
}

/**
 * @param {SegmentView} segment
 * @param {TakeView | undefined} take
 */
function stateView(segment, take) {
  if (isTight(segment))
    return html`<span class="chip warning">${segment.expected_speed > MAX_SPEED ? "Too long" : "Tight"}</span>`;
  if (!take) return nothing;
  const isClean = take.check === "words" && !take.faults.length;
  return html`${take.is_rushed ? html`<span class="chip">Faster</span>` : nothing}
    ${take.check === "sound" ? html`<span class="chip">Words unchecked</span>` : nothing}
    ${isClean ? html`<span class="good" role="img" aria-label="Checked" title="Checked">${icon("tick")}</span>` : nothing}
    ${take.seconds.toFixed(1)} s`;
}

/**
 * @param {SegmentView} segment
 * @param {TakeView} take
 */
function faultsView(segment, take) {
  const jump = (/** @type {number} */ at) => () => playFrom(segment.id, { from: at - LEAD_IN_SECONDS, isAlone: true });
  const keep = () => attempt(() => call("choose_take", { ...addressOf(segment), take: segment.takes.indexOf(take) }));
  return html`<div class="stack tight faults">
    ${take.faults.length ? html`<p dir="auto">${marked(segment.spoken, take.faults)}</p>` : nothing}
    ${take.overrun ? html`<p>It runs ${take.overrun.toFixed(2)} s over, even when sped up. Shorten the text, or change the times.</p>` : nothing}
    <div class="row">
      ${take.faults.map(({ at, message }) => button(message, jump(at), { icon: "play" }))}
      <span class="grow"></span>
      ${button("Try again", () => retake(segment), { kind: "quiet", icon: "again", disabled: whyCannotRetake() })}
      ${button("Keep it", keep, { kind: "quiet", icon: "tick" })}
    </div>
  </div>`;
}

/**
 * @param {string} spoken
 * @param {FaultView[]} faults Python counts in code points, not in UTF-16 units
 */
function marked(spoken, faults) {
  const characters = [...spoken];
  const parts = [];
  let done = 0;
  for (const { start, stop } of faults.toSorted((a, b) => a.start - b.start)) {
    if (start < done) continue;
    const words = characters.slice(start, stop).join("");
    parts.push(characters.slice(done, start).join(""), html`<mark>${words || "‸"}</mark>`);
    done = stop;
  }
  return [...parts, characters.slice(done).join("")];
}
