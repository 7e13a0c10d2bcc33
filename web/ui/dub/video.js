/** The open dub's video. While it plays, it has the page's player, so that nothing else sounds beside it. */
import { html, nothing } from "../../vendor/lit-html.js";
import { shallowReactive, watch } from "../../vendor/reactivity.js";
import { audioContext, player } from "../shared/audio/player.js";
import { button, pickButton, selectField } from "../shared/fields.js";
import { clock } from "../shared/format.js";
import { isWorkingOn } from "../shared/job.js";
import { preferences } from "../shared/preferences.js";
import { follow } from "../shared/projects/long-list.js";
import { openedNarration } from "../shared/projects/mirror.js";
import { attempt, call, state } from "../shared/state.js";
import { MixPlayer } from "./mix-player.js";

/** @import { SegmentView, VideoView } from "../../calls.js" */
/** @import { Narration } from "../shared/projects/mirror.js" */
/** @typedef {{file: File, about: VideoView}} Video */

const ORIGINALS = Object.entries({ duck: "Lowered under the speech", mute: "Muted", keep: "As it is" });

/** By project. They stay on the disk, so after a reload they must be chosen again. @type {Map<string, Video & {url: string}>} */
const videos = shallowReactive(new Map());
const screen = shallowReactive({ now: 0, unplayable: "" });
/** @type {MixPlayer | undefined} */
let mix;

const element = () => document.querySelector("video");
export const openedVideo = () => videos.get(state.projectId);
export const mixOptions = () => ({ original: preferences.original, loudness: Number(preferences.loudness) || null });

/**
 * @param {string} project
 * @param {Video} [video]
 */
export function showVideo(project, video) {
  player.stop();
  closeMix();
  URL.revokeObjectURL(videos.get(project)?.url ?? "");
  if (video) videos.set(project, { ...video, url: URL.createObjectURL(video.file) });
  else videos.delete(project);
}

/** @param {File} file */
export function attachVideo(file) {
  const project = state.projectId;
  return attempt(async () => showVideo(project, { file, about: await call("attach_video", { project }, file) }));
}

/** @param {SegmentView} cue @returns {boolean} false if there is no video to play */
export function previewFrom(cue) {
  const video = element();
  if (!video) return false;
  audioContext();
  player.stop();
  video.currentTime = cue.speech_start;
  const started = restartMix();
  started?.ready.then(() => {
    if (started === mix && !player.isActive) video.play().catch(() => {}); // it may be paused again at once
  });
  return true;
}

function closeMix() {
  mix?.close();
  mix = undefined;
}

function restartMix() {
  const [video, opened] = [element(), openedVideo()];
  closeMix();
  mix = video && opened ? new MixPlayer(video, opened.file, { project: state.projectId, ...mixOptions() }) : undefined;
  return mix;
}

/** @param {Narration} project */
function cuesShown({ items }) {
  return items.filter(({ slot, speech_start, takes, current }) => {
    const end = Math.max(slot?.end ?? 0, speech_start + (current === null ? 0 : takes[current].seconds));
    return speech_start <= screen.now + 0.001 && screen.now < end;
  });
}

/** @param {{type: string, target: HTMLVideoElement}} event */
function onEvent({ type, target: video }) {
  video.muted = true; // its own sound is in the mix
  screen.now = video.currentTime;
  if (type === "seeking" && !mix?.isWaitingAt(video.currentTime)) closeMix();
  if (type === "play") player.lend(video, controlsView);
  if (type === "ended" && player.lentTo) player.stop();
  if (!mix && !video.paused && !video.seeking) restartMix();
  mix?.follow();
  const project = openedNarration();
  if (player.lentTo !== video || !project) return;
  const [before, cue] = [player.key, cuesShown(project).at(-1)];
  Object.assign(player, { isPaused: video.paused, key: cue?.id ?? before });
  if (cue && cue.id !== before) follow(/** @type {number | undefined} */ (before), cue.id);
}

function controlsView() {
  const seconds = openedVideo()?.about.seconds ?? 0;
  const seek = (/** @type {{target: HTMLInputElement}} */ { target }) =>
    Object.assign(element() ?? {}, { currentTime: target.valueAsNumber });
  return html`<input class="grow" type="range" aria-label="Position in the video" aria-valuetext=${clock(screen.now)}
      max=${seconds} step="0.25" .value=${String(screen.now)} @input=${seek}>
    <p class="hint time">${clock(screen.now)} of ${clock(seconds)}</p>`;
}

/** @param {Narration} project */
export function videoView(project) {
  const [video, { video_name: name }] = [openedVideo(), project.head];
  if (!video) {
    return html`<div class="row">
      ${pickButton(name ? "Choose the video again" : "Add the video", ([file]) => attachVideo(file), { icon: "film" })}
      <span class="hint">${name ? html`<bdi>${name}</bdi>` : "It"} stays on your disk, and is needed to preview and export the dubbed video.</span>
    </div>`;
  }
  const original = video.about.tracks.length
    ? selectField("Original sound", preferences, "original", ORIGINALS)
    : nothing;
  const close = button("Close the video", () => showVideo(project.id), { kind: "icon", icon: "close" });
  if (screen.unplayable === video.url)
    return html`<div class="note row spread"><p>This browser cannot show that video, but it can export it.</p>${close}</div>
      <div class="fields">${original}</div>`;
  const shown = cuesShown(project);
  return html`<div class="screen">
      <video controls muted playsinline controlslist="noplaybackrate nodownload" aria-label="The video" src=${video.url}
        @loadedmetadata=${onEvent} @play=${onEvent} @playing=${onEvent} @pause=${onEvent} @waiting=${onEvent}
        @seeking=${onEvent} @seeked=${onEvent} @timeupdate=${onEvent} @ratechange=${onEvent} @volumechange=${onEvent}
        @ended=${onEvent} @error=${() => (screen.unplayable = video.url)}></video>
      ${shown.length ? html`<p class="caption" dir="auto">${shown.map((cue) => cue.text).join("\n")}</p>` : nothing}
      ${close}
    </div>
    <div class="fields">${original}</div>`;
}

// What has been mixed ahead is out of date. While takes keep arriving, each block has those that there are by then.
watch(
  () => JSON.stringify([state.projectId, mixOptions(), isWorkingOn(state.projectId) || openedNarration()?.revision]),
  closeMix,
);
