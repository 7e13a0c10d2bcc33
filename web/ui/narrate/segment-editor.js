/** Editing one segment: its text, its spoken form, its voice and seed, and its takes. */
import { html, nothing } from "../../vendor/lit-html.js";
import { reactive } from "../../vendor/reactivity.js";
import { requireTimes, timeFields } from "../dub/times.js";
import { audioContext, player } from "../shared/audio/player.js";
import { playButton } from "../shared/audio/player-bar.js";
import { button, focusOn, lineField, onSubmitKey, textField } from "../shared/fields.js";
import { isWorkingOn, whyCannotStart } from "../shared/job.js";
import { announce } from "../shared/notice.js";
import {
  closeEditor,
  editor,
  formOver,
  isEditing,
  openEditor,
  partsInEditor,
  type,
} from "../shared/projects/editor.js";
import { openedNarration } from "../shared/projects/mirror.js";
import { insertMenu } from "../shared/speech-options.js";
import { attempt, beforeCalls, call, modelNamed, state } from "../shared/state.js";
import { voiceSelect } from "../shared/voices/picker.js";
import { addressOf, render, renderAndPlay } from "./actions.js";
import { clipOf, playFrom } from "./playback.js";
import { roleFor, speakerChoices } from "./roles.js";

/** @import { SegmentView } from "../../calls.js" */
/** @import { Narration } from "../shared/projects/mirror.js" */

/** What is not in the project: a voice that has yet to join the cast, a seed that is no number, and a replaced spoken form. */
const aside = reactive({ voice: "", seed: "", spoken: "" });

export const whyCannotRetake = () => !isWorkingOn(state.projectId) && whyCannotStart();

/** @param {SegmentView} segment */
export async function startEditing(segment) {
  const [other] = partsInEditor(openedNarration()?.items);
  if (other) await save(other);
  if (other && isEditing(other)) return;
  Object.assign(aside, { voice: "", seed: "", spoken: "" });
  openEditor("edit_segment", segment);
  focusOn("#segment-text");
}

/**
 * @param {SegmentView} segment
 * @param {string} key
 * @param {string} value
 */
function onInput(segment, key, value) {
  if (key === "voice") aside.voice = value.startsWith("role:") ? "" : value;
  if (key === "seed") aside.seed = /^\s*\d{0,15}\s*$/.test(value) ? "" : value;
  if (key === "text" && segment.is_spoken_edited && !("spoken" in editor.fields)) aside.spoken = segment.spoken;
  if (key === "voice" && !aside.voice) type({ speaker: value.slice("role:".length) });
  if (key === "seed" && !aside.seed && value.trim()) type({ seed: Number(value) });
  if (key === "text" || key === "spoken") type({ [key]: value });
}

async function takeInAside() {
  if (aside.seed) throw new Error(`The seed is “${aside.seed}”. Give a whole number.`);
  requireTimes();
  if (aside.voice) type({ speaker: await roleFor(aside.voice) });
  aside.voice = "";
}

/**
 * @param {SegmentView} segment
 * @param {number[]} due
 */
function renderAndHear(segment, due) {
  if (due.length) render(state.projectId, due);
  if (isWorkingOn(state.projectId) && !player.isActive) playFrom(segment.id, { isAlone: true });
}

/** @param {SegmentView} segment */
export function retake(segment) {
  audioContext();
  return attempt(async () => {
    if (isEditing(segment)) await takeInAside();
    await beforeCalls.sendTyping();
    const parts = isEditing(segment) ? partsInEditor(openedNarration()?.items) : [];
    const due = await call("retake_segment", addressOf(segment));
    renderAndHear(segment, due.length ? [...new Set([...due, ...parts.map(({ id }) => id)])] : due);
  });
}

/** @param {SegmentView} segment */
function save(segment) {
  audioContext();
  if ((editor.fields.text ?? segment.text).trim() === "") return remove(segment);
  return attempt(async () => {
    await takeInAside();
    const isChanged = Object.keys(editor.fields).length > 0;
    const due = await closeEditor();
    focusOn(`#item-${segment.id} .text`);
    // A project that has never been rendered should not start a download because of an edit.
    if (isChanged && segment.takes.length) renderAndHear(segment, due);
  });
}

/** @param {SegmentView} segment */
function cancel(segment) {
  return attempt(async () => {
    await closeEditor({});
    if (openedNarration()?.items.some(({ id, text }) => id === segment.id && !text))
      await call("remove_segments", { project: state.projectId, segments: [segment.id] });
    focusOn(`#item-${segment.id} .text`);
  });
}

/**
 * @param {SegmentView} segment
 * @param {boolean} [isParagraph] the rest of its paragraph goes too
 */
function remove(segment, isParagraph = false) {
  return attempt(async () => {
    // Undo should bring back some words, and not the emptied text.
    const { typing } = editor;
    await closeEditor(editor.fields.text?.trim() === "" ? {} : editor.fields);
    const items = openedNarration()?.items ?? [];
    let first = items.findIndex(({ id }) => id === segment.id);
    let last = Math.max(
      first,
      items.findLastIndex((one) => one.typing === typing),
    );
    while (isParagraph && continues(items[first - 1], items[first])) first--;
    while (isParagraph && continues(items[last], items[last + 1])) last++;
    const segments = items.slice(first, last + 1).map(({ id }) => id);
    const neighbour = items[last + 1] ?? items[first - 1];
    await call("remove_segments", { project: state.projectId, segments });
    announce(`Removed the ${isParagraph ? "paragraph" : "segment"}. Undo brings it back.`);
    focusOn(neighbour ? `#item-${neighbour.id} .text` : ".toolbar [aria-label=Undo]");
  });
}

/** Whether they are in one paragraph. @type {(one?: SegmentView, next?: SegmentView) => boolean} */
const continues = (one, next) => one?.chapter === next?.chapter && !one?.is_last_in_paragraph;

/**
 * Each choice saves what has been typed first.
 * @param {Narration} project
 * @param {SegmentView} segment
 */
function paragraphMenu({ id: project, items }, segment) {
  const last = partsInEditor(items).at(-1) ?? segment;
  const insert = async (/** @type {boolean} */ isBefore) => {
    await closeEditor();
    const id = await call("insert_paragraph", { project, segment: isBefore ? segment.id : last.id, isBefore });
    await startEditing({ ...segment, id });
  };
  const end = async (/** @type {boolean} */ ends) => {
    await closeEditor();
    await call("end_paragraph", { project, segment: last.id, ends });
    focusOn(`#item-${segment.id} .text`);
  };
  const split = () => {
    const { value, selectionStart } = /** @type {HTMLTextAreaElement} */ (document.getElementById("segment-text"));
    const halves = [value.slice(0, selectionStart).trim(), value.slice(selectionStart).trim()];
    if (!halves.every(Boolean)) return end(true);
    onInput(segment, "text", halves.join("\n\n"));
    return save(segment);
  };
  const canJoin = last.is_last_in_paragraph && items[items.indexOf(last) + 1]?.chapter === last.chapter;
  const choices = Object.entries({
    "Insert a paragraph before": () => insert(true),
    "Insert a paragraph after": () => insert(false),
    "Split it at the cursor": split,
    ...(canJoin && { "Join it to the next": () => end(false) }),
    "Delete the paragraph": () => remove(segment, true),
  });
  const choose = (/** @type {{target: HTMLSelectElement}} */ { target }) => {
    const [, act] = choices[target.selectedIndex - 1];
    target.value = "";
    attempt(act);
  };
  return html`<select class="compact" aria-label="Change the paragraph" @change=${choose}>
    <option value="">Paragraph…</option>
    ${choices.map(([text]) => html`<option>${text}</option>`)}
  </select>`;
}

/** @param {SegmentView} segment */
function renderOnwards(segment) {
  audioContext();
  return attempt(async () => {
    await takeInAside();
    await closeEditor();
    const project = openedNarration();
    if (project) renderAndPlay(project, project.items.slice(project.items.findIndex(({ id }) => id === segment.id)));
  });
}

/**
 * @param {Narration} project
 * @param {SegmentView} segment
 */
export function editorView(project, segment) {
  const { cast } = project.head;
  const spokenLabel = segment.is_spoken_edited ? "Spoken as (edited; empty it to go back)" : "Spoken as";
  const spoken = partsInEditor(project.items).map((part) => part.spoken);
  const voice = aside.voice || `role:${editor.fields.speaker ?? segment.speaker}`;
  const stored = { text: segment.text, spoken: spoken.join(" "), voice, seed: segment.seed };
  const form = formOver(stored, (key, value) => onInput(segment, key, value));
  const unspeakable = segment.problem || (!segment.spoken && "It has nothing to speak.");
  return html`<div class="editor stack" @keydown=${onSubmitKey(
    () => save(segment),
    () => cancel(segment),
  )}>
    ${textField("Written", form, "text", { id: "segment-text" })}
    ${textField(spokenLabel, form, "spoken", { id: "segment-spoken" })}
    ${aside.spoken && !segment.is_spoken_edited ? replacedView() : nothing}
    <div class="fields">
      ${voiceSelect("Speaker", form, "voice", speakerChoices(project), { id: "speaker" })}
      ${segment.slot ? timeFields(segment.slot) : nothing}
      ${lineField("Seed", form, "seed", { id: "segment-seed", isNumber: true })}
    </div>
    <div class="row">
      ${button("Save", () => save(segment), { kind: "primary" })} ${button("Cancel", () => cancel(segment))}
      ${button("New take", () => retake(segment), { icon: "again", disabled: whyCannotRetake() || unspeakable })}
      ${project.head.kind === "quick" ? nothing : button("Render from here", () => renderOnwards(segment), { disabled: whyCannotStart() })}
      <span class="grow"></span>
      ${project.head.kind === "narration" ? paragraphMenu(project, segment) : nothing}
      ${insertMenu("segment-text", modelNamed(cast[segment.speaker].model))} ${button("Remove", () => remove(segment), { kind: "danger" })}
    </div>
    ${segment.takes.length ? html`<ol class="takes" aria-label="Takes">${segment.takes.map((_, index) => takeView(project, segment, index))}</ol>` : nothing}
  </div>`;
}

function replacedView() {
  return html`<div class="note row" role="status">
    <p>The new text replaces the spoken form that you had written: <bdi>“${aside.spoken}”</bdi></p>
    ${button("Keep that spoken form", () => type({ spoken: aside.spoken }))}
  </div>`;
}

/**
 * @param {Narration} project
 * @param {SegmentView} segment
 * @param {number} index
 */
function takeView(project, segment, index) {
  const [take, key] = [segment.takes[index], `${segment.id}/${index}`];
  const play = () =>
    player.toggleClip(key, `Take ${index + 1}`, async () => (await clipOf(project, segment, index)).audio);
  const choose = async () => {
    await call("choose_take", { ...addressOf(segment), take: index });
    focusOn("#segment-text");
  };
  const remarks = [
    take.text !== segment.text && `“${take.text}”`,
    take.obstacle && "no longer fits",
    ...take.faults.map((fault) => fault.message),
  ];
  return html`<li>
    ${playButton(`take ${index + 1}`, key, play)}
    <p class="grow">Take ${index + 1} <span class="hint">${[`${take.seconds.toFixed(1)} s`, ...remarks].filter(Boolean).join(" · ")}</span></p>
    ${index === segment.current ? html`<span class="chip good">In use</span>` : button(`Use take ${index + 1}`, () => attempt(choose), { kind: "quiet", disabled: take.obstacle })}
  </li>`;
}
