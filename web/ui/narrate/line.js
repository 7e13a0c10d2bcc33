/** One segment: its text, which is read along with, and what is wrong with its take. */
import { html, nothing } from "../../vendor/lit-html.js";
import { previewAt } from "../dub/video.js";
import { player } from "../shared/audio/player.js";
import { playButton } from "../shared/audio/player-bar.js";
import { button } from "../shared/fields.js";
import { clock } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { attempt, call } from "../shared/state.js";
import { addressOf, playFrom } from "./actions.js";
import { canRetake, editorView, isEditing, retake, startEditing } from "./line-editor.js";

/** @import { FaultView, LineView, TakeView } from "../../calls.js" */
/** @import { Narration } from "../shared/projects/mirror.js" */

const LEAD_IN_SECONDS = 0.7;
const MAX_SPEED = 1.2;

/** Going by the estimate, before there is a take. @param {LineView} line */
export const isTight = (line) => line.current === null && line.expectedSpeed > 1;

/**
 * @param {Narration} project
 * @param {LineView} line
 * @param {number} index
 */
export function lineView(project, line, index) {
  const { head, items } = project;
  const take = line.current === null ? undefined : line.takes[line.current];
  const opensChapter = head.chapters.length > 1 && items[index - 1]?.chapter !== line.chapter;
  const classes = ["item", player.isPlaying(line.id) && "playing", !take && "unmade", line.isFlagged && "flagged"];
  const play = () => (line.slot && previewAt(line.slot.start)) || playFrom(line.id);
  return html`${opensChapter ? html`<h3 class="chapter" dir="auto">${head.chapters[line.chapter] || `Part ${line.chapter + 1}`}</h3>` : nothing}
    <div class=${classes.filter(Boolean).join(" ")} id="item-${line.id}" role="group" aria-label="Segment ${index + 1}">
      ${playButton(`segment ${index + 1}`, line.id, play, !take)}
      <div class="stack body">
        ${line.slot || line.speaker ? html`<p class="byline">${line.slot ? clock(line.slot.start) : ""} <bdi>${line.speaker}</bdi></p>` : nothing}
        ${isEditing(line) ? editorView(project, line) : textView(line)}
        ${line.problem ? html`<p class="failed">${line.problem}</p>` : nothing}
        ${take && line.isFlagged ? faultsView(line, take) : nothing}
      </div>
      <p class="state">${stateView(line, take)}</p>
    </div>`;
}

/** @param {LineView} line */
function textView(line) {
  const words = player.isPlaying(line.id) ? player.clip?.words : undefined;
  const now = words?.findLastIndex((word) => word.start <= player.position);
  const text = words?.map(({ word }, index) => wordView(word, index === now)) ?? withParagraphs(line.text.trim());
  return html`<button type="button" class="text" dir="auto" title="Edit" @click=${() => startEditing(line)}>${text}</button>`;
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
 * @param {LineView} line
 * @param {TakeView | undefined} take
 */
function stateView(line, take) {
  if (isTight(line))
    return html`<span class="chip warning">${line.expectedSpeed > MAX_SPEED ? "Too long" : "Tight"}</span>`;
  if (!take) return nothing;
  const isClean = take.check === "words" && !take.faults.length;
  return html`${take.isRushed ? html`<span class="chip">Faster</span>` : nothing}
    ${take.check === "sound" ? html`<span class="chip">Words unchecked</span>` : nothing}
    ${isClean ? html`<span class="good" role="img" aria-label="Checked" title="Checked">${icon("tick")}</span>` : nothing}
    ${take.seconds.toFixed(1)} s`;
}

/**
 * @param {LineView} line
 * @param {TakeView} take
 */
function faultsView(line, take) {
  const jump = (/** @type {number} */ at) => () => playFrom(line.id, { from: at - LEAD_IN_SECONDS, isAlone: true });
  const keep = () => attempt(() => call("choose_take", { ...addressOf(line), take: line.takes.indexOf(take) }));
  return html`<div class="stack tight faults">
    ${take.faults.length ? html`<p dir="auto">${marked(line.spoken, take.faults)}</p>` : nothing}
    ${take.overrun ? html`<p>It runs ${take.overrun.toFixed(2)} s into the next cue, even when sped up. Shorten the text.</p>` : nothing}
    <div class="row">
      ${take.faults.map(({ at, message }) => button(message, jump(at), { icon: "play" }))}
      <span class="grow"></span>
      ${button("Try again", () => retake(line), { kind: "quiet", icon: "again", disabled: !canRetake() })}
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
