/** Editing one segment: its text, its spoken form, its voice and seed, and its takes. */
import { html, nothing } from "../../vendor/lit-html.js";
import { reactive } from "../../vendor/reactivity.js";
import { audioContext, player } from "../shared/audio/player.js";
import { playButton } from "../shared/audio/player-bar.js";
import { button, focusOn, lineField, onSubmitKey, textField } from "../shared/fields.js";
import { isWorkingOn, whyCannotStart } from "../shared/job.js";
import { announce } from "../shared/notice.js";
import { closeEditor, editor, formOver, isEditing, isInEditor, openEditor, type } from "../shared/projects/editor.js";
import { openedNarration } from "../shared/projects/mirror.js";
import { insertMenu } from "../shared/speech-options.js";
import { attempt, beforeCalls, call, modelNamed, state } from "../shared/state.js";
import { castingOf, voiceChoices, voiceSelect } from "../shared/voices/picker.js";
import { addressOf, clipOf, playFrom, render } from "./actions.js";
import { roleName } from "./settings.js";

/** @import { SegmentView } from "../../calls.js" */
/** @import { Narration } from "../shared/projects/mirror.js" */

/** What is not in the project: a voice that has yet to join the cast, a seed that is no number, and a replaced spoken form. */
const aside = reactive({ voice: "", seed: "", spoken: "" });

export const whyCannotRetake = () => !isWorkingOn(state.projectId) && whyCannotStart();

/** @param {SegmentView} segment */
export async function startEditing(segment) {
  const other = openedNarration()?.items.find(isEditing);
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
  if (aside.voice) type({ speaker: await role(aside.voice) });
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
    const parts = (isEditing(segment) && openedNarration()?.items.filter(isInEditor)) || [];
    const due = await call("retake_segment", addressOf(segment));
    renderAndHear(segment, due.length ? [...new Set([...due, ...parts.map(({ id }) => id)])] : due);
  });
}

/** @param {SegmentView} segment */
function save(segment) {
  audioContext();
  if (editor.fields.text?.trim() === "") return remove(segment);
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
    focusOn(`#item-${segment.id} .text`);
  });
}

/** Adds a voice to the cast, and gives the name of its role. @param {string} choice */
async function role(choice) {
  const casting = castingOf(choice);
  let name = casting.voice ?? casting.preset ?? casting.model ?? "";
  while (Object.hasOwn(openedNarration()?.head.cast ?? {}, name)) name += "′";
  await call("configure", { project: state.projectId, head: {}, cast: { [name]: casting } });
  return name;
}

/** @param {SegmentView} segment */
function remove(segment) {
  return attempt(async () => {
    // Undo should bring back some words, and not the emptied text.
    const { typing } = editor;
    await closeEditor(editor.fields.text?.trim() === "" ? {} : editor.fields);
    const items = openedNarration()?.items ?? [];
    const segments = items.filter((one) => one.id === segment.id || one.typing === typing).map(({ id }) => id);
    const index = items.findIndex(({ id }) => id === segment.id);
    const neighbour = items[index + segments.length] ?? items[index - 1];
    await call("remove_segments", { project: state.projectId, segments });
    announce("Removed the segment. Undo brings it back.");
    focusOn(neighbour ? `#item-${neighbour.id} .text` : ".toolbar [aria-label=Undo]");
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
  const spoken = project.items.filter(isInEditor).map((part) => part.spoken);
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
      ${voiceSelect("Speaker", form, "voice", [...roles, ...voiceChoices().filter(([value]) => !inCast.includes(value))], { id: "speaker" })}
      ${lineField("Seed", form, "seed", { id: "segment-seed", isNumber: true })}
    </div>
    <div class="row">
      ${button("Save", () => save(segment), { kind: "primary" })} ${button("Cancel", () => cancel(segment))}
      ${button("New take", () => retake(segment), { icon: "again", disabled: whyCannotRetake() || unspeakable })}
      <span class="grow"></span>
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
