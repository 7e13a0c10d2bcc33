/** One paragraph of a transcript: words to click and hear, and its editor. */
import { html, nothing } from "../../vendor/lit-html.js";
import { reactive } from "../../vendor/reactivity.js";
import { player } from "../shared/audio/player.js";
import { playButton } from "../shared/audio/player-bar.js";
import { button, checkField, focusOn, lineField, onSubmitKey, textField } from "../shared/fields.js";
import { clock } from "../shared/format.js";
import { canStart, runJob } from "../shared/job.js";
import { languageField } from "../shared/language-picker.js";
import { openedTranscript } from "../shared/projects/mirror.js";
import { attempt, call, modelNamed, state } from "../shared/state.js";
import { correct, playFrom } from "./actions.js";
import { matchesIn } from "./find.js";

/** @import { Paragraph, Word } from "../../calls.js" */
/** @import { Transcription } from "../shared/projects/mirror.js" */

const DOUBTFUL_PROBABILITY = 0.45;

const form = reactive({
  project: "",
  paragraph: 0,
  text: "",
  speaker: "",
  everywhere: false,
  language: "",
  count: "1",
});

const isDoubtful = (/** @type {Word} */ word) => word.probability < DOUBTFUL_PROBABILITY;
const isEditing = (/** @type {Paragraph} */ { id }) => form.project === state.projectId && form.paragraph === id;
export const hasDoubts = (/** @type {Paragraph} */ paragraph) => paragraph.words.some(isDoubtful);

/** What was typed in another paragraph's editor is saved first. @param {Paragraph} paragraph */
async function startEditing({ id, text, speaker }) {
  const other = openedTranscript()?.items.find(isEditing);
  if (other) await save(other, false);
  if (other && isEditing(other)) return;
  Object.assign(form, { project: state.projectId, paragraph: id, text, speaker, everywhere: false, count: "1" });
  focusOn("#paragraph-text");
}

/** @param {Paragraph} paragraph */
function close({ id }) {
  form.paragraph = 0;
  focusOn(`#item-${id} > button:last-child`);
}

/**
 * @param {Paragraph} paragraph
 * @param {boolean} isReviewed saving a paragraph, even unchanged, clears its doubts
 */
function save(paragraph, isReviewed = true) {
  const { text, speaker: name, everywhere } = form;
  return attempt(async () => {
    if (name !== paragraph.speaker)
      await correct((project) => call("name_speaker", { project, paragraph: paragraph.id, name, everywhere }));
    if (text !== paragraph.text || (isReviewed && hasDoubts(paragraph)))
      await correct((project) => call("correct", { project, paragraph: paragraph.id, text }));
    close(paragraph);
  });
}

/**
 * @param {Transcription} project
 * @param {number} index
 */
function hearAgain({ items }, index) {
  const last = items[Math.min(items.length, index + Math.max(1, Math.floor(Number(form.count)) || 1)) - 1];
  return runJob("Transcribing", async (call) => {
    await correct((project) =>
      call("hear_again", { project, first: items[index].id, last: last.id, language: form.language }),
    );
    form.paragraph = 0;
  });
}

/**
 * @param {Transcription} project
 * @param {Paragraph} paragraph
 * @param {number} index
 */
export function paragraphView(project, paragraph, index) {
  const { id, start, speaker } = paragraph;
  return html`<div class=${player.isPlaying(id) ? "item playing" : "item"} id="item-${id}" role="group" aria-label="At ${clock(start)}">
    ${playButton(`from ${clock(start)}`, id, () => playFrom(id))}
    <div class="stack body">
      <p class="byline">${clock(start)} <bdi>${speaker}</bdi></p>
      ${isEditing(paragraph) ? editorView(project, paragraph, index) : wordsView(project, paragraph)}
    </div>
    ${button(`Edit at ${clock(start)}`, () => startEditing(paragraph), { kind: "icon", icon: "edit", disabled: isEditing(paragraph) })}
  </div>`;
}

/**
 * @param {Transcription} project
 * @param {Paragraph} paragraph
 */
function wordsView({ head }, paragraph) {
  const { id, start, words, text } = paragraph;
  const now = player.isPlaying(id) ? words.findLast((word) => word.start <= start + player.position) : undefined;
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
  return html`<div class="editor stack" @keydown=${onSubmitKey(
    () => save(paragraph),
    () => close(paragraph),
  )}>
    ${textField("Text (a new line divides it)", form, "text", { rows: 3, id: "paragraph-text" })}
    ${doubts.length ? html`<p class="hint">Doubtful: <bdi>${doubts.join(" · ")}</bdi></p>` : nothing}
    <div class="fields">${lineField("Speaker from here on", form, "speaker", { placeholder: "As before" })}</div>
    ${paragraph.speaker ? checkField(`Rename ${paragraph.speaker} everywhere`, form, "everywhere") : nothing}
    <details>
      <summary>Is this in another language?</summary>
      <div class="fields bottom">
        ${languageField(form, modelNamed(project.head.model), "Choose…")} ${lineField("Paragraphs from here", form, "count", { isNumber: true })}
        ${button("Transcribe it again", () => hearAgain(project, index), { disabled: !canStart() || !form.language })}
      </div>
    </details>
    <div class="row">${button("Save", () => save(paragraph), { kind: "primary" })} ${button("Cancel", () => close(paragraph))}</div>
  </div>`;
}
