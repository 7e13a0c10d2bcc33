/** The words of a project whose sound is guessed, to be heard and corrected before it is rendered. */
import { html, nothing } from "../../vendor/lit-html.js";
import { reactive, watch } from "../../vendor/reactivity.js";
import { button, lineField, onSubmitKey, selectField } from "../shared/fields.js";
import { counted } from "../shared/format.js";
import { whyCannotStart } from "../shared/job.js";
import { editor } from "../shared/projects/editor.js";
import { openedNarration } from "../shared/projects/mirror.js";
import { attempt, call, perProject, state } from "../shared/state.js";
import { audition, RESPELLING_HINT, SCOPES, share } from "./settings.js";

/** @import { Guess } from "../../calls.js" */
/** @import { Narration } from "../shared/projects/mirror.js" */

const PAGE = 8;

const list = perProject(() => ({
  /** What the guesses were found from. */
  source: "",
  /** `said` is the correction that is being typed. @type {(Guess & {said: string})[]} */
  guesses: [],
  shown: PAGE,
  isOpen: false,
  scope: "this",
}));

// They are found again when the cast, the options or the segments have changed, but not at every key.
const atRest = () =>
  editor.project === state.projectId && Object.keys(editor.fields).length ? undefined : openedNarration();
watch(atRest, async (/** @type {Narration | undefined} */ project) => {
  if (!project || project.head.kind === "quick") return;
  const { id, head, items } = project;
  const letters = items.reduce((sum, segment) => sum + segment.spoken.length, 0);
  const source = JSON.stringify([id, head.cast, head.options, letters]);
  if (list.source === source) return;
  if (!list.source) list.isOpen = items.every((segment) => !segment.takes.length);
  list.source = source;
  // A project that cannot be read, as when its model is gone, says so when it is rendered.
  const found = await call("guessed_words", { project: id }).catch(() => []);
  if (list.source !== source) return;
  const typed = new Map(list.guesses.map(({ word, said }) => [word, said]));
  list.guesses = found.map((guess) => reactive({ ...guess, said: typed.get(guess.word) ?? "" }));
});

const corrected = () => list.guesses.filter(({ said }) => said.trim());

/** @param {Narration} project */
function save({ id, head }) {
  return attempt(async () => {
    const entries = Object.fromEntries(corrected().map(({ word, said }) => [word, said.trim()]));
    const dictionary = { ...head.options.dictionary, ...entries };
    await call("configure", { project: id, head: { options: { ...head.options, dictionary } }, cast: {} });
    share(Object.entries(entries).map(([written, said]) => ({ written, said, scope: list.scope })));
    list.guesses = list.guesses.filter(({ word }) => !Object.hasOwn(entries, word));
  });
}

/**
 * @param {string} project
 * @param {Guess & {said: string}} guess
 * @param {number} index
 */
function guessView(project, guess, index) {
  const { word, count, phonemes, said } = guess;
  const label = count > 1 ? `${word} (${count.toLocaleString("en")} times)` : word;
  return html`<div class="beside">
    ${lineField(label, guess, "said", { id: `guess-${index}`, placeholder: `/${phonemes}/` })}
    ${button(`Hear ${word}`, () => audition(project, { written: word, said }), { kind: "icon", icon: "play", disabled: whyCannotStart() })}
  </div>`;
}

/** @param {Narration} project */
export function guessesView(project) {
  const { guesses, shown, isOpen } = list;
  if (!guesses.length) return nothing;
  const onToggle = (/** @type {{target: HTMLDetailsElement}} */ { target }) => (list.isOpen = target.open);
  const showMore = () => (list.shown *= 4);
  return html`<details class="card" id="guesses" ?open=${isOpen} @toggle=${onToggle}>
    <summary>The sound of ${counted(guesses.length, "word")} is guessed</summary>
    <div class="stack" @keydown=${onSubmitKey(() => save(project))}>
      <p class="hint">Listen to each, and correct any that is wrong. ${RESPELLING_HINT}</p>
      <div class="fields guesses">${guesses.slice(0, shown).map((guess, index) => guessView(project.id, guess, index))}</div>
      <div class="row bottom">
        ${selectField("Use them in", list, "scope", SCOPES)}
        ${button("Save the corrections", () => save(project), { disabled: !corrected().length && "Type a correction first." })}
        ${guesses.length > shown ? button("Show more", showMore, { kind: "quiet" }) : nothing}
      </div>
    </div>
  </details>`;
}
