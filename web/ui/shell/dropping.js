/** A file dropped anywhere on the page goes to the view that can use it. */

import { addSubtitles, addVideo } from "../dub/sources.js";
import { attachVideo } from "../dub/video.js";
import { setCover } from "../narrate/cover.js";
import { chooseDocument } from "../narrate/new.js";
import { importBackup } from "../shared/projects/list.js";
import { show, state } from "../shared/state.js";
import { chooseRecordings } from "../transcribe/new.js";
import { importVoices } from "../voices/library.js";
import { openMemo } from "../voices/memo.js";

const suffixOf = (/** @type {File} */ file) => file.name.toLowerCase().split(".").at(-1) ?? "";
const isSubtitles = (/** @type {File} */ file) => ["srt", "vtt", "ass", "ssa"].includes(suffixOf(file));
const isText = (/** @type {File} */ file) =>
  ["txt", "md", "markdown", "epub", "html", "htm", "pdf", "docx", "doc", "odt", "rtf"].includes(suffixOf(file));

/** @param {File[]} files */
function route(files) {
  const [file] = files;
  if (suffixOf(file) === "vocoloco") return importBackup(file);
  if (suffixOf(file) === "voice") return importVoices(files);
  if (state.tab === "Dub" || files.some(isSubtitles)) return dub(files);
  if (isText(file)) return chooseDocument(file);
  if (file.type.startsWith("image/") && state.tab === "Narrate" && state.projectId) return setCover(file);
  if (state.tab === "Transcribe") return chooseRecordings(files);
  if (state.tab !== "Voices" && (file.type.startsWith("video/") || suffixOf(file) === "mkv")) return addVideo(file);
  show("Voices");
  return openMemo(file, file.name);
}

/** @param {File[]} files */
function dub(files) {
  const subtitles = files.find((file) => isSubtitles(file) || isText(file));
  const video = files.find((file) => !isSubtitles(file) && !isText(file));
  if (video && !subtitles && state.projectId) return attachVideo(video);
  if (subtitles) addSubtitles(subtitles);
  if (video) addVideo(video);
}

export function acceptDrops() {
  const hasFiles = (/** @type {DragEvent} */ event) => event.dataTransfer?.types.includes("Files");
  window.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dragged-over");
  });
  window.addEventListener(
    "dragleave",
    (event) => event.relatedTarget || document.body.classList.remove("dragged-over"),
  );
  window.addEventListener("drop", (event) => {
    document.body.classList.remove("dragged-over");
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    route([...event.dataTransfer.files]);
  });
}
