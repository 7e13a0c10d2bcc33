/** The last choices and the unsent texts, which the next visit starts from. Each project keeps its own settings. */

import { shallowReactive, watch } from "../../vendor/reactivity.js";
import { recall, rememberField } from "./remembered.js";
import { state } from "./state.js";

/** @import { Options } from "../../calls.js" */

export const DEFAULT_MODELS = {
  // Written by scripts/write_options.py, from models/defaults.py.
  speech: "piper-ljspeech",
  recommendedSpeech: "kokoro",
  cloning: "omnivoice",
  transcription: "whisper-base",
  speechDetection: "silero",
  speakerEmbedding: "campplus",
  // End of the written part.
};

// Every tab has the same of these, so that one tab's additions do not replace another's.
const SHARED = ["blends", "dictionary", "isOfferDeclined"];

export const preferences = shallowReactive({
  voice: `model:${DEFAULT_MODELS.speech}`,
  cloningModel: DEFAULT_MODELS.cloning,
  transcriber: DEFAULT_MODELS.transcription,
  /** @type {string[]} */
  blends: [],
  isOfferDeclined: false,
  playbackSpeed: 1,
  audioFormat: "mp3",
  loudness: "-18",
  /** @type {Options<"play_mix">["original"]} */
  original: "duck",
  /** @type {Options<"export_audio">["subtitles"] | ""} */
  subtitles: "",
  /** @type {Record<string, string>} */
  dictionary: {},
});
export const drafts = shallowReactive({ speech: "", narration: "" });

// A tab that is reloaded gets its own back, and a new one gets the latest of any tab.
for (const [name, notes] of Object.entries({ preferences, drafts })) {
  Object.assign(notes, recall(name), recall(name, "sessionStorage"));
  for (const key of Object.keys(notes)) {
    const save = (/** @type {unknown} */ value) => {
      if (state.isErased) return;
      rememberField(name, key, value);
      if (!SHARED.includes(key)) rememberField(name, key, value, "sessionStorage");
    };
    watch(() => Reflect.get(notes, key), save);
  }
}

addEventListener("storage", () => {
  for (const [key, value] of Object.entries(recall("preferences") ?? {})) {
    const isNews = SHARED.includes(key) && JSON.stringify(value) !== JSON.stringify(Reflect.get(preferences, key));
    if (isNews) Reflect.set(preferences, key, value);
  }
});
