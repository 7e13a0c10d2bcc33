/** The saved projects of one kind. */
import { html, nothing } from "../../../vendor/lit-html.js";
import { button, pickButton } from "../fields.js";
import { clock, counted } from "../format.js";
import { runJob, whyCannotManage } from "../job.js";
import { rememberField } from "../remembered.js";
import { askToPersist, attempt, call, show, state } from "../state.js";
import { mirror, opening, refreshProjects } from "./mirror.js";

/** @import { Summary } from "../../../calls.js" */

export const TAB_OF = { quick: "Speak", narration: "Narrate", dub: "Dub", transcript: "Transcribe" };

/**
 * Makes a project in a job, and opens it.
 * @param {keyof typeof TAB_OF} kind
 * @param {string} activity
 * @param {(call: import("../../../calls.js").Call) => Promise<string>} make gives its id
 */
export async function createProject(kind, activity, make) {
  let id = "";
  await runJob(activity, async (call) => (id = await make(call)));
  if (id) await openNewProject(kind, id);
  return id;
}

/**
 * @param {keyof typeof TAB_OF} kind
 * @param {string} id
 */
export function openNewProject(kind, id) {
  askToPersist();
  show(TAB_OF[kind], id);
  return opening;
}

/** @param {File} file */
export function importBackup(file) {
  return runJob("Importing", async (call) => {
    const id = await call("import_backup", {}, file);
    await refreshProjects();
    show(TAB_OF[mirror.summaries?.find((summary) => summary.id === id)?.kind ?? "narration"], id);
  });
}

/**
 * @param {Summary[]} projects
 * @param {string} question
 */
function remove(projects, question) {
  if (!confirm(`${question} This cannot be undone.`)) return;
  if (projects.some(({ id }) => id === state.projectId)) show(state.tab);
  attempt(async () => {
    for (const { id } of projects) {
      await call("remove_project", { project: id });
      rememberField("places", id, undefined);
    }
    await refreshProjects();
  });
}

/**
 * @param {Summary["kind"]} kind
 * @param {string} heading
 * @param {string} whenEmpty
 */
export function projectList(kind, heading, whenEmpty) {
  const found = mirror.summaries?.filter((summary) => summary.kind === kind);
  const disabled = whyCannotManage();
  const action =
    kind === "quick"
      ? button("Clear", () => remove(found ?? [], "Delete the whole history?"), {
          kind: "quiet",
          disabled: disabled || (!found?.length && "The history is empty."),
        })
      : pickButton("Import a backup", ([file]) => importBackup(file), { kind: "quiet", icon: "open", disabled });
  return html`<section class="stack tight" aria-label=${heading}>
    <div class="row spread"><h3>${heading}</h3>${action}</div>
    ${found?.length ? html`<ul class="card entries">${found.map(entryView)}</ul>` : nothing}
    ${found?.length === 0 ? html`<p class="empty">${whenEmpty}</p>` : nothing}
  </section>`;
}

/** @param {Summary} summary */
function entryView(summary) {
  const { id, kind, created, seconds, segments = 0, rendered = 0, flagged, isFinished = true } = summary;
  const title = summary.title || "Untitled";
  const day = new Date(1000 * created).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const progress =
    rendered < segments ? `${rendered} of ${counted(segments, "segment")}` : isFinished ? "" : "Unfinished";
  return html`<li>
    <a href="#${TAB_OF[kind]}/${id}" aria-current=${id === state.projectId ? "true" : nothing}>
      <strong dir="auto">${title}</strong><span class="hint">${day} · ${clock(seconds)}</span>
    </a>
    ${progress ? html`<span class="chip">${progress}</span>` : nothing}
    ${flagged ? html`<span class="chip warning">${flagged} flagged</span>` : nothing}
    ${button(`Delete ${title}`, () => remove([summary], `Delete “${title}”?`), { kind: "icon", icon: "trash", disabled: whyCannotManage() })}
  </li>`;
}
