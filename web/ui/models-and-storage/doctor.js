/** The page's `vocoloco doctor`: which GPU is in use, and whether it and a model compute what they should. */
import { html, nothing } from "../../vendor/lit-html.js";
import { shallowReactive } from "../../vendor/reactivity.js";
import { button, selectField } from "../shared/fields.js";
import { IN_DEVICE, jobView, runJob, whyCannotStart } from "../shared/job.js";
import { modelTerms } from "../shared/model-picker.js";
import { state } from "../shared/state.js";
import { benchView } from "./bench.js";

/** @import { Call, Diagnosis } from "../../calls.js" */

const form = shallowReactive({
  checked: "",
  /** @type {Diagnosis[]} */
  checks: [],
});

/** @param {Call} call */
async function check(call) {
  form.checks = [];
  form.checks = await call("doctor", { model: form.checked || undefined });
}

export function doctorView() {
  if (!state.device) return nothing;
  /** @type {[string, string][]} */
  const models = state.models.filter((model) => model.fits).map((model) => [model.name, `The GPU and ${model.name}`]);
  return html`<details>
    <summary>This device: ${state.device.adapter}</summary>
    <div class="card stack">
      ${selectField("What to check", form, "checked", [["", "The GPU"], ...models])} ${modelTerms(form.checked)}
      <div class="row">${button("Run the check", () => runJob("Checking", check, { place: IN_DEVICE }), { disabled: whyCannotStart() })}</div>
      <ul class="checks" aria-live="polite">
        ${form.checks.map(({ name, passed, detail }) => html`<li class=${passed ? "" : "failed"}>${passed ? "Passed" : "Failed"}. ${name}: ${detail}</li>`)}
      </ul>
    </div>
    ${benchView()} ${jobView((place) => place === IN_DEVICE)}
  </details>`;
}
