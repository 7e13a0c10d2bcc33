/** The chapters of a file that is about to become a narration, to tick, and what its reader has left out. */
import { html, nothing } from "../../vendor/lit-html.js";
import { button, checkField } from "../shared/fields.js";
import { counted, describeSeconds } from "../shared/format.js";
import { notesView } from "../shared/projects/parts.js";

const WORDS_PER_SECOND = 2.6;

/**
 * @param {import("../../calls.js").Inspection} inspection
 * @param {Record<string, any>} ticks by each chapter's index
 */
export function contentsView({ chapters, left_out }, ticks) {
  const isAll = chapters.every((_, index) => ticks[index]);
  const tickAll = () => ticks.fill(!isAll);
  const rows = chapters.map(
    ({ title, words }, index) => html`<li>
      ${checkField(title, ticks, `${index}`)}
      <span class="hint">${counted(words, "word")}, ${describeSeconds(words / WORDS_PER_SECOND)}</span>
    </li>`,
  );
  return html`${
    chapters.length > 1
      ? html`<fieldset>
          <legend>Chapters to read</legend>
          <ol class="contents">${rows}</ol>
          ${button(isAll ? "Untick all" : "Tick all", tickAll, { kind: "link" })}
        </fieldset>`
      : nothing
  } ${notesView(left_out)}`;
}
