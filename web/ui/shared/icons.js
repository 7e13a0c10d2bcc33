/** Line icons on a grid of 24. */
import { html } from "../../vendor/lit-html.js";

export const SHAPES = {
  speak: "M4 5h16v11H11l-4 4v-4H4zM9 9v3M12 8v5M15 9v3",
  book: "M12 7c-2-2-5-2-9-2v13c4 0 7 0 9 2 2-2 5-2 9-2V5c-4 0-7 0-9 2v13",
  film: "M3 5h18v14H3zM7 15h5M15 15h2M7 11.5h2M12 11.5h5",
  lines: "M4 6h16M4 10h16M4 14h16M4 18h9",
  person: "M8 8a4 4 0 1 0 8 0 4 4 0 1 0-8 0M4 21c0-4 4-6 8-6s8 2 8 6",
  box: "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
  play: "M8 5v14l11-7z",
  pause: "M8 5v14M16 5v14",
  previous: "M6 6v12M18 6v12l-9-6z",
  next: "M18 6v12M6 6v12l9-6z",
  close: "M6 6l12 12M18 6L6 18",
  back: "M15 5l-7 7 7 7",
  down: "M6 9l6 6 6-6",
  microphone: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5 11a7 7 0 0 0 14 0M12 18v3",
  open: "M12 16V4M7 9l5-5 5 5M4 16v4h16v-4",
  save: "M12 4v12M7 11l5 5 5-5M4 16v4h16v-4",
  edit: "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  again: "M19 12a7 7 0 1 1-2.5-5.4M17 3v4h-4",
  undo: "M8 5L4 9l4 4M4 9h10a5 5 0 0 1 0 10h-3",
  redo: "M16 5l4 4-4 4M20 9H10a5 5 0 0 0 0 10h3",
  flag: "M6 21V4h12l-3 4.5 3 4.5H6",
  tick: "M5 13l4 4L19 7",
  search: "M4 10.5a6.5 6.5 0 1 0 13 0 6.5 6.5 0 1 0-13 0M15.5 15.5L20 20",
  sliders: "M4 8h9M17 8h3M4 16h3M11 16h9M13 8a2 2 0 1 0 4 0 2 2 0 1 0-4 0M7 16a2 2 0 1 0 4 0 2 2 0 1 0-4 0",
  spark: "M12 3l2 7 7 2-7 2-2 7-2-7-7-2 7-2z",
};

/** @param {keyof typeof SHAPES} name */
export function icon(name) {
  return html`<svg class="shape ${name}" viewBox="0 0 24 24" aria-hidden="true"><path d=${SHAPES[name]}></path></svg>`;
}
