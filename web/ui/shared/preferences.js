/** The last choices and the unsent texts, which the next visit starts from. Each project keeps its own settings. */

import { shallowReactive } from "../../vendor/reactivity.js";
import { recall, remember } from "./remembered.js";
import { state } from "./state.js";

/** @import { Options } from "../../calls.js" */

export const DEFAULT_MODELS = {
  // Written by scripts/write_options.py, from models/defaults.py.
  speech: "piper-ljspeech",
  recommendedSpeech: "kokoro",
  cloning: "omnivoice",
  transcription: "whisper-base",
  // End of the written part.
};

export const preferences = shallowReactive({
  voice: `model:${DEFAULT_MODELS.speech}`,
  cloningModel: DEFAULT_MODELS.cloning,
  transcriber: DEFAULT_MODELS.transcription,
  /** @type {string[]} */
  blends: [],
  isOfferDeclined: false,
  audioFormat: "mp3",
  loudness: "-18",
  /** @type {Options<"export_audio">["subtitles"] | ""} */
  subtitles: "",
  /** @type {Record<string, string>} */
  dictionary: {},
});
export const drafts = shallowReactive({ speech: "", narration: "" });

for (const [name, notes] of Object.entries({ preferences, drafts })) {
  Object.assign(notes, recall(name));
  let saved = JSON.stringify(notes);
  // Only when changed, or an idle tab would undo what another has noted.
  const save = () => {
    if (state.isErased || JSON.stringify(notes) === saved) return;
    saved = JSON.stringify(notes);
    remember(name, notes);
  };
  addEventListener("pagehide", save);
  addEventListener("focusout", save);
  document.addEventListener("visibilitychange", save);
}
