/** The page's `vocoloco bench`. */
import { html, nothing } from "../../vendor/lit-html.js";
import { shallowReactive, watch } from "../../vendor/reactivity.js";
import { button, selectField } from "../shared/fields.js";
import { IN_DEVICE, runJob, whyCannotStart } from "../shared/job.js";
import { attempt, call, state } from "../shared/state.js";

/** @import { Call, Reply, Report, Result } from "../../calls.js" */

const bench = shallowReactive({
  /** @type {Reply<"bench_groups">} */
  groups: [],
  group: "",
  /** @type {{report: Report, url: string} | undefined} */
  latest: undefined,
});

// Not at start-up, because the worker imports the whole benchmark to answer.
const listGroups = () => attempt(async () => (bench.groups = await call("bench_groups")));
watch(() => state.tab === "Models" && Boolean(state.device), listGroups, { once: true });

/** @param {Call} call */
async function measure(call) {
  const report = await call("bench", { only: bench.group ? [bench.group] : [] });
  if (bench.latest) URL.revokeObjectURL(bench.latest.url);
  const json = JSON.stringify(report, null, 2);
  bench.latest = { report, url: URL.createObjectURL(new Blob([json], { type: "application/json" })) };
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
  const measured = bench.groups.filter(([group]) => results.some((result) => result.group === group));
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
  const { groups, latest } = bench;
  return html`<div class="card stack">
    ${selectField("What to time", bench, "group", [["", "Everything"], ...groups])}
    <p class="hint">
      Times this GPU at the models' full size, on random weights, and downloads no model. It takes a few minutes, and
      borrows up to 1.3 GB of storage.
    </p>
    <div class="row">
      ${button("Run the benchmark", () => runJob("Measuring", measure, { place: IN_DEVICE }), { disabled: whyCannotStart() })}
      ${latest ? html`<a href=${latest.url} download="vocoloco-bench.json">Save as JSON</a>` : nothing}
    </div>
    ${latest ? reportView(latest.report) : nothing}
  </div>`;
}
