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

/** @import { LineView } from "../../calls.js" */
/** @import { Narration } from "../shared/projects/mirror.js" */

// `speaker` is "role:NAME", or a voice that is not yet in the cast.
const untouched = { text: "", spoken: "", speaker: "", seed: "" };
const form = reactive({ project: "", line: 0, ...untouched });

export const isEditing = (/** @type {LineView} */ line) => form.project === state.projectId && form.line === line.id;
export const canRetake = () => canStart() || isWorkingOn(state.projectId);
const editedLine = () => openedNarration()?.items.find(isEditing);

/** What was typed in another segment's editor is saved first. @param {LineView} line */
export async function startEditing(line) {
  const other = editedLine();
  if (other && !(await save(other))) return;
  fill(line);
  focusOn("#line-text");
}

/** @param {LineView} line */
function fieldsOf({ text, spoken, speaker, seed }) {
  return { text, spoken, speaker: `role:${speaker}`, seed: String(seed) };
}

/** @param {LineView} line */
function fill(line) {
  Object.assign(untouched, fieldsOf(line));
  Object.assign(form, untouched, { project: state.projectId, line: line.id });
}

// A new pronunciation, or another tab, can change the open segment. Saving must not undo that.
watch(editedLine, (/** @type {LineView | undefined} */ line) => {
  if (!line) return;
  const latest = fieldsOf(line);
  for (const key of /** @type {const} */ (["text", "spoken", "speaker", "seed"]))
    if (form[key] === untouched[key]) form[key] = latest[key];
  Object.assign(untouched, latest);
});

/** @param {LineView} line */
function close(line) {
  form.line = 0;
  focusOn(`#item-${line.id} .text`);
}

/**
 * @param {LineView} line
 * @param {number[]} due
 */
function renderAndHear(line, due) {
  if (due.length) render(state.projectId, due);
  if (isWorkingOn(state.projectId) && !player.isActive) playFrom(line.id, { isAlone: true });
}

/** @param {LineView} line */
export function retake(line) {
  audioContext();
  return attempt(async () => {
    const due = await call("retake_line", addressOf(line));
    const latest = editedLine();
    if (latest?.id === line.id) form.seed = String(latest.seed);
    renderAndHear(line, due);
  });
}

/**
 * @param {LineView} line
 * @returns {Promise<boolean>} whether all was saved
 */
async function save(line) {
  audioContext();
  const { text, spoken, speaker, seed } = form;
  /** @type {number[]} */
  const due = [];
  await attempt(async () => {
    if (!text.trim()) throw new Error("The text is empty. Type some, or press Remove.");
    if (speaker !== `role:${line.speaker}`)
      due.push(...(await call("recast_line", { ...addressOf(line), speaker: await role(speaker) })));
    if (seed !== String(line.seed))
      due.push(...(await call("retake_line", { ...addressOf(line), seed: Number(seed) })));
    if (text !== line.text) due.push(...(await call("rewrite_line", { ...addressOf(line), text })));
    if (spoken !== line.spoken) due.push(...(await call("respell_line", { ...addressOf(line), spoken })));
    close(line);
    // A project that has never been rendered should not start a download because of an edit.
    if (due.length && line.takes.length) renderAndHear(line, [...new Set(due)]);
  });
  return !isEditing(line);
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

/** @param {LineView} line */
function remove(line) {
  return attempt(async () => {
    const address = addressOf(line);
    await call("remove_line", address);
    announce("Removed the segment.", () => call("restore_line", address));
  });
}

/**
 * @param {Narration} project
 * @param {LineView} line
 */
export function editorView(project, line) {
  const { cast } = project.head;
  const inCast = Object.values(cast).map(({ model, voice_name, preset }) =>
    voice_name ? `${preset ? "preset" : "voice"}:${voice_name}` : `model:${model}`,
  );
  /** @type {[string, string][]} */
  const roles = Object.entries(cast).map(([name, role]) => [
    `role:${name}`,
    `${name || "Narrator"}: ${roleName(role)}`,
  ]);
  const onKey = (/** @type {KeyboardEvent} */ event) =>
    event.key === "Escape" ? close(line) : onSubmitKey(() => save(line))(event);
  const spokenLabel = line.isSpokenEdited ? "Spoken as (edited; empty it to go back)" : "Spoken as";
  return html`<div class="editor stack" @keydown=${onKey}>
    ${textField("Written", form, "text", { id: "line-text" })}
    ${textField(spokenLabel, form, "spoken", { id: "line-spoken" })}
    <div class="fields">
      ${voiceSelect("Speaker", form, "speaker", [...roles, ...voiceChoices().filter(([value]) => !inCast.includes(value))])}
      ${lineField("Seed", form, "seed", { id: "line-seed", isNumber: true })}
    </div>
    <div class="row">
      ${button("Save", () => save(line), { kind: "primary" })} ${button("Cancel", () => close(line))}
      ${button("New take", () => retake(line), { icon: "again", disabled: !canRetake() || !line.spoken || Boolean(line.problem) })}
      <span class="grow"></span>
      ${insertMenu("line-text", modelNamed(cast[line.speaker].model))} ${button("Remove", () => remove(line), { kind: "danger" })}
    </div>
    ${line.takes.length ? html`<ol class="takes" aria-label="Takes">${line.takes.map((_, index) => takeView(project, line, index))}</ol>` : nothing}
  </div>`;
}

/**
 * @param {Narration} project
 * @param {LineView} line
 * @param {number} index
 */
function takeView(project, line, index) {
  const [take, key] = [line.takes[index], `${line.id}/${index}`];
  const play = () =>
    player.toggleClip(key, `Take ${index + 1}`, async () => (await clipOf(project, line, index)).audio);
  const choose = async () => {
    await call("choose_take", { ...addressOf(line), take: index });
    fill(editedLine() ?? line);
  };
  const remarks = [
    take.text !== line.text && `“${take.text}”`,
    !take.isUsable && "another voice or setting",
    ...take.faults.map((fault) => fault.message),
  ];
  return html`<li>
    ${playButton(`take ${index + 1}`, key, play)}
    <p class="grow">Take ${index + 1} <span class="hint">${[`${take.seconds.toFixed(1)} s`, ...remarks].filter(Boolean).join(" · ")}</span></p>
    ${index === line.current ? html`<span class="chip good">In use</span>` : button(`Use take ${index + 1}`, () => attempt(choose), { kind: "quiet", disabled: !take.isUsable })}
  </li>`;
}
