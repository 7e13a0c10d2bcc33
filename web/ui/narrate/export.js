/** Exporting a narration or a dub as audio, with its subtitles. */
import { html, nothing } from "../../vendor/lit-html.js";
import { reactive } from "../../vendor/reactivity.js";
import { button, selectField } from "../shared/fields.js";
import { whyCannotManage } from "../shared/job.js";
import { preferences } from "../shared/preferences.js";
import { exportActions, exportFiles } from "../shared/projects/exporting.js";

/** @import { Narration } from "../shared/projects/mirror.js" */

const FORMATS = Object.entries({
  // Written by scripts/write_options.py, from audio/formats.py.
  mp3: "MP3",
  opus: "Opus",
  wav: "WAV",
  // End of the written part.
});
const LOUDNESSES = Object.entries({
  "-16": "−16 LUFS: podcast",
  "-18": "−18 LUFS: audiobook",
  "-23": "−23 LUFS: broadcast",
  "": "As rendered",
});
const SUBTITLES = Object.entries({ "": "None", srt: "SRT", vtt: "VTT" });

// "all", "each", or a chapter's index.
const form = reactive({ part: "all" });

/** @param {Narration} project */
export function exportView({ head }) {
  /** @type {[string, string][]} */
  const chapters = head.chapters.map((title, index) => [`${index}`, title || `Part ${index + 1}`]);
  /** @type {[string, string][]} */
  const parts = [["all", "Everything, in one file"], ["each", "A file for each chapter (ZIP)"], ...chapters];
  const part = chapters.length > 1 && parts.some(([value]) => value === form.part) ? form.part : "all";
  const save = () =>
    exportFiles((call, project) =>
      call("export_audio", {
        project,
        audioFormat: preferences.audioFormat,
        loudness: preferences.loudness ? Number(preferences.loudness) : undefined,
        subtitles: preferences.subtitles || undefined,
        chapter: /^\d+$/.test(part) ? Number(part) : undefined,
        byChapter: part === "each",
      }),
    );
  return html`<div class="fields">
      ${selectField("Format", preferences, "audioFormat", FORMATS)} ${selectField("Loudness", preferences, "loudness", LOUDNESSES)}
      ${selectField("Subtitles", preferences, "subtitles", SUBTITLES)} ${chapters.length > 1 ? selectField("Part", form, "part", parts) : nothing}
    </div>
    <p class="hint">The file's tags say that it is synthetic speech.</p>
    ${exportActions(button("Save the audio", save, { kind: "primary", icon: "save", disabled: whyCannotManage() }))}`;
}
