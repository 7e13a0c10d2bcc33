/** The roles of the open project. A choice is "role:NAME", or a voice that has yet to join the cast. */
import { openedNarration } from "../shared/projects/mirror.js";
import { call, modelNamed, state } from "../shared/state.js";
import { castingOf, voiceChoices } from "../shared/voices/picker.js";

/** @import { Role } from "../../calls.js" */
/** @import { Narration } from "../shared/projects/mirror.js" */

/** As in studio/narration/project.py. */
export const DIALOGUE = "(dialogue)";

export const roleTitle = (/** @type {string} */ name) => (name === DIALOGUE ? "Dialogue" : name || "Narrator");

export const voiceName = (/** @type {Role} */ { model, voice_name }) =>
  voice_name || (modelNamed(model)?.title ?? model);

/**
 * @param {Narration} project
 * @returns {import("../shared/fields.js").Choice[]}
 */
export function speakerChoices({ head }) {
  const inCast = Object.values(head.cast).map(({ model, voice_name, preset }) =>
    voice_name ? `${preset ? "preset" : "voice"}:${voice_name}` : `model:${model}`,
  );
  /** @type {[string, string][]} */
  const roles = Object.entries(head.cast).map(([name, role]) => [
    `role:${name}`,
    `${roleTitle(name)}: ${voiceName(role)}`,
  ]);
  return [...roles, ...voiceChoices().filter(([value]) => !inCast.includes(value))];
}

/** The name of a choice's role. A new voice joins the cast first. @param {string} choice */
export async function roleFor(choice) {
  if (choice.startsWith("role:")) return choice.slice("role:".length);
  const casting = castingOf(choice);
  let name = casting.voice ?? casting.preset ?? casting.model ?? "";
  while (Object.hasOwn(openedNarration()?.head.cast ?? {}, name)) name += "′";
  await call("configure", { project: state.projectId, head: {}, cast: { [name]: casting } });
  return name;
}
