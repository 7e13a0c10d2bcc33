/** The selected words of a transcript: to copy as a quote, to save as a clip, or to give to a speaker. */
import { html, nothing } from "../../vendor/lit-html.js";
import { shallowRef } from "../../vendor/reactivity.js";
import { button, selectField } from "../shared/fields.js";
import { clock } from "../shared/format.js";
import { announce } from "../shared/notice.js";
import { exportFiles } from "../shared/projects/exporting.js";
import { idOf } from "../shared/projects/long-list.js";
import { openedTranscript } from "../shared/projects/mirror.js";
import { attempt, call } from "../shared/state.js";
import { names, speakerOf } from "./speakers.js";

/** @import { Transcription } from "../shared/projects/mirror.js" */
/** @typedef {[paragraph: number, word: number]} Place */

/** The first word and the last. @type {{value?: Place[]}} */
const selected = shallowRef();

/** @returns {Place} */
function placeOf(/** @type {Element} */ span) {
  return [idOf(span.closest(".item")), [...(span.parentElement?.children ?? [])].indexOf(span)];
}

document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  if (document.activeElement?.closest(".passage")) return;
  const range = openedTranscript() && selection?.isCollapsed === false ? selection.getRangeAt(0) : undefined;
  /** A selection may touch a word and hold none of it. @param {Element} span */
  const holds = (span) => {
    const part = new Range();
    part.selectNodeContents(span);
    if (range && span.contains(range.startContainer)) part.setStart(range.startContainer, range.startOffset);
    if (range && span.contains(range.endContainer)) part.setEnd(range.endContainer, range.endOffset);
    return part.toString();
  };
  const spans = range
    ? [...document.querySelectorAll(".words span")].filter((span) => range.intersectsNode(span) && holds(span))
    : [];
  selected.value = spans.length ? [spans[0], spans[spans.length - 1]].map(placeOf) : undefined;
});

function dismiss() {
  selected.value = undefined;
  getSelection()?.removeAllRanges();
}

/**
 * The selected words of each speaker's turn.
 * @param {Transcription} project
 * @param {Place[]} places
 */
function turnsOf({ items }, [first, last]) {
  const [from, to] = [first, last].map(([id]) => items.findIndex((paragraph) => paragraph.id === id));
  /** @type {{speaker: string, text: string, start: number, end: number}[]} */
  const turns = [];
  for (const paragraph of from < 0 ? [] : items.slice(from, to + 1)) {
    const words = paragraph.words.slice(
      paragraph.id === first[0] ? first[1] : 0,
      paragraph.id === last[0] ? last[1] + 1 : undefined,
    );
    if (!words.length) continue;
    const [speaker, end, before] = [speakerOf(paragraph), words[words.length - 1].end, turns.at(-1)];
    const text = words
      .map(({ word }) => word)
      .join("")
      .trim();
    if (before?.speaker === speaker) Object.assign(before, { text: `${before.text} ${text}`, end });
    else turns.push({ speaker, text, start: words[0].start, end });
  }
  return turns;
}

function unusedName() {
  let number = names.value.length + 1;
  while (names.value.includes(`Speaker ${number}`)) number++;
  return `Speaker ${number}`;
}

/** @param {Transcription} project */
export function quoteView(project) {
  const turns = selected.value ? turnsOf(project, selected.value) : [];
  if (!selected.value || !turns.length) return nothing;
  const [[first, last], form] = [selected.value, { passage: "" }];
  const copy = async () => {
    const lines = turns.map(({ speaker, text, start }) => `“${text}” (${speaker && `${speaker}, `}${clock(start)})`);
    await navigator.clipboard.writeText(lines.join("\n"));
    announce("Copied the quote.");
  };
  const [start, stop] = [turns[0].start, turns[turns.length - 1].end];
  const saveClip = () => exportFiles((call, project) => call("export_clip", { project, start, stop }));
  const give = () => {
    dismiss();
    attempt(() => call("give_words", { project: project.id, first, last, speaker: form.passage }));
  };
  /** @type {[string, string][]} */
  const choices = names.value.map((name) => [name, name]);
  return html`<div class="passage card row bottom">
    ${button("Copy the quote", () => attempt(copy))} ${button("Save the clip", saveClip, { icon: "save" })}
    ${selectField("Give the selection to", form, "passage", [["", "Choose…"], ...choices, [unusedName(), "A new speaker"]], { onChange: give })}
    ${button("Leave the selection as it is", dismiss, { kind: "icon", icon: "close" })}
  </div>`;
}
