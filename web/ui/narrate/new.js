/** The Narrate and Dub tabs before a project is open: the form for a new one, and the list. */
import { html, nothing } from "../../vendor/lit-html.js";
import { markRaw, reactive } from "../../vendor/reactivity.js";
import { button, lineField, onSubmitKey, pickButton, selectField, textField } from "../shared/fields.js";
import { counted } from "../shared/format.js";
import { whyCannotManage } from "../shared/job.js";
import { languageField, languageName } from "../shared/language-picker.js";
import { drafts, preferences } from "../shared/preferences.js";
import { projectList, TAB_OF } from "../shared/projects/list.js";
import {
  checkerField,
  checkSwitch,
  defaultOptions,
  insertMenu,
  paceFields,
  settingsOf,
  termsView,
} from "../shared/speech-options.js";
import { attempt, call, show } from "../shared/state.js";
import { offerView } from "../shared/voices/offer.js";
import {
  castingOf,
  cloningModelField,
  modelOf,
  voiceChoices,
  voiceField,
  voiceSelect,
} from "../shared/voices/picker.js";
import { distinctCast } from "../shared/voices/presets.js";
import { create } from "./actions.js";
import { contentsView } from "./contents.js";
import { DIALOGUE } from "./roles.js";

/** @import { Inspection } from "../../calls.js" */
/** @typedef {"narration" | "dub"} Kind */

const TYPING_MILLISECONDS = 500;
const MAX_SPEAKERS_SHOWN = 24;

/** @param {boolean} check */
const emptyForm = (check) => ({
  ...defaultOptions(check),
  title: "",
  author: "",
  /** Whether each chapter of a file is to be read. @type {boolean[]} */
  ticks: [],
  dialogue: "",
  encoding: "",
  /** A file, or the id of a transcript. Without one, a narration has the pasted text. @type {File | string | undefined} */
  source: undefined,
  /** @type {Inspection | undefined} */
  inspection: undefined,
  /** A voice for each speaker; "" for none of their own. @type {Record<string, string>} */
  cast: {},
});
const forms = reactive({ narration: emptyForm(true), dub: emptyForm(false) });
let typing = 0;

/**
 * @param {Kind} kind
 * @param {File | string | undefined} source
 */
export function chooseSource(kind, source) {
  forms[kind] = { ...emptyForm(forms[kind].check), source };
  show(TAB_OF[kind]);
  if (source || (kind === "narration" && drafts.narration.trim())) inspect(kind);
}

/** The options and the attachment that tell the worker what to read. @param {Kind} kind */
function sourceOf(kind) {
  const { source = drafts.narration, encoding } = forms[kind];
  const transcript = kind === "dub" && typeof source === "string" ? source : undefined;
  return {
    options: { kind, encoding: encoding || undefined, transcript },
    attachment: transcript ? undefined : source,
  };
}

/** @param {Kind} kind */
function inspect(kind) {
  const [form, { options, attachment }] = [forms[kind], sourceOf(kind)];
  return attempt(async () => {
    try {
      form.inspection = await call("inspect_source", options, attachment);
    } catch (error) {
      if (!form.inspection) form.source = undefined;
      throw error;
    }
    form.title ||= form.inspection?.title ?? "";
    form.author ||= form.inspection?.author ?? "";
    form.ticks = form.inspection?.chapters.map(({ is_matter }) => !is_matter) ?? [];
    form.language ||= (form.source && form.inspection?.language) || "";
  });
}

function onTyping() {
  clearTimeout(typing);
  typing = setTimeout(() => inspect("narration"), TYPING_MILLISECONDS);
}

/** @param {Kind} kind */
async function start(kind) {
  clearTimeout(typing);
  const [form, { options, attachment }] = [forms[kind], sourceOf(kind)];
  const cast = Object.fromEntries(rolesOf(kind).map(([name, choice]) => [name, castingOf(choice)]));
  const language = form.language || (form.inspection?.language ?? "");
  const settings = settingsOf({ ...form, language }, modelOf(preferences.voice));
  const title =
    form.title.trim() || [...drafts.narration.trim().split("\n", 1)[0].replace(/^#+ */, "")].slice(0, 50).join("");
  const { check } = form;
  const { transcriber } = preferences;
  const chapters = form.source && form.ticks.flatMap((isTicked, index) => (isTicked ? [index + 1] : []));
  const book = { author: form.author.trim() || undefined, chapters: chapters || undefined };
  if (!(await create({ ...options, ...book, title, cast, settings, check, transcriber }, attachment))) return;
  if (kind === "narration" && !form.source) drafts.narration = "";
  forms[kind] = emptyForm(check);
}

/** @param {Kind} kind */
function speakersOf(kind) {
  return forms[kind].inspection?.speakers.slice(0, MAX_SPEAKERS_SHOWN) ?? [];
}

/**
 * What the user has chosen for each speaker, or else a voice of their own.
 * @param {Kind} kind
 * @returns {Record<string, string>}
 */
function castOf(kind) {
  return Object.assign(Object.create(null), distinctCast(speakersOf(kind), preferences.voice), forms[kind].cast);
}

/** Each role's name and choice of voice, the narrator first. @param {Kind} kind */
function rolesOf(kind) {
  const cast = castOf(kind);
  const speakers = speakersOf(kind).map((name) => [name, cast[name]]);
  return [["", preferences.voice], [DIALOGUE, forms[kind].dialogue], ...speakers].filter(([, choice]) => choice);
}

/** @param {Kind} kind */
function sourceView(kind) {
  const { source, inspection } = forms[kind];
  const pick = (/** @type {string} */ text) => pickButton(text, ([file]) => chooseSource(kind, file), { icon: "open" });
  if (!source && kind === "dub") {
    return html`<div class="drop"><p>Drop an SRT, VTT or ASS file. Each cue is spoken at its time.</p>${pick("Choose subtitles")}</div>`;
  }
  if (!source) {
    const placeholder = "Paste a chapter or a whole book, or drop a Word, EPUB, PDF, ODT, Markdown or text file.";
    return html`${textField("Text", drafts, "narration", { rows: 8, placeholder, onChange: onTyping })}
      <div class="row spread">${pick("Open a file")} ${insertMenu("narration", modelOf(preferences.voice))}</div>`;
  }
  if (!inspection) return html`<p class="drop" role="status">Reading the file…</p>`;
  const { count, characters, preview, encoding, encodings } = inspection;
  return html`<div class="row spread">
      <p><strong dir="auto">${source instanceof File ? source.name : inspection.title}</strong>
        <span class="hint">${counted(count, kind === "dub" ? "cue" : "chapter")}, ${counted(characters, "character")}</span></p>
      ${button("Remove the file", () => chooseSource(kind, undefined), { kind: "icon", icon: "close" })}
    </div>
    <p class="preview" dir="auto">${preview}</p>
    ${contentsView(inspection, forms[kind].ticks)}
    ${
      encodings.length
        ? html`<p class="note">This file does not say how it is encoded. If letters look wrong above, choose another encoding.</p>
          ${selectField("Encoding", forms[kind], "encoding", [["", `The guess (${encoding})`], ...encodings], { onChange: () => inspect(kind) })}`
        : nothing
    }`;
}

/** @param {Kind} kind */
function castView(kind) {
  const speakers = speakersOf(kind);
  if (!speakers.length) return nothing;
  const cast = castOf(kind);
  const onChange = () => (forms[kind].cast = markRaw(cast));
  /** @type {import("../shared/fields.js").Choice[]} */
  const choices = [["", kind === "dub" ? "The main voice" : "Not a speaker"], ...voiceChoices()];
  return html`<fieldset>
    <legend>Cast</legend>
    <div class="fields">${speakers.map((name, index) => voiceSelect(name, cast, name, choices, { id: `cast-${index}`, onChange }))}</div>
  </fieldset>`;
}

/** @param {Kind} kind */
function languageNote(kind) {
  const [guess, model] = [forms[kind].inspection?.language, modelOf(preferences.voice)];
  if (!guess || !model || model.clones || languageName(guess, model)) return nothing;
  const known = new Intl.ListFormat("en", { type: "disjunction" }).format(model.languages.map(([, name]) => name));
  const only = model.languages.length > 1 ? "languages" : "language";
  return html`<p class="note">The text does not look like ${known}, the only ${only} of this voice. Choose another voice.</p>`;
}

/** @param {Kind} kind */
export function newNarrationView(kind) {
  const [form, isDub] = [forms[kind], kind === "dub"];
  const model = modelOf(preferences.voice);
  const choices = rolesOf(kind).map(([, choice]) => choice);
  const hasSource = form.source ? form.inspection : !isDub && drafts.narration.trim();
  const hasNoChapter = form.source && form.ticks.length > 0 && !form.ticks.includes(true);
  const disabled =
    whyCannotManage() ||
    (hasNoChapter && "Tick a chapter first.") ||
    (!hasSource && (isDub ? "Choose subtitles first." : "Give a text or a file first."));
  return html`<h2>${isDub ? "Dub a subtitle file" : "Narrate a text"}</h2>
    ${offerView()}
    <div class="card stack" @keydown=${onSubmitKey(() => disabled || start(kind))}>
      ${sourceView(kind)}
      <div class="fields">${lineField("Title", form, "title")} ${isDub ? nothing : lineField("Author", form, "author")} ${voiceField()} ${languageField(form, model, "Automatic")}</div>
      ${languageNote(kind)} ${castView(kind)} ${checkSwitch(form)}
      <details>
        <summary>More settings</summary>
        <div class="fields">${isDub ? nothing : voiceSelect("Quoted dialogue", form, "dialogue", [["", "The narrator"], ...voiceChoices()])}
          ${paceFields(form, model)} ${cloningModelField(choices)} ${checkerField(form)}</div>
      </details>
      ${termsView(form, choices.map(modelOf))}
      <div class="row">${button("Create the project", () => start(kind), { kind: "primary", disabled })}</div>
    </div>
    ${projectList(kind, isDub ? "Your dubs" : "Your narrations", "Projects are saved in this browser as you work, and listed here.")}`;
}
