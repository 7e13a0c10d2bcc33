/** The page's `vocoloco bench`. */
import { html, nothing } from "../../vendor/lit-html.js";
import { selectField } from "../shared/fields.js";
import { canStart, IN_DEVICE, runJob } from "../shared/job.js";
import { attempt, call } from "../shared/state.js";

/** @typedef {{group: string, name: string, unit: string, runs: number, note: string} & Figures} Result */
/** @typedef {Record<"median" | "low" | "high", number>} Figures */
/** @typedef {{is_software: boolean, tuned: string[], results: Result[]}} Report */

/** @type {[name: string, title: string][] | undefined} */
let groups;
const form = { group: "" };
/** @type {{report: Report, url: string} | undefined} */
let latest;

/** Empty until the worker has answered. */
function knownGroups() {
  if (groups) return groups;
  groups = [];
  attempt(async () => (groups = await call("bench_groups")));
  return groups;
}

function measure() {
  return runJob(
    "Measuring",
    async (engine, controls) => {
      const report = await engine.internalCall("bench", { only: form.group ? [form.group] : [], ...controls });
      if (latest) URL.revokeObjectURL(latest.url);
      const json = JSON.stringify(report, (_key, value) => value ?? null, 2);
      latest = { report, url: URL.createObjectURL(new Blob([json], { type: "application/json" })) };
    },
    { place: IN_DEVICE },
  );
}

/** @param {Result} result */
function resultView({ name, unit, median, low, high, runs, note }) {
  const details = [runs > 1 ? `${low} to ${high}` : "", note].filter(Boolean).join("; ");
  return html`<tr>
    <th scope="row">${name}</th>
    <td>${runs ? `${median} ${unit}` : nothing}<div class="hint">${details}</div></td>
  </tr>`;
}

/** @param {Report} report */
function reportView({ is_software, tuned, results }) {
  const measured = knownGroups().filter(([group]) => results.some((result) => result.group === group));
  return html`<p class="hint">
      ${is_software ? "This is a software adapter, so these figures say nothing about a GPU." : nothing}
      Medians, with the range of the runs. Kernels: ${tuned.join("; ") || "the defaults"}.
    </p>
    <table class="figures">
      ${measured.map(
        ([group, title]) => html`<tbody>
          <tr><th scope="rowgroup" colspan="2">${title}</th></tr>
          ${results.filter((result) => result.group === group).map(resultView)}
        </tbody>`,
      )}
    </table>`;
}

export function benchView() {
  return html`<div class="card stack">
    ${selectField("What to time", form, "group", [["", "Everything"], ...knownGroups()])}
    <p class="hint">
      Times this GPU at the models' full size, on random weights, and downloads no model. It takes a few minutes, and
      borrows up to 1.3 GB of storage.
    </p>
    <div class="row">
      <button type="button" ?disabled=${!canStart()} @click=${measure}>Run the benchmark</button>
      ${latest ? html`<a class="button" href=${latest.url} download="vocoloco-bench.json">Save as JSON</a>` : nothing}
    </div>
    ${latest ? reportView(latest.report) : nothing}
  </div>`;
}
