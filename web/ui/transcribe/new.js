/** The Transcribe tab before a project is open: the form for a new one, and the list. */
import { html, nothing } from "../../vendor/lit-html.js";
import { shallowReactive } from "../../vendor/reactivity.js";
import { button, checkField, lineField, onSubmitKey, pickButton } from "../shared/fields.js";
import { describeBytes } from "../shared/format.js";
import { runJob, whyCannotStart, workOn } from "../shared/job.js";
import { languageField, languageName } from "../shared/language-picker.js";
import { modelField, modelTerms } from "../shared/model-picker.js";
import { preferences } from "../shared/preferences.js";
import { createProject, openNewProject, projectList } from "../shared/projects/list.js";
import { refreshProjects } from "../shared/projects/mirror.js";
import { modelNamed, show } from "../shared/state.js";
import { startDictating } from "./dictation.js";

const form = shallowReactive({
  /** @type {File | undefined} */
  recording: undefined,
  language: "",
  prompt: "",
  translate: false,
});

/** @param {File} [file] */
export function chooseRecording(file) {
  form.recording = file;
  show("Transcribe");
}

/** @param {string} title */
function newProject(title) {
  const model = modelNamed(preferences.transcriber);
  const settings = {
    language: languageName(form.language, model) && form.language,
    prompt: form.prompt.trim() || undefined,
    translate: Boolean(form.translate && model?.translates),
  };
  return { title, model: preferences.transcriber, settings };
}

async function transcribe() {
  const file = form.recording;
  if (!file) return;
  const onEvent = (/** @type {string} */ id) => {
    form.recording = undefined;
    workOn(id);
    openNewProject("transcript", id);
  };
  const options = { ...newProject(file.name.replace(/\.\w{2,4}$/, "")), onEvent };
  await runJob("Transcribing", (call) => call("transcribe_file", options, file));
  await refreshProjects().catch(() => {}); // an engine that cannot start has just been reported
}

async function dictate() {
  const id = await createProject("transcript", "Preparing", (call) =>
    call("create_dictation", newProject("Dictation")),
  );
  if (id) await startDictating(id);
}

function sourceView() {
  const { recording } = form;
  if (recording) {
    return html`<div class="row spread">
      <p><strong dir="auto">${recording.name}</strong> <span class="hint">${describeBytes(recording.size)}</span></p>
      ${button("Remove the file", () => chooseRecording(), { kind: "icon", icon: "close" })}
    </div>`;
  }
  return html`<div class="drop">
    <p>Drop an interview, a lecture or a video. It is transcribed on this device.</p>
    <div class="row">
      ${pickButton("Choose a recording", ([file]) => chooseRecording(file), { icon: "open" })}
      ${button("Dictate", dictate, { icon: "microphone", disabled: whyCannotStart() })}
    </div>
  </div>`;
}

export function newTranscriptView() {
  const { recording } = form;
  const model = modelNamed(preferences.transcriber);
  const disabled = whyCannotStart() || (!recording && "Choose a recording first.");
  return html`<h2>Transcribe a recording</h2>
    <div class="card stack" @keydown=${onSubmitKey(() => disabled || transcribe())}>
      ${sourceView()}
      <div class="fields">${modelField("Model", "transcriber")} ${languageField(form, model, "Detect")}</div>
      ${lineField("Names and terms", form, "prompt", { placeholder: "Optional: spelled as they should be written" })}
      ${model?.translates ? checkField("Translate into English", form, "translate") : nothing} ${modelTerms(preferences.transcriber)}
      <div class="row">${button("Transcribe", transcribe, { kind: "primary", disabled })}</div>
    </div>
    ${projectList("transcript", "Your transcripts", "Transcripts are saved in this browser as they are made, and listed here.")}`;
}
