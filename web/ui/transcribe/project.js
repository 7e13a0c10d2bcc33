/** An open transcript. */
import { html, nothing } from "../../vendor/lit-html.js";
import { reactive } from "../../vendor/reactivity.js";
import { addTranscript } from "../dub/sources.js";
import { button, checkField, selectField } from "../shared/fields.js";
import { clock } from "../shared/format.js";
import { isWorkingOn, whyCannotManage, whyCannotStart } from "../shared/job.js";
import { languageName } from "../shared/language-picker.js";
import { missingModelsView } from "../shared/model-picker.js";
import { announce } from "../shared/notice.js";
import { exportActions, exportFiles } from "../shared/projects/exporting.js";
import { findView, openFind } from "../shared/projects/find.js";
import { historyButtons, historyKeys } from "../shared/projects/history.js";
import { longList, revealNext } from "../shared/projects/long-list.js";
import { openedTranscript } from "../shared/projects/mirror.js";
import { notesView, openingView, panelButton, titleView, toolsView } from "../shared/projects/parts.js";
import { attempt, call, modelNamed } from "../shared/state.js";
import { listen } from "./actions.js";
import { dictation } from "./dictation.js";
import { hasDoubts, paragraphView } from "./paragraph.js";
import { playbackKeys, playFrom } from "./playback.js";
import { quoteView } from "./quote.js";
import { speakersView } from "./speakers.js";

/** @import { Options } from "../../calls.js" */
/** @import { Transcription } from "../shared/projects/mirror.js" */

const NO_TEXT = "There is no text yet.";
const STYLES = Object.entries({
  txt: "Plain text",
  docx: "Word",
  md: "Markdown",
  srt: "SRT subtitles",
  vtt: "VTT subtitles",
  json: "JSON, with word times",
});

/** @type {Omit<Options<"export_transcript">, "project">} */
const form = reactive({ style: "txt", hasTimes: false });

const nextDoubt = (/** @type {Transcription} */ { items }) => revealNext(items, hasDoubts, "button");
const playAll = (/** @type {Transcription} */ { items }) => items.length && playFrom(items[0].id);

export function transcriptKeys() {
  const project = openedTranscript();
  if (!project) return {};
  return { ...historyKeys, ...playbackKeys, "/": openFind, n: () => nextDoubt(project), " ": () => playAll(project) };
}

export function transcriptView() {
  const project = openedTranscript();
  if (!project) return openingView();
  const { id, head, items } = project;
  const notes = head.notices.map(({ start, end, message }) => `${clock(start)} to ${clock(end)}: ${message}`);
  const isWorking = isWorkingOn(id) || dictation.isOn;
  return html`${titleView(project)}
    ${toolsView(toolbar(project), { Find: () => findView("replace_all"), Speakers: () => speakersView(project), Export: () => exportView(project) })}
    ${missingModelsView([(dictation.isOn || !head.is_finished) && head.model])} ${notesView(notes)}
    ${items.length ? longList(project, (paragraph, index) => paragraphView(project, paragraph, index)) : nothing}
    ${!items.length && isWorking ? html`<p class="empty">The text appears here as it is recognised.</p>` : nothing}
    ${quoteView(project)}`;
}

/** @param {Transcription} project */
function toolbar(project) {
  const { id, head, items } = project;
  if (dictation.isOn) {
    return html`<div class="row toolbar">${button("Stop dictating", () => dictation.stop(), { kind: "primary" })} ${dictation.view()}</div>`;
  }
  const doubts = items.filter(hasDoubts).length;
  const language = languageName(head.language, modelNamed(head.model));
  const reached = head.is_finished ? "" : `${clock(head.bookmark?.position ?? 0)} of `;
  return html`<div class="row toolbar">
    ${head.is_finished || isWorkingOn(id) ? nothing : button("Transcribe the rest", () => listen(id), { kind: "primary", disabled: whyCannotStart() })}
    ${button("Play", () => playAll(project), { icon: "play", disabled: !items.length && NO_TEXT })}
    ${doubts ? html`<span class="warning-button">${button(`${doubts} to review`, () => nextDoubt(project), { icon: "flag" })}</span>` : nothing}
    <p class="hint grow" id="tally">${language ? `${language} · ` : ""}${reached}${clock(head.duration)}</p>
    ${historyButtons(project)}
    ${panelButton("Find", "search", openFind)} ${panelButton("Speakers", "person")} ${panelButton("Export", "save")}
  </div>`;
}

/** @param {Transcription} project */
function exportView({ id, head, items }) {
  const disabled = whyCannotManage() || (!items.length && NO_TEXT);
  const save = () => exportFiles((call, project) => call("export_transcript", { project, ...form }));
  const copy = async () => {
    const style = form.style === "docx" ? "txt" : form.style;
    const [{ content }] = await call("export_transcript", { project: id, ...form, style });
    await navigator.clipboard.writeText(await new Blob([content]).text());
    announce("Copied.");
  };
  return html`<div class="fields">${selectField("Format", form, "style", STYLES)}</div>
    ${["txt", "docx", "md"].includes(form.style) ? checkField("Put its time before each paragraph", form, "hasTimes") : nothing}
    ${exportActions(html`
      ${button("Save the transcript", save, { kind: "primary", icon: "save", disabled })}
      ${button("Copy", () => attempt(copy), { disabled })}
      ${button("Send to dubbing", () => addTranscript(id, head.title), { icon: "film", disabled })}`)}`;
}
