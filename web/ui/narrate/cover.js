/** The open narration's cover. */
import { html, nothing } from "../../vendor/lit-html.js";
import { shallowRef, watch } from "../../vendor/reactivity.js";
import { button, pickButton } from "../shared/fields.js";
import { openedNarration } from "../shared/projects/mirror.js";
import { attempt, call, state } from "../shared/state.js";

const address = shallowRef("");
const nameNow = () => openedNarration()?.head.cover;

watch(nameNow, async (name) => {
  URL.revokeObjectURL(address.value);
  address.value = "";
  // A cover that cannot be read is reported by the export that needs it.
  const cover = name && (await call("cover", { project: state.projectId }).catch(() => {}));
  if (cover && name === nameNow()) address.value = URL.createObjectURL(new Blob([cover.content]));
});

/** @param {File} [picture] none removes it */
export const setCover = (picture) => attempt(() => call("set_cover", { project: state.projectId }, picture));

export function coverView() {
  return html`<div class="row">
    ${address.value ? html`<img class="cover" alt="The cover" src=${address.value}>` : nothing}
    ${pickButton(nameNow() ? "Change the cover" : "Choose a cover", ([file]) => setCover(file), { icon: "open" })}
    ${nameNow() ? button("Remove the cover", () => setCover(), { kind: "quiet" }) : html`<span class="hint">A JPEG or PNG picture.</span>`}
  </div>`;
}
