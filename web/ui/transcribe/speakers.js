/** The open transcript's speakers: their colours, and the panel that finds, plays, renames and merges them. */
import { html, nothing } from "../../vendor/lit-html.js";
import { computed, reactive } from "../../vendor/reactivity.js";
import { player } from "../shared/audio/player.js";
import { playButton } from "../shared/audio/player-bar.js";
import { button, selectField } from "../shared/fields.js";
import { clock } from "../shared/format.js";
import { runJob, whyCannotStart } from "../shared/job.js";
import { missingModelsView } from "../shared/model-picker.js";
import { openedTranscript } from "../shared/projects/mirror.js";
import { attempt, call, state } from "../shared/state.js";

/** @import { Paragraph } from "../../calls.js" */
/** @import { Choice } from "../shared/fields.js" */
/** @import { Transcription } from "../shared/projects/mirror.js" */

const SAMPLE_SECONDS = 6;
// Hues this far apart never repeat, and neighbours differ most.
const [FIRST_HUE, GOLDEN_ANGLE] = [195, 137.5];
/** @type {Choice[]} */
export const COUNTS = [
  ["auto", "However many there are"],
  ...[2, 3, 4, 5, 6, 7, 8].map((count) => /** @type {Choice} */ ([String(count), `${count} people`])),
];

const form = reactive({ people: "auto" });

/** Each paragraph's speaker. Only the first of a turn has the name. */
const spokenBy = computed(() => {
  /** @type {Map<Paragraph, string>} */
  const speakers = new Map();
  let name = "";
  for (const paragraph of openedTranscript()?.items ?? []) {
    name = paragraph.speaker || name;
    speakers.set(paragraph, name);
  }
  return speakers;
});
export const names = computed(() => [...new Set(spokenBy.value.values())].filter(Boolean));
export const speakerOf = (/** @type {Paragraph} */ paragraph) => spokenBy.value.get(paragraph) ?? "";
export const hueOf = (/** @type {string} */ name) => FIRST_HUE + GOLDEN_ANGLE * names.value.indexOf(name);

/** As Python takes it. @param {string} choice */
export const asOption = (choice) => Number(choice) || choice;

/** The download that telling voices apart would need. */
export const embedderView = () => missingModelsView([state.models.find((model) => model.tellsSpeakers)?.name ?? null]);

/** @param {Transcription} project */
export function speakersView(project) {
  const find = () =>
    runJob("Finding the speakers", (call) =>
      call("find_speakers", { project: project.id, speakers: asOption(form.people) }),
    );
  const disabled = whyCannotStart() || (!project.items.length && "There is no text yet.");
  return html`${names.value.map((name) => speakerView(project, name))}
    <div class="row bottom">
      ${selectField("Speakers in the recording", form, "people", COUNTS)}
      ${button(names.value.length ? "Find them again" : "Find them", find, { disabled })}
    </div>
    ${embedderView()}`;
}

/**
 * @param {Transcription} project
 * @param {string} name
 */
function speakerView({ id, items }, name) {
  const own = items.filter((paragraph) => speakerOf(paragraph) === name);
  const length = (/** @type {Paragraph} */ { start, end }) => end - start;
  const { start, end } = own.reduce((longest, one) => (length(one) > length(longest) ? one : longest));
  const stop = Math.min(end, start + SAMPLE_SECONDS);
  const [key, others] = [`speaker:${name}`, names.value.filter((other) => other !== name)];
  const play = () => player.toggleClip(key, name, () => call("recording_audio", { project: id, start, stop }));
  const rename = async (/** @type {{target: HTMLInputElement}} */ { target }) => {
    const typed = target.value;
    target.value = target instanceof HTMLSelectElement ? "" : name; // until the project says otherwise
    await attempt(() => call("rename_speaker", { project: id, old: name, new: typed }));
  };
  return html`<div class="row speaker" .style=${`--hue: ${hueOf(name)}`}>
    ${playButton(`a sample of ${name}`, key, play)}
    <input class="grow" aria-label="Name of ${name}" dir="auto" maxlength="60" .value=${name} @change=${rename}>
    <span class="hint">${clock(own.reduce((sum, one) => sum + length(one), 0))}</span>
    ${
      others.length
        ? html`<select aria-label="Merge ${name} into" @change=${rename}>
            <option value="">Merge into…</option>${others.map((other) => html`<option value=${other}>${other}</option>`)}
          </select>`
        : nothing
    }
  </div>`;
}
