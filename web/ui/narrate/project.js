/** An open narration, dub or quick result. */
import { html, nothing } from "../../vendor/lit-html.js";
import { previewFrom, videoView } from "../dub/video.js";
import { button } from "../shared/fields.js";
import { clock, counted } from "../shared/format.js";
import { isWorkingOn, whyCannotStart } from "../shared/job.js";
import { missingModelsView } from "../shared/model-picker.js";
import { findView, openFind } from "../shared/projects/find.js";
import { historyButtons, historyKeys } from "../shared/projects/history.js";
import { firstInSight, longList, reveal, revealNext } from "../shared/projects/long-list.js";
import { openedNarration } from "../shared/projects/mirror.js";
import { notesView, openingView, panelButton, titleView, toolsView } from "../shared/projects/parts.js";
import { renderAndPlay } from "./actions.js";
import { chaptersOf, startsOf } from "./chapters.js";
import { exportView } from "./export.js";
import { guessesView } from "./guesses.js";
import { passageView } from "./passage.js";
import { playFrom } from "./playback.js";
import { isTight, segmentView } from "./segment.js";
import { fillSettings, settingsView } from "./settings.js";

/** @import { SegmentView } from "../../calls.js" */
/** @import { Narration } from "../shared/projects/mirror.js" */

const needsAttention = (/** @type {SegmentView} */ segment) =>
  segment.is_flagged || Boolean(segment.problem) || isTight(segment);

/** @param {Narration} project */
const nextFlagged = (project) => revealNext(project.items, needsAttention, ".text");

/** From the top of the window. @param {Narration} project */
function playAll({ items }) {
  const rendered = (/** @type {SegmentView} */ segment) => segment.current !== null;
  const top = items.findIndex(({ id }) => id === firstInSight());
  const first = items.slice(Math.max(0, top)).find(rendered) ?? items.find(rendered);
  if (first && !previewFrom(first)) playFrom(first.id);
}

export function narrationKeys() {
  const project = openedNarration();
  return project ? { ...historyKeys, "/": openFind, n: () => nextFlagged(project), " ": () => playAll(project) } : {};
}

export function narrationView() {
  const project = openedNarration();
  if (!project) return openingView();
  const { head } = project;
  return html`${head.kind === "quick" ? nothing : titleView(project)}
    ${toolsView(toolbar(project), { Find: () => findView("replace_in_narration"), Settings: () => settingsView(project), Export: () => exportView(project) })}
    ${head.kind === "quick" ? nothing : missingModelsView([...Object.values(head.cast).map((role) => role.model), head.check && head.transcriber])}
    ${notesView(head.notes)} ${head.kind === "quick" ? nothing : guessesView(project)}
    ${head.kind === "dub" ? videoView(project) : nothing} ${head.kind === "quick" ? nothing : passageView(project)}
    ${project.items.length ? longList(project, (segment, index) => segmentView(project, segment, index)) : html`<p class="empty">Every segment has been removed.</p>`}`;
}

/** @param {Narration} project */
function toolbar(project) {
  const { id, head, items } = project;
  const said = items.filter((segment) => segment.spoken);
  const made = said.filter((segment) => segment.current !== null).length;
  const flagged = items.filter(needsAttention).length;
  const seconds = items.at(-1)?.slot?.end ?? startsOf(items)[items.length];
  const isDue = items.some((segment) => segment.is_due) && !isWorkingOn(id);
  return html`<div class="row toolbar">
    ${isDue ? button(made ? "Render the rest" : "Render", () => renderAndPlay(project), { kind: "primary", icon: "spark", disabled: whyCannotStart() }) : nothing}
    ${button("Play", () => playAll(project), { icon: "play", disabled: !made && "Nothing has been rendered yet." })}
    ${flagged ? html`<span class="warning-button">${button(`${flagged} to review`, () => nextFlagged(project), { icon: "flag" })}</span>` : nothing}
    <p class="hint grow" id="tally">${made < said.length ? `${made.toLocaleString("en")} of ` : ""}${counted(said.length, head.kind === "dub" ? "cue" : "segment")}
      · ${made < said.length ? "about " : ""}${clock(seconds)}</p>
    ${chapterMenu(project)}
    ${historyButtons(project)}
    ${head.kind === "quick" ? nothing : [panelButton("Find", "search", openFind), panelButton("Settings", "sliders", () => fillSettings(project))]}
    ${panelButton("Export", "save")}
  </div>`;
}

/** @param {Narration} project */
function chapterMenu(project) {
  const chapters = chaptersOf(project);
  if (chapters.length < 2) return nothing;
  const go = (/** @type {{target: HTMLSelectElement}} */ { target }) => {
    const first = chapters[target.selectedIndex - 1]?.segments[0];
    target.value = "";
    if (first) reveal(first.id, ".text");
  };
  return html`<select class="compact" aria-label="Go to a chapter" @change=${go}>
    <option value="">Chapters</option>
    ${chapters.map(({ index, title }) => html`<option value=${index}>${title}</option>`)}
  </select>`;
}
