/** The presets in the Voices tab, and the user's blends of them. */
import { html, nothing } from "../../vendor/lit-html.js";
import { reactive } from "../../vendor/reactivity.js";
import { audioContext, player } from "../shared/audio/player.js";
import { button, lineField, onSubmitKey } from "../shared/fields.js";
import { runJob, whyCannotStart } from "../shared/job.js";
import { announce } from "../shared/notice.js";
import { preferences } from "../shared/preferences.js";
import { attempt, call } from "../shared/state.js";
import { speakWith } from "../shared/voices/picker.js";
import { describePreset, presetOf, presets, sampleButton } from "../shared/voices/presets.js";

/** @import { Preset } from "../../calls.js" */

const form = reactive({ blend: "" });

function addBlend() {
  return attempt(async () => {
    const blend = await call("tidy_blend", { blend: form.blend });
    if (blend.includes("+")) preferences.blends = [...new Set([...preferences.blends, blend])];
    [preferences.voice, form.blend] = [`preset:${blend}`, ""];
    announce(`“${blend}” is now your voice, and is in every list of voices.`);
  });
}

/** @param {string} blend */
function hear(blend) {
  audioContext();
  return runJob("Speaking", async (call) => {
    const audio = await call("speak", { text: presetOf(`preset:${blend}`)?.sample ?? "", voice: blend });
    player.toggleClip(audio, blend, () => audio);
  });
}

/** @param {string} blend */
function blendView(blend) {
  const remove = () => {
    preferences.blends = preferences.blends.filter((other) => other !== blend);
    announce(`Deleted “${blend}”.`, async () => (preferences.blends = [...preferences.blends, blend]));
  };
  return html`<li>
    ${button(`Hear ${blend}`, () => hear(blend), { kind: "icon", icon: "play", disabled: whyCannotStart() })}
    <div class="grow"><strong>${blend}</strong> <span class="chip">Blend</span></div>
    <div class="row actions">
      ${button("Choose", () => speakWith(`preset:${blend}`))} ${button(`Delete ${blend}`, remove, { kind: "icon", icon: "trash" })}
    </div>
  </li>`;
}

/** @param {Preset} preset */
function presetView(preset) {
  return html`<li>
    ${sampleButton(`preset:${preset.name}`)}
    <div class="grow"><strong>${preset.title}</strong> <span class="hint">${preset.name}</span><p class="hint">${describePreset(preset)}</p></div>
    <div class="row actions">${button("Choose", () => speakWith(`preset:${preset.name}`))}</div>
  </li>`;
}

export function presetsView() {
  const all = presets();
  if (!all.length) return nothing;
  return html`<details class="card">
    <summary><h3>Presets and blends</h3><span class="hint">${all.length} ready-made speakers, the best first</span></summary>
    <div class="stack tight">
      <div class="row bottom" @keydown=${onSubmitKey(addBlend)}>
        <div class="grow">${lineField("Blend", form, "blend", { placeholder: `${all[0].name}*2+${all[1].name}` })}</div>
        ${button("Add the blend", addBlend, { disabled: !form.blend.trim() && "Type a blend first." })}
      </div>
      <ul class="entries">${preferences.blends.map(blendView)} ${all.map(presetView)}</ul>
    </div>
  </details>`;
}
