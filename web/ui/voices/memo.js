/** Cloning: a memo or a recording, the excerpt to use, its transcript and the speaker's consent. */
import { html, nothing } from "../../vendor/lit-html.js";
import { shallowReactive, watch } from "../../vendor/reactivity.js";
import { Recorder } from "../shared/audio/microphone.js";
import { player } from "../shared/audio/player.js";
import { playButton } from "../shared/audio/player-bar.js";
import { button, checkField, lineField, onSubmitKey, pickButton, textField } from "../shared/fields.js";
import { describeBytes, stemOf } from "../shared/format.js";
import { runJob, stopJob, whyCannotStart } from "../shared/job.js";
import { modelField, modelTerms } from "../shared/model-picker.js";
import { announce } from "../shared/notice.js";
import { preferences } from "../shared/preferences.js";
import { recall, remember } from "../shared/remembered.js";
import { askToPersist, attempt, call, modelNamed, state } from "../shared/state.js";
import { refreshVoices } from "../shared/voices/picker.js";
import { trimmer } from "./trimmer.js";

/** @import { Memo } from "../../calls.js" */
/** @import { Audio } from "../../embedding.js" */

const MAX_RECORDING_SECONDS = 120;

/** @param {string} choice */
function speakWithIt(choice) {
  preferences.voice = choice;
}

const form = shallowReactive({
  /** @type {Memo | undefined} */
  memo: undefined,
  isOpening: false,
  isRecorded: false,
  isDrafting: false,
  wantsDraft: false,
  /** @type {string[]} */
  flaws: [],
  voiceName: "",
  transcript: "",
  /** Whisper's text. */
  drafted: "",
  /** The excerpt that `transcript` belongs to. */
  draftedFor: "",
  hasConsent: false,
  onSaved: speakWithIt,
});

/** @type {Recorder} */
export const memoRecorder = new Recorder(
  () => memoRecorder.seconds >= MAX_RECORDING_SECONDS && memoRecorder.stop(),
  (audio) => openMemo(audio, "My voice"),
);

const excerptKey = () => `${form.memo?.start}-${form.memo?.stop}`;

/**
 * @param {Blob | Audio} recording
 * @param {string} name
 * @param {typeof form.onSaved} [onSaved]
 */
export async function openMemo(recording, name, onSaved = speakWithIt) {
  if (form.memo && form.isRecorded && !confirm("Replace the memo that you recorded? It is not saved anywhere else."))
    return;
  form.isOpening = true;
  await attempt(async () => {
    const memo = shallowReactive(await call("open_memo", {}, recording));
    player.stop();
    const voiceName = stemOf(name).slice(0, 60);
    const isRecorded = !(recording instanceof Blob);
    Object.assign(form, {
      memo,
      voiceName,
      isRecorded,
      transcript: "",
      drafted: "",
      draftedFor: "",
      hasConsent: false,
      onSaved,
    });
    await excerptChanged();
  });
  form.isOpening = false;
}

/** One that was open when the page was closed. */
export async function reopenMemo() {
  const memo = await call("last_memo");
  if (!memo || form.memo || form.isOpening) return;
  const { excerpt, ...typed } = recall("memo") ?? {};
  Object.assign(form, typed, { memo: shallowReactive({ ...memo, ...excerpt }) });
}

watch(
  () => {
    const { memo, voiceName, transcript, drafted, draftedFor, isRecorded } = form;
    const excerpt = { start: memo?.start, stop: memo?.stop };
    return memo && { excerpt, voiceName, transcript, drafted, draftedFor, isRecorded };
  },
  (note) => remember("memo", note),
);

function discard() {
  if (form.isDrafting) stopJob();
  Object.assign(form, { memo: undefined, flaws: [] });
  player.stop();
  return attempt(() => call("discard_memo"));
}

async function excerptChanged() {
  if (!form.memo) return;
  const { start, stop } = form.memo;
  await attempt(async () => (form.flaws = await call("memo_flaws", { start, stop })));
  form.wantsDraft = !state.problem;
}

// As soon as no other job is running. What the user has typed is not replaced unasked, and nothing is downloaded.
watch(
  () => form.wantsDraft && !whyCannotStart() && modelNamed(preferences.transcriber)?.isStored,
  (canDraft) => {
    if (!canDraft) return;
    form.wantsDraft = false;
    if (form.memo && form.transcript === form.drafted && form.draftedFor !== excerptKey()) draft();
  },
);

async function draft() {
  if (whyCannotStart()) return;
  Object.assign(form, { isDrafting: true, wantsDraft: false });
  await runJob("Writing the transcript", async (call) => {
    for (let asked = ""; form.memo && asked !== excerptKey(); ) {
      asked = excerptKey();
      const [typed, { start, stop }] = [form.transcript, form.memo];
      const heard = await call("transcribe_memo", { start, stop, transcriber: preferences.transcriber });
      if (!form.memo || asked !== excerptKey() || typed !== form.transcript) continue;
      if (!heard.text)
        throw new Error("No words were heard in the excerpt. Choose another part, or type what it says.");
      form.memo.stop = Math.min(stop, Number(heard.stop.toFixed(3)));
      asked = excerptKey();
      Object.assign(form, { transcript: heard.text, drafted: heard.text, draftedFor: asked });
    }
  });
  form.isDrafting = false;
}

function whyCannotSave() {
  if (!form.transcript.trim()) return "Type or draft what the excerpt says first.";
  return form.hasConsent ? whyCannotStart() : "Confirm that the voice's owner has agreed.";
}

async function save() {
  if (!form.memo || whyCannotSave()) return;
  const [name, { start, stop }] = [form.voiceName.trim(), form.memo];
  await attempt(() => call("save_memo", { name, start, stop, text: form.transcript }));
  if (state.problem) return;
  await discard();
  askToPersist(); // a voice cannot be downloaded again
  await refreshVoices();
  form.onSaved(`voice:${name}`);
  // It is already saved. If this fails or is cancelled, the voice is encoded when it first speaks.
  await runJob("Encoding the voice", async (call) => {
    const nameNow = await call("encode_voice", { name, model: preferences.cloningModel });
    if (nameNow) announce(`“${nameNow}” is ready.`);
  });
}

function sourceView() {
  if (form.isOpening) return html`<p class="drop" role="status">Reading the recording…</p>`;
  if (memoRecorder.isOn) {
    return html`<div class="drop">
      <p>Read anything aloud, in your ordinary voice, for ten seconds or more.</p>
      <div class="row">${memoRecorder.view()} ${button("Stop recording", () => memoRecorder.stop(), { kind: "primary" })}</div>
    </div>`;
  }
  return html`<div class="drop">
    <p>Drop a voice memo or a video of up to 5 minutes. The best few seconds are found for you.</p>
    <div class="row">
      ${pickButton("Choose a recording", ([file]) => openMemo(file, file.name), { icon: "open" })}
      ${button("Record", () => memoRecorder.start(), { icon: "microphone" })}
    </div>
  </div>`;
}

/** @param {Memo} opened */
function excerptView(opened) {
  const { samples, sampleRate } = opened;
  const excerpt = () => ({
    samples: samples.subarray(opened.start * sampleRate, opened.stop * sampleRate),
    sampleRate,
  });
  const play = () => player.toggleClip(excerptKey(), "Excerpt", excerpt);
  const isStale = form.transcript && form.draftedFor !== excerptKey();
  const transcriber = modelNamed(preferences.transcriber);
  const download =
    transcriber?.isStored === false && `Download ${transcriber.name} (${describeBytes(transcriber.bytes)})`;
  const typed = () => (form.draftedFor = excerptKey());
  return html`${trimmer(opened, playButton("the excerpt", excerptKey(), play), excerptChanged)}
    <div aria-live="polite" class="stack tight">${form.flaws.map((flaw) => html`<p class="note">${flaw}</p>`)}</div>
    ${textField("What the excerpt says", form, "transcript", { placeholder: "Whisper drafts this. Correct it to match every word.", onChange: typed })}
    ${isStale ? html`<p class="note">The excerpt has moved. Make sure that the text still matches it, word for word.</p>` : nothing}
    <div class="fields">${lineField("Name", form, "voiceName")}</div>
    ${checkField("This is my own voice, or its owner has agreed to have it cloned.", form, "hasConsent")}
    <div class="row">
      ${button("Save the voice", save, { kind: "primary", disabled: whyCannotSave() })}
      ${button(download ? `${download} and draft the text` : "Draft the text again", draft, { disabled: whyCannotStart() })} ${button("Discard", discard, { kind: "quiet" })}
    </div>`;
}

export function memoView() {
  return html`<section class="card stack" aria-label="Clone a voice" @keydown=${onSubmitKey(save)}>
    <h3>Clone a voice</h3>
    ${form.memo ? excerptView(form.memo) : sourceView()}
    <details>
      <summary>Models</summary>
      <div class="fields">
        ${modelField("Cloned by", "cloningModel")}
        ${modelField("Transcribed by", "transcriber")}
      </div>
    </details>
    <div>${modelTerms(preferences.cloningModel, "cloning")} ${modelTerms(preferences.transcriber)}</div>
  </section>`;
}
