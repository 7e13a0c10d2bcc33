/** Translating a new dub on this device: from a file, by Whisper, or by the browser's own translator. */
import { html, nothing } from "../../vendor/lit-html.js";
import { reactive, watch } from "../../vendor/reactivity.js";
import { button, pickButton, selectField } from "../shared/fields.js";
import { runJob, whyCannotManage, whyCannotStart } from "../shared/job.js";
import { preferences } from "../shared/preferences.js";
import { modelNamed } from "../shared/state.js";
import { modelOf } from "../shared/voices/picker.js";
import { addSubtitles, setSource, source, sources, transcribeVideo } from "./sources.js";

const form = reactive({ source: "", target: "" });

watch(source, () => (form.source = ""));

const nameOf = (/** @type {string} */ code) => new Intl.DisplayNames("en", { type: "language" }).of(code);

/**
 * @param {string} spoken
 * @param {string} target one of the voice's languages
 */
function translate(spoken, target) {
  const version = source();
  return runJob("Translating", async (call, { signal, report }) => {
    if (!version) return;
    const [sourceLanguage, targetLanguage] = [spoken, target].map((code) => new Intl.Locale(code).language);
    // First, since it may download a language only during the click.
    const translator = await Translator.create({ sourceLanguage, targetLanguage, signal }).catch((error) => {
      const pair = `${nameOf(sourceLanguage)} into ${nameOf(targetLanguage)}`;
      throw new Error(`This browser cannot translate ${pair} (${error.message}). Add translated subtitles instead.`);
    });
    try {
      const texts = await call("sentence_texts", { cues: version.cues });
      /** @type {string[]} */
      const translations = [];
      for (const text of texts) report(translations.push(await translator.translate(text, { signal })) / texts.length);
      const script = await call("translated_cues", { cues: version.cues, translations });
      const name = `The browser's ${nameOf(targetLanguage)}`;
      if (version !== source()) return;
      sources.language = spoken;
      setSource("translation", { ...script, name, language: target });
    } finally {
      translator.destroy();
    }
  });
}

function browserView() {
  const languages = modelOf(preferences.voice)?.languages ?? [];
  if (!("Translator" in self) || !languages.length) return nothing;
  const [target] = languages.find(([code]) => code === form.target) ?? languages[0];
  const known = (modelNamed(preferences.transcriber)?.languages ?? []).toSorted(([, a], [, b]) => a.localeCompare(b));
  const chosen = { source: form.source || sources.language || (source()?.language ?? "") };
  return html`<div class="row bottom">
    ${selectField("Translate from", chosen, "source", [["", "Choose…"], ...known], { onChange: () => (form.source = chosen.source) })}
    ${selectField("Translate into", form, "target", languages)}
    ${button("Translate with this browser", () => translate(chosen.source, target), { disabled: whyCannotManage() || (!chosen.source && "Choose their language first.") })}
  </div>`;
}

export function translatingView() {
  const canHear = sources.video?.about.tracks.length && modelNamed(preferences.transcriber)?.translates;
  return html`<details>
    <summary>Translate it</summary>
    <div class="stack tight">
      <div class="row">
        ${pickButton("Add translated subtitles", ([file]) => addSubtitles(file, "translation"), { icon: "open" })}
        ${canHear ? button("Translate into English with Whisper", () => transcribeVideo({ translate: true }), { disabled: whyCannotStart() }) : nothing}
      </div>
      ${browserView()}
      <p class="hint">The words stay on this device, and each cue will show its original.</p>
    </div>
  </details>`;
}
