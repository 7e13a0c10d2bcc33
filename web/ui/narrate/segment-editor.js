/** Editing one segment: its text, its spoken form, its voice and seed, and its takes. */
import { html, nothing } from "../../vendor/lit-html.js";
import { reactive, watch } from "../../vendor/reactivity.js";
import { audioContext, player } from "../shared/audio/player.js";
import { playButton } from "../shared/audio/player-bar.js";
import { announce } from "../shared/dock.js";
import { button, focusOn, lineField, onSubmitKey, textField } from "../shared/fields.js";
import { canStart, isWorkingOn } from "../shared/job.js";
import { openedNarration } from "../shared/projects/mirror.js";
import { insertMenu } from "../shared/speech-options.js";
import { attempt, call, modelNamed, state } from "../shared/state.js";
import { castingOf, voiceChoices, voiceSelect } from "../shared/voices/picker.js";
import { addressOf, clipOf, playFrom, render } from "./actions.js";
import { roleName } from "./settings.js";

/** @import { SegmentView } from "../../calls.js" */
/** @import { Narration } from "../shared/projects/mirror.js" */

// `speaker` is "role:NAME", or a voice that is not yet in the cast.
const untouched = { text: "", spoken: "", speaker: "", seed: "" };
const form = reactive({ project: "", segment: 0, ...untouched });

export const isEditing = (/** @type {SegmentView} */ { id }) => form.project === state.projectId && form.segment === id;
export const canRetake = () => canStart() || isWorkingOn(state.projectId);
const editedSegment = () => openedNarration()?.items.find(isEditing);

/** What was typed in another segment's editor is saved first. @param {SegmentView} segment */
export async function startEditing(segment) {
  const other = editedSegment();
  if (other && !(await save(other))) return;
  fill(segment);
  focusOn("#segment-text");
}

/** @param {SegmentView} segment */
function fieldsOf({ text, spoken, speaker, seed }) {
  return { text, spoken, speaker: `role:${speaker}`, seed: String(seed) };
}

/** @param {SegmentView} segment */
function fill(segment) {
  Object.assign(untouched, fieldsOf(segment));
  Object.assign(form, untouched, { project: state.projectId, segment: segment.id });
}

// A new pronunciation, or another tab, can change the open segment. Saving must not undo that.
watch(editedSegment, (/** @type {SegmentView | undefined} */ segment) => {
  if (!segment) return;
  const latest = fieldsOf(segment);
  for (const key of /** @type {const} */ (["text", "spoken", "speaker", "seed"]))
    if (form[key] === untouched[key]) form[key] = latest[key];
  Object.assign(untouched, latest);
});

/** @param {SegmentView} segment */
function close(segment) {
  form.segment = 0;
  focusOn(`#item-${segment.id} .text`);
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
    const due = await call("retake_segment", addressOf(segment));
    const latest = editedSegment();
    if (latest?.id === segment.id) form.seed = String(latest.seed);
    renderAndHear(segment, due);
  });
}

/**
 * @param {SegmentView} segment
 * @returns {Promise<boolean>} whether all was saved
 */
async function save(segment) {
  audioContext();
  const { text, spoken, speaker, seed } = form;
  /** @type {number[]} */
  const due = [];
  await attempt(async () => {
    if (!text.trim()) throw new Error("The text is empty. Type some, or press Remove.");
    if (speaker !== `role:${segment.speaker}`)
      due.push(...(await call("recast_segment", { ...addressOf(segment), speaker: await role(speaker) })));
    if (seed !== String(segment.seed))
      due.push(...(await call("retake_segment", { ...addressOf(segment), seed: Number(seed) })));
    if (text !== segment.text) due.push(...(await call("rewrite_segment", { ...addressOf(segment), text })));
    if (spoken !== segment.spoken) due.push(...(await call("respell_segment", { ...addressOf(segment), spoken })));
    close(segment);
    // A project that has never been rendered should not start a download because of an edit.
    if (due.length && segment.takes.length) renderAndHear(segment, [...new Set(due)]);
  });
  return !isEditing(segment);
}

/** The name of the role for a choice, which is added to the cast if it is a voice. @param {string} choice */
async function role(choice) {
  if (choice.startsWith("role:")) return choice.slice("role:".length);
  const casting = castingOf(choice);
  let name = casting.voice ?? casting.preset ?? casting.model ?? "";
  while (Object.hasOwn(openedNarration()?.head.cast ?? {}, name)) name += "′";
  await call("configure", { project: state.projectId, head: {}, cast: { [name]: casting } });
  return name;
}

/** @param {SegmentView} segment */
function remove(segment) {
  return attempt(async () => {
    const address = addressOf(segment);
    await call("remove_segment", address);
    announce("Removed the segment.", () => call("restore_segment", address));
  });
}

/**
 * @param {Narration} project
 * @param {SegmentView} segment
 */
export function editorView(project, segment) {
  const { cast } = project.head;
  const inCast = Object.values(cast).map(({ model, voice_name, preset }) =>
    voice_name ? `${preset ? "preset" : "voice"}:${voice_name}` : `model:${model}`,
  );
  /** @type {[string, string][]} */
  const roles = Object.entries(cast).map(([name, role]) => [
    `role:${name}`,
    `${name || "Narrator"}: ${roleName(role)}`,
  ]);
  const spokenLabel = segment.is_spoken_edited ? "Spoken as (edited; empty it to go back)" : "Spoken as";
  return html`<div class="editor stack" @keydown=${onSubmitKey(
    () => save(segment),
    () => close(segment),
  )}>
    ${textField("Written", form, "text", { id: "segment-text" })}
    ${textField(spokenLabel, form, "spoken", { id: "segment-spoken" })}
    <div class="fields">
      ${voiceSelect("Speaker", form, "speaker", [...roles, ...voiceChoices().filter(([value]) => !inCast.includes(value))])}
      ${lineField("Seed", form, "seed", { id: "segment-seed", isNumber: true })}
    </div>
    <div class="row">
      ${button("Save", () => save(segment), { kind: "primary" })} ${button("Cancel", () => close(segment))}
      ${button("New take", () => retake(segment), { icon: "again", disabled: !canRetake() || !segment.spoken || Boolean(segment.problem) })}
      <span class="grow"></span>
      ${insertMenu("segment-text", modelNamed(cast[segment.speaker].model))} ${button("Remove", () => remove(segment), { kind: "danger" })}
    </div>
    ${segment.takes.length ? html`<ol class="takes" aria-label="Takes">${segment.takes.map((_, index) => takeView(project, segment, index))}</ol>` : nothing}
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
    fill(editedSegment() ?? segment);
  };
  const remarks = [
    take.text !== segment.text && `“${take.text}”`,
    !take.is_usable && "another voice or setting",
    ...take.faults.map((fault) => fault.message),
  ];
  return html`<li>
    ${playButton(`take ${index + 1}`, key, play)}
    <p class="grow">Take ${index + 1} <span class="hint">${[`${take.seconds.toFixed(1)} s`, ...remarks].filter(Boolean).join(" · ")}</span></p>
    ${index === segment.current ? html`<span class="chip good">In use</span>` : button(`Use take ${index + 1}`, () => attempt(choose), { kind: "quiet", disabled: !take.is_usable })}
  </li>`;
}
