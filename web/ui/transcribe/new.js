/** The Transcribe tab before a project is open: the form for a new one, and the list. */
import { html, nothing } from "../../vendor/lit-html.js";
import { shallowReactive } from "../../vendor/reactivity.js";
import { button, checkField, lineField, onSubmitKey, pickButton, selectField } from "../shared/fields.js";
import { describeBytes, stemOf, trackChoices } from "../shared/format.js";
import { runJob, whyCannotStart, workOn } from "../shared/job.js";
import { languageField, languageName } from "../shared/language-picker.js";
import { modelField, modelTerms } from "../shared/model-picker.js";
import { preferences } from "../shared/preferences.js";
import { createProject, openNewProject, projectList } from "../shared/projects/list.js";
import { refreshProjects } from "../shared/projects/mirror.js";
import { call, modelNamed, show, state } from "../shared/state.js";
import { startDictating } from "./dictation.js";
import { asOption, COUNTS, embedderView } from "./speakers.js";

const form = shallowReactive({
  /** @type {File[]} */
  recordings: [],
  /** Those of a lone recording. @type {import("../../calls.js").Track[]} */
  tracks: [],
  track: "",
  speakers: "",
  language: "",
  prompt: "",
  translate: false,
});

/** @param {File[]} files */
export async function chooseRecordings(files) {
  Object.assign(form, { recordings: files, tracks: [], track: "" });
  show("Transcribe");
  // A file that cannot be read is explained when it is transcribed.
  const tracks = files.length === 1 ? await call("audio_tracks", {}, files[0]).catch(() => []) : [];
  if (form.recordings === files && tracks.length > 1)
    Object.assign(form, { tracks, track: String(1 + tracks.findIndex(({ is_read }) => is_read)) });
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

/** Each file becomes a project. One that fails stays in the form, and stops no other. */
async function transcribe() {
  const [files, { model, settings }, track] = [form.recordings, newProject(""), Number(form.track) || null];
  const chosen = { model, settings: { ...settings, speakers: asOption(form.speakers) || undefined }, track };
  const problems = [];
  for (const [index, file] of files.entries()) {
    const onEvent = (/** @type {string} */ id) => {
      Object.assign(form, { recordings: form.recordings.filter((other) => other !== file), tracks: [], track: "" });
      workOn(id);
      if (files.length === 1) openNewProject("transcript", id);
      else refreshProjects();
    };
    const options = { ...chosen, title: stemOf(file.name), onEvent };
    const activity = files.length > 1 ? `Transcribing ${index + 1} of ${files.length}` : "Transcribing";
    const isDone = await runJob(activity, (call) => call("transcribe_file", options, file));
    if (!isDone && !state.problem) break; // it was stopped
    if (!isDone) problems.push(files.length > 1 ? `${file.name}: ${state.problem}` : state.problem);
  }
  if (problems.length) state.problem = problems.join(" ");
  await refreshProjects().catch(() => {}); // an engine that cannot start has just been reported
}

async function dictate() {
  const id = await createProject("transcript", "Preparing", (call) =>
    call("create_dictation", newProject("Dictation")),
  );
  if (id) await startDictating(id);
}

function sourceView() {
  const { recordings } = form;
  if (recordings.length) {
    return recordings.map(
      (file) => html`<div class="row spread">
        <p><strong dir="auto">${file.name}</strong> <span class="hint">${describeBytes(file.size)}</span></p>
        ${button("Remove the file", () => chooseRecordings(recordings.filter((other) => other !== file)), { kind: "icon", icon: "close" })}
      </div>`,
    );
  }
  return html`<div class="drop">
    <p>Drop an interview, a lecture or a video. It is transcribed on this device.</p>
    <div class="row">
      ${pickButton("Choose a recording", chooseRecordings, { icon: "open", several: true })}
      ${button("Dictate", dictate, { icon: "microphone", disabled: whyCannotStart() })}
    </div>
  </div>`;
}

function recordingFields() {
  const tracks = trackChoices(form.tracks.map(({ title }) => title));
  return html`<div class="fields">
      ${selectField("Speakers", form, "speakers", [["", "Do not tell them apart"], ...COUNTS, ["channels", "One on each channel"]])}
      ${tracks.length ? selectField(`It has ${tracks.length} audio tracks`, form, "track", tracks) : nothing}
    </div>
    ${["", "channels"].includes(form.speakers) ? nothing : embedderView()}`;
}

export function newTranscriptView() {
  const recording = form.recordings[0];
  const model = modelNamed(preferences.transcriber);
  const disabled = whyCannotStart() || (!recording && "Choose a recording first.");
  return html`<h2>Transcribe a recording</h2>
    <div class="card stack" @keydown=${onSubmitKey(() => disabled || transcribe())}>
      ${sourceView()}
      <div class="fields">${modelField("Model", "transcriber")} ${languageField(form, model, "Detect")}</div>
      ${recording ? recordingFields() : nothing}
      ${lineField("Names and terms", form, "prompt", { placeholder: "Optional: spelled as they should be written" })}
      ${model?.translates ? checkField("Translate into English", form, "translate") : nothing} ${modelTerms(preferences.transcriber)}
      <div class="row">${button("Transcribe", transcribe, { kind: "primary", disabled })}</div>
    </div>
    ${projectList("transcript", "Your transcripts", "Transcripts are saved in this browser as they are made, and listed here.")}`;
}
