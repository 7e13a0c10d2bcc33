/** The Narrate tab before a project is open: the form for a new one, and the list. */
import { html } from "../../vendor/lit-html.js";
import { reactive } from "../../vendor/reactivity.js";
import { button, lineField, onSubmitKey, pickButton, textField } from "../shared/fields.js";
import { counted } from "../shared/format.js";
import { whyCannotManage } from "../shared/job.js";
import { languageField } from "../shared/language-picker.js";
import { drafts, preferences } from "../shared/preferences.js";
import { projectList } from "../shared/projects/list.js";
import { insertMenu } from "../shared/speech-options.js";
import { attempt, call, show } from "../shared/state.js";
import { offerView } from "../shared/voices/offer.js";
import { modelOf, voiceChoices, voiceField, voiceSelect } from "../shared/voices/picker.js";
import { create } from "./actions.js";
import { contentsView } from "./contents.js";
import { castView, emptyVoicing, encodingView, footView, languageNote, voicingOf } from "./form.js";

/** @import { Inspection } from "../../calls.js" */

const TYPING_MILLISECONDS = 500;
// A pasted text may have a colon after any word.
const MAX_SPEAKERS = 24;

/** @param {boolean} check */
const emptyForm = (check) => ({
  ...emptyVoicing(check),
  author: "",
  /** Whether each chapter of a file is to be read. @type {boolean[]} */
  ticks: [],
  encoding: "",
  /** Without one, it has the pasted text. @type {File | undefined} */
  file: undefined,
  /** @type {Inspection | undefined} */
  inspection: undefined,
});
const form = reactive(emptyForm(true));
let typing = 0;

const speakers = () => form.inspection?.speakers.slice(0, MAX_SPEAKERS) ?? [];

/** @param {File} [file] */
export function chooseDocument(file) {
  Object.assign(form, emptyForm(form.check), { file });
  show("Narrate");
  if (file || drafts.narration.trim()) inspect();
}

function inspect() {
  const { file } = form;
  return attempt(async () => {
    try {
      const inspection = await call(
        "inspect_source",
        { encoding: form.encoding || undefined },
        file ?? drafts.narration,
      );
      if (file !== form.file) return;
      form.inspection = inspection;
      form.title ||= inspection.title;
      form.author ||= inspection.author;
      form.ticks = inspection.chapters.map(({ is_matter }) => !is_matter);
      form.language ||= (file && inspection.language) || "";
    } catch (error) {
      if (file === form.file && !form.inspection) form.file = undefined;
      throw error;
    }
  });
}

function onTyping() {
  clearTimeout(typing);
  typing = setTimeout(inspect, TYPING_MILLISECONDS);
}

async function start() {
  clearTimeout(typing);
  const { file } = form;
  const firstLine = drafts.narration.trim().split("\n", 1)[0];
  const book = {
    title: form.title.trim() || [...firstLine.replace(/^#+ */, "")].slice(0, 50).join(""),
    author: form.author.trim() || undefined,
    chapters: file && form.ticks.flatMap((isTicked, index) => (isTicked ? [index + 1] : [])),
    encoding: form.encoding || undefined,
  };
  const voicing = voicingOf(form, speakers(), form.inspection?.language);
  if (!(await create({ kind: "narration", ...book, ...voicing }, file ?? drafts.narration))) return;
  if (!file) drafts.narration = "";
  Object.assign(form, emptyForm(form.check));
}

function sourceView() {
  const { file, inspection } = form;
  if (!file) {
    const placeholder = "Paste a chapter or a whole book, or drop a Word, EPUB, PDF, ODT, Markdown or text file.";
    return html`${textField("Text", drafts, "narration", { rows: 8, placeholder, onChange: onTyping })}
      <div class="row spread">
        ${pickButton("Open a file", ([picked]) => chooseDocument(picked), { icon: "open" })}
        ${insertMenu("narration", modelOf(preferences.voice))}
      </div>`;
  }
  if (!inspection) return html`<p class="drop" role="status">Reading the file…</p>`;
  const { chapters, characters, preview } = inspection;
  return html`<div class="row spread">
      <p><strong dir="auto">${file.name}</strong>
        <span class="hint">${counted(chapters.length, "chapter")}, ${counted(characters, "character")}</span></p>
      ${button("Remove the file", () => chooseDocument(), { kind: "icon", icon: "close" })}
    </div>
    <p class="preview" dir="auto">${preview}</p>
    ${contentsView(inspection, form.ticks)} ${encodingView(form, inspection, { onChange: inspect })}`;
}

export function newNarrationView() {
  const hasNoChapter = form.file && form.ticks.length > 0 && !form.ticks.includes(true);
  const disabled =
    whyCannotManage() ||
    (hasNoChapter && "Tick a chapter first.") ||
    (!(form.file ? form.inspection : drafts.narration.trim()) && "Give a text or a file first.");
  const dialogue = voiceSelect("Quoted dialogue", form, "dialogue", [["", "The narrator"], ...voiceChoices()]);
  return html`<h2>Narrate a text</h2>
    ${offerView()}
    <div class="card stack" @keydown=${onSubmitKey(() => disabled || start())}>
      ${sourceView()}
      <div class="fields">
        ${lineField("Title", form, "title")} ${lineField("Author", form, "author")} ${voiceField()}
        ${languageField(form, modelOf(preferences.voice), "Automatic")}
      </div>
      ${languageNote(form.inspection?.language)} ${castView(form, speakers(), "Not a speaker")}
      ${footView(form, speakers(), dialogue, start, disabled)}
    </div>
    ${projectList("narration", "Your narrations", "Projects are saved in this browser as you work, and listed here.")}`;
}
