/** Exporting a dub as a video. */
import { html, nothing } from "../../vendor/lit-html.js";
import { button, checkField, selectField } from "../shared/fields.js";
import { whyCannotExport } from "../shared/job.js";
import { preferences } from "../shared/preferences.js";
import { exportFiles } from "../shared/projects/exporting.js";
import { opened } from "../shared/projects/mirror.js";
import { perProject } from "../shared/state.js";
import { mixOptions, openedVideo } from "./video.js";

const form = perProject(() => ({ suffix: "", hasOriginalTrack: false, hasSubtitleTrack: true }));

/** Only the containers that its picture, and its sound if that is wanted, can be copied into are offered. */
export function videoExportView() {
  const video = openedVideo();
  if (!video) return nothing;
  const { file, about } = video;
  const hasOriginalTrack = form.hasOriginalTrack && about.tracks.length > 0;
  const formats = about.formats.filter(([, , holdsSound]) => holdsSound || !hasOriginalTrack);
  const usual = formats.find(([suffix]) => file.name.toLowerCase().endsWith(`.${suffix}`)) ?? formats[0];
  const chosen = { suffix: (formats.find(([suffix]) => suffix === form.suffix) ?? usual)[0] };
  const save = () =>
    exportFiles(
      async (call, project, remarks) => {
        const options = { ...form, ...chosen, ...mixOptions(), subtitles: preferences.subtitles || undefined };
        const [files, said] = await call("export_video", { project, ...options }, file);
        remarks.push(...said);
        return files;
      },
      () => JSON.stringify([opened()?.revision, mixOptions()]),
    );
  /** @type {import("../shared/fields.js").Choice[]} */
  const choices = formats.map(([suffix, title]) => [suffix, title]);
  return html`<div class="row bottom">
      ${selectField("Container", chosen, "suffix", choices, { onChange: () => (form.suffix = chosen.suffix) })}
      ${button("Save the video", save, { kind: "primary", icon: "film", disabled: whyCannotExport() })}
    </div>
    <div class="row">
      ${checkField("With the subtitles as a track", form, "hasSubtitleTrack")}
      ${about.tracks.length ? checkField("With the original sound as a second track", form, "hasOriginalTrack") : nothing}
    </div>`;
}
