/** The Voices tab: the library, the two ways to add to it, and the presets. */
import { html, nothing } from "../../vendor/lit-html.js";
import { reactive } from "../../vendor/reactivity.js";
import { player } from "../shared/audio/player.js";
import { playButton } from "../shared/audio/player-bar.js";
import { button, focusOn, lineField, onSubmitKey, pickButton } from "../shared/fields.js";
import { announce } from "../shared/notice.js";
import { preferences } from "../shared/preferences.js";
import { saveFile } from "../shared/projects/exporting.js";
import { attempt, call, show } from "../shared/state.js";
import { refreshVoices, speakWith, voices } from "../shared/voices/picker.js";
import { designView } from "./design.js";
import { memoView } from "./memo.js";
import { presetsView } from "./preset-list.js";

/** @import { VoiceInfo } from "../../calls.js" */

const renaming = reactive({ name: "", newName: "" });

/** @param {File[]} files */
export function importVoices(files) {
  show("Voices");
  return attempt(async () => {
    for (const file of files) {
      announce(`Added “${await call("import_voice", {}, file)}”.`);
      await refreshVoices();
    }
  });
}

/** @param {string} name */
function startRenaming(name) {
  Object.assign(renaming, { name, newName: name });
  focusOn("#newName");
}

const stopRenaming = () => (renaming.name = "");

function rename() {
  return attempt(async () => {
    const { name, newName } = renaming;
    if (newName.trim() !== name) await call("rename_voice", { name, newName });
    if (preferences.voice === `voice:${name}`) preferences.voice = `voice:${newName.trim()}`;
    renaming.name = "";
    await refreshVoices();
  });
}

/** @param {VoiceInfo} voice */
function remove({ name, problem }) {
  if (problem && !confirm(`Delete “${name}”? This cannot be undone.`)) return;
  attempt(async () => {
    await call("remove_voice", { name, canRestore: !problem });
    await refreshVoices();
    if (!problem) announce(`Deleted “${name}”.`, () => restore(name));
    focusOn(problem ? "[aria-label=Library] button" : ".dock .message button");
  });
}

/** @param {string} name */
async function restore(name) {
  const restored = await call("restore_voice", { name });
  await refreshVoices();
  focusOn(`[aria-label="${CSS.escape(`Play ${restored}`)}"]`);
}

/** @param {VoiceInfo} voice */
function voiceView(voice) {
  const { name, text, design, seconds, problem } = voice;
  const removeButton = button(`Delete ${name}`, () => remove(voice), { kind: "icon", icon: "trash" });
  if (problem) return html`<li><p class="grow failed">${problem}</p>${removeButton}</li>`;
  if (renaming.name === name) {
    return html`<li class="bottom" @keydown=${onSubmitKey(rename)}>
      <div class="grow">${lineField("New name", renaming, "newName")}</div>
      ${button("Rename", rename, { kind: "primary" })} ${button("Cancel", stopRenaming)}
    </li>`;
  }
  const key = `voice:${name}`;
  const save = async () => saveFile(await call("export_voice", { name }));
  return html`<li>
    ${playButton(name, key, () => player.toggleClip(key, name, () => call("voice_clip", { name })))}
    <div class="grow">
      <strong dir="auto">${name}</strong>
      <span class="chip">${typeof design === "string" ? `Designed${design && `: ${design}`}` : "Cloned"}</span>
      <p class="hint clipped" dir="auto">${seconds?.toFixed(1)} s · ${text}</p>
    </div>
    <div class="row actions">
      ${button("Speak with it", () => speakWith(key))}
      ${button(`Rename ${name}`, () => startRenaming(name), { kind: "icon", icon: "edit" })}
      ${button(`Export ${name}`, () => attempt(save), { kind: "icon", icon: "save" })} ${removeButton}
    </div>
  </li>`;
}

export function voicesView() {
  return html`<h2>Voices</h2>
    ${memoView()} ${designView()} ${presetsView()}
    <section class="stack tight" aria-label="Library">
      <div class="row spread">
        <h3>Your library</h3>${pickButton("Import a voice", importVoices, { kind: "quiet", icon: "open" })}
      </div>
      ${voices.value?.length ? html`<ul class="card entries">${voices.value.map(voiceView)}</ul>` : nothing}
      ${voices.value?.length === 0 ? html`<p class="empty">No voices yet. Those that you clone or design are kept here.</p>` : nothing}
    </section>`;
}
