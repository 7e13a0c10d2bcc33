/** The Dub tab before a project is open: the form for a new one, and the list. */
import { html, nothing } from "../../vendor/lit-html.js";
import { markRaw, reactive, watch } from "../../vendor/reactivity.js";
import { castView, emptyVoicing, encodingView, footView, languageNote, voicingOf } from "../narrate/form.js";
import { button, lineField, onSubmitKey, pickButton, selectField } from "../shared/fields.js";
import { clock, counted, stemOf, trackChoices } from "../shared/format.js";
import { runJob, whyCannotManage, whyCannotStart } from "../shared/job.js";
import { languageField } from "../shared/language-picker.js";
import { modelField, modelsFor, modelTerms } from "../shared/model-picker.js";
import { preferences } from "../shared/preferences.js";
import { createProject, projectList } from "../shared/projects/list.js";
import { refreshProjects } from "../shared/projects/mirror.js";
import { modelNamed, show } from "../shared/state.js";
import { offerView } from "../shared/voices/offer.js";
import { modelOf, voiceField } from "../shared/voices/picker.js";
import { COUNTS, embedderView } from "../transcribe/speakers.js";
import { openMemo } from "../voices/memo.js";
import * as from from "./sources.js";
import { translatingView } from "./translation.js";
import { showVideo } from "./video.js";

const PREVIEW_CUES = 4;

const { sources, speakers } = from;
const form = reactive(emptyVoicing(false));

watch(
  () => from.spoken()?.language,
  (language) => (form.language = language ?? ""),
);

const usualTitle = () => stemOf(sources.video?.file.name ?? from.source()?.name ?? "");

async function start() {
  const [{ video }, spoken, source] = [sources, from.spoken(), from.source()];
  if (!spoken) return;
  const options = {
    title: form.title.trim() || usualTitle(),
    cues: spoken.cues,
    originals: from.originals()?.cues ?? [],
    notes: spoken.notes,
    originalLanguage: sources.language || (source?.isHeard || sources.translation ? source?.language : null),
    track: from.trackNumber(),
    ...voicingOf(form, speakers.value, spoken.language),
  };
  const id = await createProject("dub", "Reading the cues", (call) => call("create_dub", options, video?.file));
  if (!id) return;
  if (video) showVideo(id, video);
  from.clearSources();
  Object.assign(form, emptyVoicing(form.check));
  refreshProjects().catch(() => {});
}

/** The Voices tab shows the lines, asks for the speaker's consent, and comes back. @param {string} speaker */
async function clone(speaker) {
  const [{ video }, cues] = [sources, from.source()?.cues ?? []];
  if (!video) return;
  const onSaved = (/** @type {string} */ voice) => {
    if (speaker) form.cast = markRaw({ ...form.cast, [speaker]: voice });
    else preferences.voice = voice;
    show("Dub");
  };
  /** @type {import("../../calls.js").AudioReply | undefined} */
  let lines;
  await runJob("Finding their cleanest lines", async (call) => {
    lines = await call("speaker_lines", { cues, speaker, track: from.trackNumber() }, video.file);
  });
  if (!lines) return;
  show("Voices");
  await openMemo(lines, `${speaker || "The speaker"} in ${usualTitle()}`, onSaved);
}

/** @param {string} speaker */
function cloneButton(speaker) {
  if (!sources.video?.about.tracks.length || !from.source() || !modelsFor("cloningModel").length) return nothing;
  const look = /** @type {const} */ ({ kind: "link", disabled: whyCannotManage() });
  return button(`Clone ${speaker || "the speaker"} from the video`, () => clone(speaker), look);
}

/**
 * @param {string} name
 * @param {string} about
 * @param {string} what
 * @param {() => unknown} remove
 */
const entryView = (name, about, what, remove) => html`<div class="row spread">
  <p><strong dir="auto">${name}</strong> <span class="hint">${about}</span></p>
  ${button(`Remove the ${what}`, remove, { kind: "icon", icon: "close" })}
</div>`;

function videoView() {
  if (!sources.video) return nothing;
  const { file, about } = sources.video;
  /** @type {import("../shared/fields.js").Choice[]} */
  const subtitleTracks = [...trackChoices(about.subtitle_tracks), ["", "None of them"]];
  const audioTracks = trackChoices(about.tracks.map(({ title }) => title));
  return html`${entryView(file.name, `${clock(about.seconds)}${audioTracks.length ? "" : ", no sound"}`, "video", from.removeVideo)}
    <div class="fields">
      ${audioTracks.length > 1 ? selectField("Audio track", sources, "track", audioTracks) : nothing}
      ${subtitleTracks.length > 1 ? selectField("Its own subtitles", sources, "subtitleTrack", subtitleTracks, { onChange: from.readOwnSubtitles }) : nothing}
    </div>`;
}

/** @param {"own" | "given" | "translation"} key */
function versionView(key) {
  const version = sources[key];
  if (!version) return nothing;
  const { name, cues, file } = version;
  const about = `${counted(cues.length, "cue")}${version === from.spoken() ? "" : ", shown as the original"}`;
  const remove = () => {
    from.setSource(key, undefined);
    if (key === "own") sources.subtitleTrack = "";
  };
  const chosen = { encoding: version.chosenEncoding ?? "" };
  const onChange = () => file && key !== "own" && from.addSubtitles(file, key, chosen.encoding || undefined);
  const preview = cues.slice(0, PREVIEW_CUES).map(({ text }) => text.replaceAll("\n", " "));
  return html`${entryView(name, about, key === "translation" ? key : "subtitles", remove)}
    <p class="preview" dir="auto">${preview.join("\n")}</p>
    ${encodingView(chosen, version, { id: `${key}-encoding`, onChange })}`;
}

/** Transcribing the video, or telling apart the speakers of its subtitles. */
function listeningView() {
  if (!sources.video?.about.tracks.length || sources.reading) return nothing;
  const [source, disabled] = [from.source(), whyCannotStart()];
  /** @type {import("../shared/fields.js").Choice[]} */
  const counts = source ? COUNTS : [...COUNTS, ["", "Do not tell them apart"]];
  const view = html`<div class="stack tight">
    <div class="fields">
      ${modelField("Model", "transcriber")}
      ${languageField(sources, modelNamed(preferences.transcriber), "Detect", "Spoken language")}
      ${selectField("Speakers", sources, "speakers", counts)}
    </div>
    ${sources.speakers ? embedderView() : nothing} ${modelTerms(preferences.transcriber)}
    <div class="row">
      ${source ? button("Find the speakers", from.findSpeakers, { disabled }) : nothing}
      ${button(source ? "Transcribe it instead" : "Transcribe the video", () => from.transcribeVideo(), { kind: source ? "quiet" : "primary", disabled })}
    </div>
  </div>`;
  return source ? html`<details><summary>Listen to the video</summary>${view}</details>` : view;
}

function sourcesView() {
  const { video, given, translation, reading } = sources;
  const pickers = html`<div class="row">
    ${video ? nothing : pickButton("Choose a video", ([file]) => from.addVideo(file), { icon: "film" })}
    ${given ? nothing : pickButton("Choose subtitles", ([file]) => from.addSubtitles(file), { icon: "open" })}
  </div>`;
  if (!video && !given && !translation) {
    if (reading) return html`<p class="drop" role="status">Reading the file…</p>`;
    return html`<div class="drop"><p>Drop a video, its SRT, VTT or ASS subtitles, or both. They stay on this device.</p>${pickers}</div>`;
  }
  return html`${videoView()} ${given && translation ? nothing : versionView("own")} ${versionView("given")} ${versionView("translation")}
    ${video && given ? nothing : pickers} ${listeningView()} ${from.source() && !translation ? translatingView() : nothing}`;
}

export function newDubView() {
  const spoken = from.spoken();
  const disabled =
    whyCannotManage() ||
    (sources.reading > 0 && "The files are still being read.") ||
    (!spoken &&
      (sources.video ? "Transcribe the video, or choose subtitles, first." : "Choose a video or subtitles first."));
  const names = html`<div @change=${from.readAgain}>
    ${lineField("Speakers who are named only once", sources, "names", { placeholder: "Anna, Ben" })}
  </div>`;
  return html`<h2>Dub a video</h2>
    ${offerView()}
    <div class="card stack" @keydown=${onSubmitKey(() => disabled || start())}>
      ${sourcesView()}
      <div class="fields">
        ${lineField("Title", form, "title", { placeholder: usualTitle() })}
        <div>${voiceField()} ${speakers.value.length ? nothing : cloneButton("")}</div>
        ${languageField(form, modelOf(preferences.voice), "Automatic")}
      </div>
      ${languageNote(spoken?.language)} ${castView(form, speakers.value, "The main voice", cloneButton)}
      ${footView(form, speakers.value, names, start, disabled)}
    </div>
    ${projectList("dub", "Your dubs", "Projects are saved in this browser as you work, and listed here.")}`;
}
