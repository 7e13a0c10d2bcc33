/** The words of a project whose sound is guessed, to be heard and corrected before it is rendered. */
import { html, nothing } from "../../vendor/lit-html.js";
import { button, lineField, onSubmitKey } from "../shared/fields.js";
import { counted } from "../shared/format.js";
import { canStart } from "../shared/job.js";
import { preferences } from "../shared/preferences.js";
import { attempt, call, redraw } from "../shared/state.js";
import { audition, RESPELLING_HINT } from "./settings.js";

/** @typedef {import("../shared/projects/types.js").Narration} Narration */
/** @typedef {{word: string, count: number, phonemes: string}} Guess */

const PAGE = 8;

/** @param {string} project */
const emptyList = (project) => ({
  project,
  /** What the guesses were found from. */
  source: "",
  /** @type {Guess[]} */
  guesses: [],
  /** @type {Record<string, string>} */
  corrections: Object.create(null),
  shown: PAGE,
  isOpen: false,
});
let list = emptyList("");

/** Finds them again when the cast, the options or the lines have changed. @param {Narration} project */
async function follow({ id, head, items }) {
  if (list.project !== id) list = { ...emptyList(id), isOpen: items.every((line) => !line.takes.length) };
  const letters = items.reduce((sum, line) => sum + line.spoken.length, 0);
  const [own, source] = [list, JSON.stringify([head.cast, head.options, letters])];
  if (own.source === source) return;
  own.source = source;
  // A project that cannot be read, as when its model is gone, says so when it is rendered.
  const guesses = await call("guessed_words", { project: id }).catch(() => []);
  if (own.source === source) own.guesses = guesses;
  redraw();
}

/** @param {Narration} project */
function save({ id, head }) {
  return attempt(async () => {
    const typed = Object.entries(list.corrections).filter(([, said]) => said.trim());
    const entries = Object.fromEntries(typed.map(([word, said]) => [word, said.trim()]));
    const dictionary = { ...head.options.dictionary, ...entries };
    await call("configure", { project: id, head: { options: { ...head.options, dictionary } }, cast: {} });
    preferences.dictionary = { ...preferences.dictionary, ...entries };
    list.guesses = list.guesses.filter(({ word }) => !Object.hasOwn(entries, word));
    list.corrections = Object.create(null);
  });
}

/**
 * @param {string} project
 * @param {Guess} guess
 * @param {number} index
 */
function guessView(project, { word, count, phonemes }, index) {
  list.corrections[word] ??= "";
  const said = list.corrections[word];
  const label = count > 1 ? `${word} (${count.toLocaleString("en")} times)` : word;
  return html`<div class="beside">
    ${lineField(label, list.corrections, word, { id: `guess-${index}`, placeholder: `/${phonemes}/` })}
    ${button(`Hear ${word}`, () => audition(project, { written: word, said }), { kind: "icon", icon: "play", disabled: !canStart() })}
  </div>`;
}

/** @param {Narration} project */
export function guessesView(project) {
  follow(project);
  const { guesses, corrections, shown, isOpen } = list;
  if (!guesses.length) return nothing;
  const onToggle = (/** @type {{target: HTMLDetailsElement}} */ { target }) => {
    list.isOpen = target.open;
  };
  const showMore = () => {
    list.shown *= 4;
    redraw();
  };
  const isTyped = Object.values(corrections).some((said) => said.trim());
  return html`<details class="card" id="guesses" ?open=${isOpen} @toggle=${onToggle}>
    <summary>The sound of ${counted(guesses.length, "word")} is guessed</summary>
    <div class="stack" @keydown=${onSubmitKey(() => save(project))}>
      <p class="hint">Listen to each, and correct any that is wrong. ${RESPELLING_HINT}</p>
      <div class="fields guesses">${guesses.slice(0, shown).map((guess, index) => guessView(project.id, guess, index))}</div>
      <div class="row">
        ${button("Save the corrections", () => save(project), { disabled: !isTyped })}
        ${guesses.length > shown ? button("Show more", showMore, { kind: "quiet" }) : nothing}
      </div>
    </div>
  </details>`;
}
