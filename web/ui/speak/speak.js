/** The Speak tab: a quick result, which is a small project, and the history of them. */
import { html, nothing } from "../../vendor/lit-html.js";
import { reactive } from "../../vendor/reactivity.js";
import { create, renderAndPlay } from "../narrate/actions.js";
import { narrationView } from "../narrate/project.js";
import { button, lineField, onSubmitKey, textField } from "../shared/fields.js";
import { whyCannotStart } from "../shared/job.js";
import { languageField } from "../shared/language-picker.js";
import { drafts, preferences } from "../shared/preferences.js";
import { projectList } from "../shared/projects/list.js";
import {
  checkerField,
  checkSwitch,
  defaultOptions,
  insertMenu,
  paceFields,
  settingsOf,
  termsView,
} from "../shared/speech-options.js";
import { state } from "../shared/state.js";
import { offerView } from "../shared/voices/offer.js";
import { castingOf, cloningModelField, modelOf, voiceField } from "../shared/voices/picker.js";

const TITLE_CHARACTERS = 50;

const form = reactive({ ...defaultOptions(false), seed: "" });

/** @param {string} text */
function titleOf(text) {
  const words = text
    .slice(0, 1000)
    .replace(/\[[^\]]*\]|[^\p{L}\p{M}\p{N}'’]+/gu, " ")
    .replace(/ +/g, " ")
    .trim();
  return [...words].slice(0, TITLE_CHARACTERS).join("").trim();
}

async function speak() {
  if (whyCannotStart()) return;
  const project = await create(
    {
      kind: "quick",
      title: titleOf(drafts.speech),
      cast: { "": castingOf(preferences.voice) },
      settings: settingsOf(form, modelOf(preferences.voice)),
      seed: form.seed.trim() ? Number(form.seed) : undefined,
      check: form.check,
      transcriber: preferences.transcriber,
    },
    drafts.speech,
  );
  if (!project) return;
  renderAndPlay(project);
  state.problem = project.items.find((segment) => segment.problem)?.problem ?? "";
}

export function speakView() {
  const model = modelOf(preferences.voice);
  return html`<h2>Speak</h2>
    ${offerView()}
    <div class="card stack" @keydown=${onSubmitKey(speak)}>
      ${textField("Text", drafts, "speech", { rows: 5, placeholder: "Type or paste what you want to hear." })}
      <div class="fields">${voiceField()} ${cloningModelField([preferences.voice])} ${languageField(form, model, "Automatic")}</div>
      <details>
        <summary>More settings</summary>
        <div class="stack">
          <div class="fields">
            ${paceFields(form, model)} ${lineField("Seed", form, "seed", { placeholder: "Random", isNumber: true })}
            ${checkerField(form)}
          </div>
          ${checkSwitch(form)}
        </div>
      </details>
      ${termsView(form, [model])}
      <div class="row spread">${button("Speak", speak, { kind: "primary", disabled: whyCannotStart() })} ${insertMenu("speech", model)}</div>
    </div>
    ${state.projectId ? html`<section class="stack tight" aria-label="Result">${narrationView()}</section>` : nothing}
    ${projectList("quick", "History", "What you have heard here is kept, to play or save again.")}`;
}
