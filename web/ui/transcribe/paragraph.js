/** One paragraph of a transcript: words to click and hear, and its editor. */
import { html, nothing } from "../../vendor/lit-html.js";
import { reactive } from "../../vendor/reactivity.js";
import { player } from "../shared/audio/player.js";
import { playButton } from "../shared/audio/player-bar.js";
import { button, checkField, focusOn, lineField, onSubmitKey, textField } from "../shared/fields.js";
import { clock } from "../shared/format.js";
import { runJob, whyCannotStart } from "../shared/job.js";
import { languageField } from "../shared/language-picker.js";
import { closeEditor, editor, formOver, isEditing, isInEditor, openEditor } from "../shared/projects/editor.js";
import { matchesIn } from "../shared/projects/find.js";
import { openedTranscript } from "../shared/projects/mirror.js";
import { attempt, modelNamed } from "../shared/state.js";
import { playFrom, position } from "./playback.js";
import { hueOf, speakerOf } from "./speakers.js";

/** @import { Paragraph, Word } from "../../calls.js" */
/** @import { Transcription } from "../shared/projects/mirror.js" */

const DOUBTFUL_PROBABILITY = 0.45;

/** What is not in the project. `speaker` is the name that the paragraph had when its editor opened. */
const aside = reactive({ language: "", count: "1", speaker: "" });

const isDoubtful = (/** @type {Word} */ word) => word.probability < DOUBTFUL_PROBABILITY;
export const hasDoubts = (/** @type {Paragraph} */ paragraph) => paragraph.words.some(isDoubtful);

/** @param {Paragraph} paragraph */
async function startEditing(paragraph) {
  const other = openedTranscript()?.items.find(isEditing);
  if (other) await close(other, editor.fields);
  if (other && isEditing(other)) return;
  Object.assign(aside, { count: "1", speaker: paragraph.speaker });
  openEditor("edit_paragraph", paragraph);
  focusOn("#paragraph-text");
}

/**
 * @param {Paragraph} paragraph
 * @param {Record<string, unknown>} fields
 */
function close({ id }, fields) {
  const items = openedTranscript()?.items ?? [];
  const index = items.findIndex((item) => item.id === id);
  return attempt(async () => {
    await closeEditor(fields);
    const remaining = openedTranscript()?.items ?? [];
    const here = remaining[index] ?? remaining.at(-1);
    focusOn(here ? `#item-${here.id} > button:last-child` : ".toolbar [aria-label=Undo]");
  });
}

/** Saving a paragraph, even unchanged, clears its doubts. @param {Paragraph} paragraph */
function save(paragraph) {
  const isReviewed = hasDoubts(paragraph) || !paragraph.text;
  return close(paragraph, { ...(isReviewed && { text: paragraph.text }), ...editor.fields });
}

/**
 * @param {Transcription} project
 * @param {number} index
 */
function hearAgain({ id, items }, index) {
  const count = Math.max(1, Math.floor(Number(aside.count)) || 1) + items.filter(isInEditor).length - 1;
  const last = items[Math.min(items.length, index + count) - 1];
  return runJob("Transcribing", async (call) => {
    if (isEditing(items[index])) await closeEditor();
    await call("hear_again", { project: id, first: items[index].id, last: last.id, language: aside.language });
  });
}

/**
 * @param {Transcription} project
 * @param {Paragraph} paragraph
 * @param {number} index
 */
export function paragraphView(project, paragraph, index) {
  if (isInEditor(paragraph) && !isEditing(paragraph)) return nothing;
  const { id, start, speaker } = paragraph;
  return html`<div class=${player.isPlaying(id) ? "item playing" : "item"} id="item-${id}" role="group" aria-label="At ${clock(start)}">
    ${playButton(`from ${clock(start)}`, id, () => playFrom(id))}
    <div class=${speakerOf(paragraph) ? "stack body speaker" : "stack body"} .style=${`--hue: ${hueOf(speakerOf(paragraph))}`}>
      <p class="byline">${clock(start)} <bdi>${speaker}</bdi></p>
      ${isEditing(paragraph) ? editorView(project, paragraph, index) : wordsView(project, paragraph)}
    </div>
    ${button(`Edit at ${clock(start)}`, () => startEditing(paragraph), { kind: "icon", icon: "edit", disabled: isEditing(paragraph) && "Its editor is open." })}
  </div>`;
}

/**
 * @param {Transcription} project
 * @param {Paragraph} paragraph
 */
function wordsView({ head }, paragraph) {
  const { id, words, text } = paragraph;
  const now = player.isPlaying(id) ? words.findLast((word) => word.start <= position()) : undefined;
  const matches = matchesIn(words.map(({ word }) => word).join(""));
  let stop = 0;
  const spans = words.map((word) => {
    const bare = word.word.trimStart();
    stop += word.word.length;
    const isFound = matches.some(([from, to]) => from < stop && to > stop - bare.length);
    const classes = [word === now && "now", isDoubtful(word) && "doubtful", isFound && "found"]
      .filter(Boolean)
      .join(" ");
    // Selecting a quotation to copy must not start the player.
    const hear = () => getSelection()?.isCollapsed !== false && playFrom(id, word.start);
    return html`${bare === word.word ? "" : " "}<span class=${classes || nothing} title=${isDoubtful(word) ? "Doubtful" : nothing} @click=${hear}>${bare}</span>`;
  });
  return html`<p class="words" dir="auto" lang=${head.language === "und" ? nothing : head.language}>${words.length ? spans : text}</p>`;
}

/**
 * @param {Transcription} project
 * @param {Paragraph} paragraph
 * @param {number} index
 */
function editorView(project, paragraph, index) {
  const doubts = paragraph.words.filter(isDoubtful).map(({ word }) => word.trim());
  const form = formOver({ text: paragraph.text, speaker: paragraph.speaker, everywhere: false });
  return html`<div class="editor stack" @keydown=${onSubmitKey(
    () => save(paragraph),
    () => close(paragraph, {}),
  )}>
    ${textField("Text (a new line divides it)", form, "text", { rows: 3, id: "paragraph-text" })}
    ${doubts.length ? html`<p class="hint">Doubtful: <bdi>${doubts.join(" · ")}</bdi></p>` : nothing}
    <div class="fields">${lineField("Speaker from here on", form, "speaker", { placeholder: "As before" })}</div>
    ${aside.speaker ? checkField(`Rename ${aside.speaker} everywhere`, form, "everywhere") : nothing}
    <details>
      <summary>Is this in another language?</summary>
      <div class="fields bottom">
        ${languageField(aside, modelNamed(project.head.model), "Choose…")} ${lineField("Paragraphs from here", aside, "count", { isNumber: true })}
        ${button("Transcribe it again", () => hearAgain(project, index), { disabled: whyCannotStart() || (!aside.language && "Choose the language first.") })}
      </div>
    </details>
    <div class="row">${button("Save", () => save(paragraph), { kind: "primary" })} ${button("Cancel", () => close(paragraph, {}))}</div>
  </div>`;
}
