/** A project's cast, pace, pauses, checking, author and pronunciation dictionary. */
import { html, nothing } from "../../vendor/lit-html.js";
import { reactive } from "../../vendor/reactivity.js";
import { audioContext, player } from "../shared/audio/player.js";
import { button, focusOn, lineField, onSubmitKey, selectField } from "../shared/fields.js";
import { runJob, whyCannotStart } from "../shared/job.js";
import { languageField } from "../shared/language-picker.js";
import { preferences } from "../shared/preferences.js";
import { panel } from "../shared/projects/parts.js";
import { checkerField, checkSwitch, defaultOptions, ownOf, paceFields } from "../shared/speech-options.js";
import { attempt, call, modelNamed } from "../shared/state.js";
import { castingOf, cloningModelField, modelOf, voiceChoices, voiceSelect } from "../shared/voices/picker.js";
import { coverView } from "./cover.js";
import { DIALOGUE, roleTitle, voiceName } from "./roles.js";

/** @import { Narration } from "../shared/projects/mirror.js" */
/** @typedef {{written: string, said: string, scope?: string}} Entry */

export const RESPELLING_HINT = "Spell it as it sounds, with the stress in capitals, as in shiv-AWN, or give /IPA/.";

/** @type {[string, string][]} */
export const SCOPES = Object.entries({ this: "This project", all: "This and all new projects" });

const form = reactive({
  ...defaultOptions(false),
  /** A new voice for each role that has been given one, by "role:NAME". @type {Record<string, string>} */
  cast: {},
  /** @type {Entry[]} */
  entries: [],
  author: "",
  /** @type {Record<string, string>} */
  pauses: {},
});

const NO_VOICE = "none";
const PAUSES = Object.entries({
  sentence: "After a sentence",
  paragraph: "After a paragraph",
  heading: "After a heading",
  scene: "At a scene break",
});

/** @param {Narration} project */
export function fillSettings({ head }) {
  const { language = "", speed = 1, quality = "balanced", dictionary = {}, ...others } = head.options;
  const entries = Object.entries(dictionary).map(([written, said]) => ({
    written,
    said,
    scope: preferences.dictionary[written] === said ? "all" : "this",
  }));
  const own = Object.fromEntries(Object.entries(others).map(([name, value]) => [name, String(value)]));
  Object.assign(form, { language, speed: String(speed), quality, own, check: head.check, cast: {}, entries });
  form.author = head.author;
  form.pauses = Object.fromEntries(Object.entries(head.pauses).map(([kind, seconds]) => [kind, `${seconds}`]));
}

/** The narrator's, once the settings are applied. @param {Narration} project */
function modelIn({ head }) {
  return form.cast["role:"] ? modelOf(form.cast["role:"]) : modelNamed(head.cast[""].model);
}

/** Puts entries into the dictionary that new projects start from, or takes them out of it. @param {Entry[]} entries */
export function share(entries) {
  const shared = new Map(Object.entries(preferences.dictionary));
  for (const { written, said, scope } of entries) {
    if (scope === "all") shared.set(written.trim(), said.trim());
    else if (shared.get(written.trim()) === said.trim()) shared.delete(written.trim());
  }
  preferences.dictionary = Object.fromEntries(shared);
}

/** @param {Record<string, string>} typed */
function pausesIn(typed) {
  const filled = Object.entries(typed).filter(([, text]) => text.trim());
  const wrong = filled.find(([, text]) => !/^\s*(\d+[.,]?|\d*[.,]\d+)\s*$/.test(text));
  if (wrong) throw new Error(`“${wrong[1]}” is not the length of a pause. Give seconds, as in 0.5.`);
  return Object.fromEntries(filled.map(([kind, text]) => [kind, Number(text.replace(",", "."))]));
}

function bookView() {
  const look = (/** @type {string} */ kind) => ({ id: `pause-${kind}`, placeholder: "As usual", isNumber: true });
  return html`<fieldset>
      <legend>Pauses, in seconds</legend>
      <div class="fields pauses">${PAUSES.map(([kind, label]) => lineField(label, form.pauses, kind, look(kind)))}</div>
    </fieldset>
    <div class="row bottom">${lineField("Author", form, "author")} ${coverView()}</div>`;
}

/** @param {Narration} project */
function apply(project) {
  const { id, head } = project;
  return attempt(async () => {
    const filled = form.entries.filter(({ written, said }) => written.trim() || said.trim());
    const dictionary = Object.fromEntries(filled.map(({ written, said }) => [written.trim(), said.trim()]));
    const { language, speed, quality, check } = form;
    const ownNames = modelNamed(head.cast[""].model)?.options.map(({ name }) => name) ?? [];
    const cleared = Object.fromEntries(ownNames.map((name) => [name, undefined]));
    const shared = { language: language || undefined, speed: Number(speed), quality, dictionary };
    const options = { ...head.options, ...cleared, ...shared, ...ownOf(form.own, modelIn(project)) };
    const recast = Object.entries(form.cast).filter(([, choice]) => choice && choice !== NO_VOICE);
    const cast = Object.fromEntries(recast.map(([key, choice]) => [key.slice("role:".length), castingOf(choice)]));
    const book = { author: form.author.trim(), pauses: pausesIn(form.pauses) };
    const { transcriber } = preferences;
    await call("configure", { project: id, head: { options, check, transcriber, ...book }, cast });
    if (form.cast[`role:${DIALOGUE}`] === NO_VOICE) await call("end_dialogue", { project: id });
    share(filled);
    panel.name = "";
  });
}

/**
 * @param {string} project
 * @param {Entry} entry
 */
export function audition(project, { written, said }) {
  audioContext();
  return runJob("Speaking", async (call) => {
    const audio = await call("audition", { project, written: written.trim(), said: said.trim() });
    player.toggleClip(audio, written, () => audio);
  });
}

function addEntry() {
  focusOn(`#written-${form.entries.push({ written: "", said: "", scope: "this" }) - 1}`);
}

/**
 * @param {string} project
 * @param {Entry} entry
 * @param {number} index
 */
function entryView(project, entry, index) {
  const remove = () => form.entries.splice(index, 1);
  return html`<div class="entry">
    ${lineField("Written", entry, "written", { id: `written-${index}`, placeholder: "Siobhan" })}
    ${lineField("Said as", entry, "said", { id: `said-${index}`, placeholder: "shiv-AWN" })}
    ${selectField("Use it in", entry, "scope", SCOPES, { id: `scope-${index}` })}
    ${button(`Hear entry ${index + 1}`, () => audition(project, entry), { kind: "icon", icon: "play", disabled: whyCannotStart() || (!entry.said.trim() && "Type how it is said first.") })}
    ${button(`Remove entry ${index + 1}`, remove, { kind: "icon", icon: "trash" })}
  </div>`;
}

/** @param {Narration} project */
export function settingsView(project) {
  const { cast } = project.head;
  const model = modelIn(project);
  const roles = Object.entries(cast).map(([name, role], index) => {
    /** @type {import("../shared/fields.js").Choice[]} */
    const choices = [["", `${voiceName(role)} (as now)`], ...voiceChoices()];
    if (name === DIALOGUE) choices.splice(1, 0, [NO_VOICE, "The narrator"]);
    return voiceSelect(roleTitle(name), form.cast, `role:${name}`, choices, { id: `cast-${index}` });
  });
  const isBook = project.head.kind === "narration";
  if (isBook && !cast[DIALOGUE]) {
    const look = { id: "cast-dialogue" };
    roles.push(
      voiceSelect("Quoted dialogue", form.cast, `role:${DIALOGUE}`, [["", "The narrator"], ...voiceChoices()], look),
    );
  }
  return html`<div class="stack" @keydown=${onSubmitKey(() => apply(project))}>
    <fieldset><legend>Cast</legend><div class="fields">${roles} ${cloningModelField(Object.values(form.cast))}</div></fieldset>
    <div class="fields">${languageField(form, model, "Automatic")} ${paceFields(form, model)} ${checkerField(form)}</div>
    ${checkSwitch(form)} ${isBook ? bookView() : nothing}
    <fieldset>
      <legend>Pronunciations</legend>
      <div class="stack tight">
        ${form.entries.map((entry, index) => entryView(project.id, entry, index))}
        <div class="row">${button("Add a word", addEntry)}<span class="hint">${RESPELLING_HINT}</span></div>
      </div>
    </fieldset>
    <div class="row foot">
      ${button("Apply", () => apply(project), { kind: "primary" })} ${button("Cancel", () => (panel.name = ""))}
      <span class="hint">Only the segments that change will need a new take.</span>
    </div>
  </div>`;
}
