/** The foot of the window, which stays in sight: what failed, what just happened, the job and the player. */
import { html, nothing } from "../../vendor/lit-html.js";
import { shallowRef } from "../../vendor/reactivity.js";
import { playerView } from "./audio/player-bar.js";
import { button } from "./fields.js";
import { IN_DOCK, jobView } from "./job.js";
import { attempt, state } from "./state.js";

const NOTICE_MILLISECONDS = 5000;

/** @type {{value?: {text: string, undo?: () => Promise<unknown>}}} */
const notice = shallowRef();

/**
 * A notice that can be undone stays until it is dismissed.
 * @param {string} text
 * @param {() => Promise<unknown>} [undo]
 */
export function announce(text, undo) {
  const shown = { text, undo };
  notice.value = shown;
  if (!undo) setTimeout(() => notice.value === shown && dismissNotice(), NOTICE_MILLISECONDS);
}

const dismissNotice = () => (notice.value = undefined);
const dismissProblem = () => (state.problem = "");

function noticeView() {
  if (!notice.value) return nothing;
  const { text, undo } = notice.value;
  const takeBack = () => {
    dismissNotice();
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
