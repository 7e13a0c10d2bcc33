/** The keys that work anywhere outside a field, and the list of all of them. */
import { html } from "../../vendor/lit-html.js";
import { openDialog } from "../shared/dialog.js";

const LISTED = [
  ["Space", "Play or pause"],
  ["F7, F8, F9", "In a transcript, even while typing: back, play or pause, and forward"],
  ["Ctrl+Enter", "Speak, start, or save an edit"],
  ["Esc", "Close an editor, and take back what was typed"],
  ["N", "Go to the next flagged segment, or the next doubtful words"],
  ["/", "Find and replace"],
  ["Ctrl+Z, Ctrl+Shift+Z", "Undo and redo"],
  ["Alt+1 to Alt+6", "Open a tab"],
  ["?", "Show this list"],
];

export function showShortcuts() {
  const rows = LISTED.map(([keys, effect]) => html`<tr><th scope="row">${effect}</th><td><kbd>${keys}</kbd></td></tr>`);
  openDialog("Keyboard shortcuts", () => html`<table class="figures">${rows}</table>`);
}

/** @param {() => Record<string, (() => unknown) | undefined>} actions by names such as "Ctrl+z", for the open view */
export function listenForKeys(actions) {
  window.addEventListener("keydown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const isTyping = !/^F\d/.test(event.key) && target.closest("input, textarea, select, dialog, video");
    if (event.defaultPrevented || isTyping || (event.key === " " && target.closest("button, summary"))) return;
    const name = event.altKey
      ? `Alt+${event.code.replace("Digit", "")}`
      : event.ctrlKey || event.metaKey
        ? `Ctrl+${event.shiftKey ? "Shift+" : ""}${event.key.toLowerCase()}`
        : event.key.toLowerCase();
    const act = name === "?" ? showShortcuts : actions()[name];
    if (!act) return;
    event.preventDefault();
    act();
  });
}
