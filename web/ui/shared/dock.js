/** The foot of the window, which stays in sight: what failed, what just happened, the job and the player. */
import { html, nothing } from "../../vendor/lit-html.js";
import { playerView } from "./audio/player-bar.js";
import { button } from "./fields.js";
import { IN_DOCK, jobView } from "./job.js";
import { announce, dismissNotice, notice } from "./notice.js";
import { attempt, state } from "./state.js";

const dismissProblem = () => (state.problem = "");

function noticeView() {
  if (!notice.value) return nothing;
  const { text, undo } = notice.value;
  const takeBack = () => {
    announce("Undone."); // in its place, so that the second half of a double click lands on nothing else
    if (undo) attempt(undo);
  };
  return html`<div class="message">
    <p>${text}</p>
    ${undo ? button("Undo", takeBack) : nothing} ${button("Dismiss", dismissNotice, { kind: "icon", icon: "close" })}
  </div>`;
}

function problemView() {
  if (!state.problem) return nothing;
  return html`<div class="message problem">
    <p role="alert">${state.problem}</p>${button("Dismiss", dismissProblem, { kind: "icon", icon: "close" })}
  </div>`;
}

export function dockView() {
  // A job that is shown beside its model, or under "This device", is shown here on the other tabs.
  return html`<section class="dock" aria-label="Activity">
    ${problemView()}
    <div aria-live="polite">${noticeView()}</div>
    ${jobView((place) => place === IN_DOCK || state.tab !== "Models")} ${playerView()}
  </section>`;
}
