/** A recording from a file, a drop or the microphone, which can be played before it is used. */
import { html, nothing } from "../vendor/lit-html.js";
import { pickButton } from "./fields.js";
import { startRecording } from "./microphone.js";
import { messageOf, redraw, state } from "./state.js";
import { wavBlob } from "./wav.js";

export class RecordingInput {
  /** @type {{blob: Blob, name: string, url: string} | undefined} */
  chosen;
  /** @type {ReturnType<typeof startRecording> | undefined} */
  #recording;
  #seconds = 0;
  #maxSeconds;

  /** @param {number} maxSeconds when the microphone stops by itself */
  constructor(maxSeconds) {
    this.#maxSeconds = maxSeconds;
  }

  /** @param {string} advice */
  view(advice) {
    const drop = (/** @type {DragEvent} */ event) => {
      event.preventDefault();
      const file = event.dataTransfer?.files[0];
      if (file) this.#choose(file, file.name);
    };
    return html`<div class="drop stack" @dragover=${(/** @type {Event} */ event) => event.preventDefault()} @drop=${drop}>
      <div class="row">
        ${pickButton("Choose a file", ([file]) => this.#choose(file, file.name))}
        <button type="button" @click=${() => (this.#recording ? this.stop() : this.#record())}>
          ${this.#recording ? `Stop recording (${this.#seconds} s)` : "Record"}
        </button>
        <span class="hint">${this.chosen?.name ?? advice}</span>
      </div>
      ${this.chosen ? html`<div class="row"><audio controls aria-label="Recording" src=${this.chosen.url}></audio></div>` : nothing}
    </div>`;
  }

  /** Ends a recording, if one is under way, and keeps it. */
  async stop() {
    const recording = this.#recording;
    this.#recording = undefined;
    const finish = await recording?.catch(() => undefined);
    if (finish) this.#choose(wavBlob(await finish()), "Microphone");
  }

  /** The recording, for a job. Throws if there is none. */
  async take() {
    await this.stop();
    if (!this.chosen) throw new Error("There is no recording yet. Choose a file, or record one.");
    return this.chosen.blob;
  }

  #record() {
    this.#seconds = 0;
    this.#recording = startRecording((seconds) => {
      if (seconds > this.#maxSeconds - 0.1) this.stop();
      if (seconds < this.#seconds + 1) return;
      this.#seconds += 1;
      redraw();
    });
    this.#recording.catch((error) => {
      this.#recording = undefined;
      state.problem = `The microphone could not be used (${messageOf(error)}). Allow it for this page, or choose a file.`;
      redraw();
    });
    redraw();
  }

  /**
   * @param {Blob} blob
   * @param {string} name
   */
  #choose(blob, name) {
    if (this.chosen) URL.revokeObjectURL(this.chosen.url);
    this.chosen = { blob, name, url: URL.createObjectURL(blob) };
    state.problem = "";
    redraw();
  }
}
