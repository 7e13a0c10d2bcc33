/** The Transcribe tab before a project is open: the form for a new one, and the list. */
import { html, nothing } from "../../vendor/lit-html.js";
import { shallowReactive } from "../../vendor/reactivity.js";
import { button, checkField, lineField, onSubmitKey, pickButton } from "../shared/fields.js";
import { describeBytes } from "../shared/format.js";
import { canStart } from "../shared/job.js";
import { languageField, languageName } from "../shared/language-picker.js";
import { modelField, modelTerms } from "../shared/model-picker.js";
import { preferences } from "../shared/preferences.js";
import { createProject, projectList } from "../shared/projects/list.js";
import { modelNamed, show } from "../shared/state.js";
import { listen } from "./actions.js";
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

/** @param {File} [file] none for dictation */
async function start(file) {
  const model = modelNamed(preferences.transcriber);
  const settings = {
    language: languageName(form.language, model) && form.language,
    prompt: form.prompt.trim() || undefined,
    translate: Boolean(form.translate && model?.translates),
  };
  const title = file?.name.replace(/\.\w{2,4}$/, "") ?? "Dictation";
  const id = await createProject("transcript", "Reading the recording", (call) =>
    call("create_transcript", { title, model: preferences.transcriber, settings }, file),
  );
  if (!id) return;
  if (file) form.recording = undefined;
  await (file ? listen(id) : startDictating(id));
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
      ${button("Dictate", () => start(), { icon: "microphone", disabled: !canStart() })}
    </div>
  </div>`;
}

export function newTranscriptView() {
  const { recording } = form;
  const model = modelNamed(preferences.transcriber);
  const isReady = canStart() && Boolean(recording);
  return html`<h2>Transcribe a recording</h2>
    <div class="card stack" @keydown=${onSubmitKey(() => isReady && start(recording))}>
      ${sourceView()}
      <div class="fields">${modelField("Model", "transcriber")} ${languageField(form, model, "Detect")}</div>
      ${lineField("Names and terms", form, "prompt", { placeholder: "Optional: spelled as they should be written" })}
      ${model?.translates ? checkField("Translate into English", form, "translate") : nothing} ${modelTerms(preferences.transcriber)}
      <div class="row">${button("Transcribe", () => start(recording), { kind: "primary", disabled: !isReady })}</div>
    </div>
    ${projectList("transcript", "Your transcripts", "Transcripts are saved in this browser as they are made, and listed here.")}`;
}
