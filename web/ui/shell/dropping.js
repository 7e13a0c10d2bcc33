/** A file dropped anywhere on the page goes to the view that can use it. */

import { chooseVideo } from "../dub/video.js";
import { setCover } from "../narrate/cover.js";
import { chooseSource } from "../narrate/new.js";
import { importBackup } from "../shared/projects/list.js";
import { show, state } from "../shared/state.js";
import { chooseRecordings } from "../transcribe/new.js";
import { importVoices } from "../voices/library.js";
import { openMemo } from "../voices/memo.js";

/** @param {File[]} files */
function route(files) {
  const [file] = files;
  const suffix = file.name.toLowerCase().split(".").at(-1) ?? "";
  const isText = ["txt", "md", "markdown", "epub", "html", "htm", "pdf", "docx", "doc", "odt", "rtf"].includes(suffix);
  if (suffix === "vocoloco") return importBackup(file);
  if (suffix === "voice") return importVoices(files);
  if (["srt", "vtt", "ass", "ssa"].includes(suffix)) return chooseSource("dub", file);
  if (isText) return chooseSource(state.tab === "Dub" ? "dub" : "narration", file);
  if (file.type.startsWith("image/") && state.tab === "Narrate" && state.projectId) return setCover(file);
  if (state.tab === "Dub" && state.projectId) return chooseVideo(file);
  if (state.tab === "Transcribe") return chooseRecordings(files);
  show("Voices");
  return openMemo(file, file.name);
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
