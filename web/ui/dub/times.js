/** A cue's times in its editor. They reach the project as they are typed, whenever they make a cue. */
import { shallowReactive, watch } from "../../vendor/reactivity.js";
import { lineField } from "../shared/fields.js";
import { editor, type } from "../shared/projects/editor.js";

/** As they were typed. @type {{start?: string, end?: string}} */
const typed = shallowReactive({ start: undefined, end: undefined });
watch(
  () => editor.typing,
  () => Object.assign(typed, { start: undefined, end: undefined }),
);

/** @param {number} seconds */
function written(seconds) {
  const [hours, rest] = [Math.floor(seconds / 3600), new Date(Math.round(1000 * seconds)).toISOString().slice(14, 23)];
  return hours ? `${hours}:${rest}` : rest.replace(/^0/, "");
}

/** NaN for what is no time. @param {string} text */
function secondsIn(text) {
  if (!/^\s*(\d{1,2}:){0,2}\d{1,5}([.,]\d*)?\s*$/.test(text)) return NaN;
  return text.split(":").reduce((sum, part) => 60 * sum + Number(part.replace(",", ".")), 0);
}

function times() {
  const [start, end] = [typed.start ?? "", typed.end ?? ""].map(secondsIn);
  return start < end ? { start, end } : undefined;
}

export function requireTimes() {
  if (typed.start !== undefined && !times())
    throw new Error("A cue must end after it starts. Give its times as in 1:02.5, or in seconds.");
}

/** @param {import("../../calls.js").CueTimes} slot */
export function timeFields(slot) {
  const form = { start: typed.start ?? written(slot.start), end: typed.end ?? written(slot.end) };
  const onChange = () => {
    Object.assign(typed, form);
    if (times()) type({ ...times() });
  };
  return [
    lineField("Starts at", form, "start", { id: "cue-start", onChange }),
    lineField("Ends at", form, "end", { id: "cue-end", onChange }),
  ];
}
