/** What a new dub is made from: a video, subtitles or a transcript, and perhaps a translation. They come in any order. */
import { computed, shallowReactive } from "../../vendor/reactivity.js";
import { stemOf } from "../shared/format.js";
import { runJob, whyCannotManage } from "../shared/job.js";
import { preferences } from "../shared/preferences.js";
import { refreshProjects } from "../shared/projects/mirror.js";
import { attempt, call, show } from "../shared/state.js";
import { asOption } from "../transcribe/speakers.js";

/** @import { Call, Script, VideoView } from "../../calls.js" */
/** @typedef {Script & {name: string, file?: File, chosenEncoding?: string, isHeard?: boolean}} Version */

const empty = () => ({
  /** @type {{file: File, about: VideoView} | undefined} */
  video: undefined,
  /** The numbers of the video's chosen tracks. */
  track: "",
  subtitleTrack: "",
  /** The video's own subtitles. @type {Version | undefined} */
  own: undefined,
  /** A file or a transcript, which outranks those. @type {Version | undefined} */
  given: undefined,
  /** @type {Version | undefined} */
  translation: undefined,
  /** Labels that are speakers though they occur only once, with commas between them. */
  names: "",
  speakers: "auto",
  /** What is spoken in the video, if the user says. */
  language: "",
  reading: 0,
});
export const sources = shallowReactive(empty());
export const clearSources = () => Object.assign(sources, empty());

/** The cues as the video has them, those to speak, and those to show beside these. */
export const source = () => sources.given ?? sources.own;
export const spoken = () => sources.translation ?? source();
export const originals = () => (sources.translation ? source() : sources.given && sources.own);
export const speakers = computed(() => {
  const cues = [...(spoken()?.cues ?? []), ...(originals()?.cues ?? [])];
  return [...new Set(cues.map(({ speaker }) => speaker))].filter(Boolean);
});

export const trackNumber = () => Number(sources.track) || null;
const namedSpeakers = () => sources.names.split(",").map((name) => name.trim());

/** @param {() => Promise<unknown>} read */
async function reading(read) {
  show("Dub");
  sources.reading++;
  await attempt(read);
  sources.reading--;
}

/** @param {File} file */
export const addVideo = (file) =>
  reading(async () => {
    const about = await call("inspect_video", {}, file);
    if (sources.video) removeVideo();
    const track = String(1 + about.tracks.findIndex(({ is_read }) => is_read));
    Object.assign(sources, { video: { file, about }, track, subtitleTrack: String(about.usual_subtitle_track ?? "") });
    await readOwnSubtitles();
  });

/** With whatever was made from it. */
export function removeVideo() {
  Object.assign(sources, { video: undefined, own: undefined });
  for (const key of /** @type {const} */ (["given", "translation"])) if (!sources[key]?.file) sources[key] = undefined;
}

export async function readOwnSubtitles() {
  const [{ video }, number] = [sources, Number(sources.subtitleTrack)];
  setSource("own", undefined);
  if (!video || !number) return;
  const read = async (/** @type {Call} */ call) => {
    const script = await call("track_cues", { number, cast: namedSpeakers() }, video.file);
    if (video === sources.video) setSource("own", { ...script, name: "The video's own subtitles" });
  };
  // Only one job shows its progress, and these must not wait for another.
  await (whyCannotManage() ? attempt(() => read(call)) : runJob("Reading the subtitles", read));
}

/**
 * A translation that was made here goes with the cues that it was made from.
 * @param {"own" | "given" | "translation"} key
 * @param {Version | undefined} version
 */
export function setSource(key, version) {
  const before = source();
  sources[key] = version;
  if (source() !== before && !sources.translation?.file && !sources.translation?.isHeard)
    sources.translation = undefined;
}

/**
 * @param {File} file
 * @param {"given" | "translation"} [key]
 * @param {string} [encoding]
 */
export const addSubtitles = (file, key = "given", encoding = undefined) =>
  reading(async () => {
    const script = await call("file_cues", { cast: namedSpeakers(), encoding }, file);
    setSource(key, { ...script, name: file.name, file, chosenEncoding: encoding });
  });

/** After the names have changed. */
export async function readAgain() {
  for (const key of /** @type {const} */ (["given", "translation"])) {
    const { file, chosenEncoding } = sources[key] ?? {};
    if (file) await addSubtitles(file, key, chosenEncoding);
  }
  if (!sources.given) await readOwnSubtitles();
}

/**
 * @param {string} project
 * @param {string} name
 */
export const addTranscript = (project, name) =>
  reading(async () => setSource("given", { ...(await call("transcript_cues", { project })), name, isHeard: true }));

/** It is saved as a transcript too, so that it can be corrected, or finished after a reload. */
export async function transcribeVideo({ translate = false } = {}) {
  const { video } = sources;
  if (!video) return;
  const title = `${stemOf(video.file.name)}${translate ? " (English)" : ""}`;
  const asked = translate ? { translate } : { speakers: asOption(sources.speakers) || undefined };
  const settings = { ...asked, language: sources.language || undefined };
  await runJob(translate ? "Translating" : "Transcribing", async (call) => {
    let project = "";
    const onEvent = (/** @type {string} */ id) => (project = id);
    const options = { title, model: preferences.transcriber, settings, track: trackNumber(), onEvent };
    await call("transcribe_file", options, video.file);
    const script = await call("transcript_cues", { project });
    if (!script.cues.length) throw new Error("No speech was heard in the video. Give subtitles for it.");
    if (video !== sources.video) return;
    if (translate) setSource("translation", { ...script, name: "Whisper's English", language: "en", isHeard: true });
    else setSource("given", { ...script, name: "The transcript", isHeard: true });
  });
  await refreshProjects().catch(() => {}); // an engine that cannot start has just been reported
}

export function findSpeakers() {
  const [{ video }, version] = [sources, source()];
  return runJob("Finding the speakers", async (call) => {
    if (!video || !version) return;
    const options = { cues: version.cues, speakers: asOption(sources.speakers || "auto"), track: trackNumber() };
    const cues = await call("find_cue_speakers", options, video.file);
    if (version === source()) sources[sources.given ? "given" : "own"] = { ...version, cues };
  });
}
