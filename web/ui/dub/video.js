/** Previews a dub against its video. The video stays on the disk, and is not part of the project. */
import { html, nothing } from "../../vendor/lit-html.js";
import { reactive, watch } from "../../vendor/reactivity.js";
import { clipOf } from "../narrate/playback.js";
import { audioContext, player, sourceOf } from "../shared/audio/player.js";
import { button, pickButton } from "../shared/fields.js";
import { openedNarration } from "../shared/projects/mirror.js";
import { attempt, state } from "../shared/state.js";

/** @import { Narration } from "../shared/projects/mirror.js" */

const AHEAD_SECONDS = 2;

/** The chosen video, the project that it is for, and the second that it has reached. */
const preview = reactive({ project: "", url: "", now: 0 });
/** The takes that are sounding or about to, by segment. @type {Map<number, AudioBufferSourceNode | undefined>} */
let scheduled = new Map();

const video = () => document.querySelector("video");

/** @param {File} [file] */
export function chooseVideo(file) {
  silence();
  URL.revokeObjectURL(preview.url);
  Object.assign(preview, { project: file ? state.projectId : "", url: file ? URL.createObjectURL(file) : "" });
}

/** @param {number} seconds @returns {boolean} false if there is no video */
export function previewAt(seconds) {
  const element = video();
  if (element) {
    element.currentTime = seconds;
    element.play();
  }
  return Boolean(element);
}

function silence() {
  for (const source of scheduled.values()) source?.stop();
  scheduled = new Map();
}

/** Starts the takes that are near on the audio clock, which is steadier than the video's events. */
function schedule() {
  const [project, element, mine] = [openedNarration(), video(), scheduled];
  preview.now = element?.currentTime ?? 0;
  if (!project || !element || element.paused || element.seeking) return;
  for (const segment of project.items) {
    const { slot, current } = segment;
    if (!slot || current === null || mine.has(segment.id)) continue;
    const lead = slot.start - element.currentTime;
    if (lead > AHEAD_SECONDS || lead + segment.takes[current].seconds < 0) continue;
    mine.set(segment.id, undefined);
    attempt(async () => {
      const { audio } = await clipOf(project, segment, current);
      if (mine !== scheduled) return;
      const [context, rate] = [audioContext(), element.playbackRate];
      const [source, wait] = [sourceOf(context, audio), slot.start - element.currentTime];
      source.playbackRate.value = rate;
      source.start(context.currentTime + Math.max(0, wait) / rate, Math.max(0, -wait));
      mine.set(segment.id, source);
    });
  }
}

function restart() {
  player.stop();
  silence();
  schedule();
}

/** @param {{target: HTMLVideoElement}} event */
function onLoad({ target }) {
  target.muted = true;
  preview.now = target.currentTime;
}

function refuse() {
  state.problem = "This browser cannot play that video. Choose an MP4 or WebM file.";
  chooseVideo();
}

/** @param {Narration} project */
export function videoView({ id, items }) {
  if (preview.project !== id) {
    return html`<div class="row">
      ${pickButton("Preview with the video", ([file]) => chooseVideo(file), { icon: "film" })}
      <span class="hint">It stays on your disk.</span>
    </div>`;
  }
  const { url, now } = preview;
  const shown = items.filter(({ slot, takes, current }) => {
    const seconds = current === null ? 0 : takes[current].seconds;
    return slot && slot.start <= now && now < Math.max(slot.end, slot.start + seconds);
  });
  return html`<div class="screen">
    <video controls muted playsinline aria-label="The video" src=${url} @playing=${restart} @seeked=${restart}
      @ratechange=${restart} @pause=${silence} @seeking=${silence} @waiting=${silence} @timeupdate=${schedule}
      @loadedmetadata=${onLoad} @error=${refuse}></video>
    ${shown.length ? html`<p class="caption" dir="auto">${shown.map((segment) => segment.text).join("\n")}</p>` : nothing}
    ${button("Close the video", () => chooseVideo(), { kind: "icon", icon: "close" })}
  </div>`;
}

// Leaving the project takes the video away without a pause event reaching us.
watch(() => state.projectId, silence);
