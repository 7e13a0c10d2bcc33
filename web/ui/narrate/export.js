/** Exporting a narration or a dub as audio, with its subtitles. */
import { html, nothing } from "../../vendor/lit-html.js";
import { reactive } from "../../vendor/reactivity.js";
import { videoExportView } from "../dub/export.js";
import { openedVideo } from "../dub/video.js";
import { button, selectField } from "../shared/fields.js";
import { whyCannotExport } from "../shared/job.js";
import { preferences } from "../shared/preferences.js";
import { exportActions, exportFiles } from "../shared/projects/exporting.js";
import { openedNarration } from "../shared/projects/mirror.js";
import { chaptersOf } from "./chapters.js";

/** @import { Narration } from "../shared/projects/mirror.js" */

const FORMATS = Object.entries({
  // Written by scripts/write_options.py, from audio/formats.py.
  mp3: "MP3",
  opus: "Opus",
  wav: "WAV",
  m4b: "M4B",
  epub: "EPUB",
  // End of the written part.
  acx: "MP3 for shops (ACX)",
});
/** @type {Record<string, string>} */
const ABOUT = {
  m4b: "An audiobook with chapters and a cover.",
  epub: "A book in which a reading app marks each sentence as it is spoken.",
  acx: "A file for each chapter, at the level that shops ask for. Shops have their own rules on synthetic speech.",
};
const LOUDNESSES = Object.entries({
  "-16": "−16 LUFS: podcast",
  "-18": "−18 LUFS: audiobook",
  "-23": "−23 LUFS: broadcast",
  "": "As rendered",
});
const SUBTITLES = Object.entries({ "": "None", srt: "SRT", vtt: "VTT" });

// "all", "each", or a chapter's index.
const form = reactive({ part: "all" });

/** What a chapter's file is made from. The others may change meanwhile. @param {number} chapter */
function versionOf(chapter) {
  const project = openedNarration();
  return JSON.stringify([project?.head, project?.items.filter((segment) => segment.chapter === chapter)]);
}

/** @param {Narration} project */
export function exportView(project) {
  const { audioFormat: format, loudness, subtitles } = preferences;
  const [isAcx, isEpub] = [format === "acx", format === "epub"];
  /** @type {[string, string][]} */
  const chapters = chaptersOf(project).map(({ index, title, segments }) => {
    const isRendered = segments.every(({ spoken, current }) => !spoken || current !== null);
    return [`${index}`, isRendered ? title : `${title} (not rendered yet)`];
  });
  const wholes = Object.entries({ all: "Everything, in one file", each: "A file for each chapter (ZIP)" });
  const parts = [...wholes.filter(([value]) => value !== (isAcx ? "all" : isEpub && "each")), ...chapters];
  const [part] = (chapters.length > 1 && parts.find(([value]) => value === form.part)) || parts[0];
  const chapter = /^\d+$/.test(part) ? Number(part) : undefined;
  const save = () =>
    exportFiles(
      async (call, id, remarks) => {
        const [files, said] = await call("export_audio", {
          project: id,
          audioFormat: isAcx ? "mp3" : format,
          preset: isAcx ? "acx" : undefined,
          loudness: loudness && !isAcx ? Number(loudness) : undefined,
          subtitles: (!isEpub && subtitles) || undefined,
          chapter,
          byChapter: part === "each",
        });
        remarks.push(...said);
        return files;
      },
      chapter === undefined ? undefined : () => versionOf(chapter),
    );
  return html`${videoExportView()}
    <div class="fields">
      ${selectField(openedVideo() ? "Format of the voice track" : "Format", preferences, "audioFormat", FORMATS)}
      ${isAcx ? nothing : selectField("Loudness", preferences, "loudness", LOUDNESSES)}
      ${isEpub ? nothing : selectField("Subtitles", preferences, "subtitles", SUBTITLES)}
      ${chapters.length > 1 ? selectField("Part", form, "part", parts) : nothing}
    </div>
    <p class="hint">${ABOUT[format]} The file's tags say that it is synthetic speech.</p>
    ${exportActions(button("Save the audio", save, { kind: openedVideo() ? undefined : "primary", icon: "save", disabled: whyCannotExport() }))}`;
}
