/** Designing a voice from attributes. The audition itself becomes the reference, so it stays the same person. */
import { html, nothing } from "../../vendor/lit-html.js";
import { reactive, shallowRef } from "../../vendor/reactivity.js";
import { audioContext, player } from "../shared/audio/player.js";
import { playButton } from "../shared/audio/player-bar.js";
import { button, lineField, onSubmitKey, selectField, textField } from "../shared/fields.js";
import { capitalised } from "../shared/format.js";
import { runJob, whyCannotStart } from "../shared/job.js";
import { languageField } from "../shared/language-picker.js";
import { modelTerms } from "../shared/model-picker.js";
import { announce } from "../shared/notice.js";
import { preferences } from "../shared/preferences.js";
import { attempt, call, state } from "../shared/state.js";
import { refreshVoices } from "../shared/voices/picker.js";

const form = reactive({ sample: "", language: "", designName: "" });
/** The chosen attribute of each group. @type {Record<string, string>} */
const chosen = reactive({});
/** @type {{value?: import("../../embedding.js").Audio}} */
const audition = shallowRef();

function play() {
  const audio = audition.value;
  if (audio) player.toggleClip(audio, "Audition", () => audio);
}

/** The model that clones, if it can design too, or else the first that can. */
function designer() {
  const able = state.models.filter((model) => model.fits && Object.keys(model.attributes).length);
  return able.find((model) => model.name === preferences.cloningModel) ?? able[0];
}

function design() {
  audioContext();
  return runJob("Designing", async (call) => {
    const { sample: text, language } = form;
    if (language && language !== "en" && !text.trim())
      throw new Error("Type a sentence or two in that language as the sample.");
    const model = designer()?.name;
    const instruct = Object.values(chosen).filter(Boolean).join(", ");
    audition.value = undefined;
    audition.value = await call("design_voice", { model, instruct, text, language: language || undefined });
    play();
  });
}

function keep() {
  return attempt(async () => {
    const name = form.designName.trim();
    await call("save_designed", { name });
    [audition.value, form.designName, preferences.voice] = [undefined, "", `voice:${name}`];
    await refreshVoices();
    announce(`“${name}” is ready.`);
  });
}

function keepView() {
  return html`<div class="row bottom" @keydown=${onSubmitKey(keep)}>
    ${playButton("the audition", audition.value, play)}
    <div class="grow">${lineField("Name for this voice", form, "designName")}</div>
    ${button("Keep this voice", keep, { kind: "primary" })}
  </div>`;
}

export function designView() {
  const model = designer();
  const attribute = (/** @type {[string, string[]]} */ [group, names]) => {
    /** @type {[string, string][]} */
    const choices = ["", ...names].map((name) => [name, name || "Any"]);
    return selectField(capitalised(group), chosen, group, choices);
  };
  return html`<details class="card">
    <summary><h3>Design a voice</h3><span class="hint">No recording needed</span></summary>
    <div class="stack">
      <div class="fields">${Object.entries(model?.attributes ?? {}).map(attribute)} ${languageField(form, model, "Automatic")}</div>
      ${textField("Sample", form, "sample", { placeholder: "A sentence or two in the language that it will speak. Leave this empty for English." })}
      ${modelTerms(model?.name ?? "")}
      <div class="row">${button(audition.value ? "Audition another" : "Audition", design, { icon: "spark", disabled: whyCannotStart() })}</div>
      ${audition.value ? keepView() : nothing}
    </div>
  </details>`;
}
