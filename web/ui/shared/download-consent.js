/** No large download goes on unless its size has been shown. A view that shows one sets `data-download` to the model. */
import { describeBytes } from "./format.js";
import { callWith, modelNamed } from "./state.js";

/** @import { Call } from "../../calls.js" */
/** @import { Progress } from "../../embedding.js" */

const LARGE_BYTES = 20e6;

/**
 * If the work begins a download that is not on the page, it is stopped, and started again once the user has agreed.
 * @param {(call: Call) => Promise<unknown>} work
 * @param {AbortController} job
 * @param {(progress: Progress) => void} report
 */
export async function withConsent(work, job, report) {
  const shown = Array.from(document.querySelectorAll("[data-download]"), (view) => view.getAttribute("data-download"));
  for (const agreed = new Set(shown); ; ) {
    const unasked = new AbortController();
    const onProgress = (/** @type {Progress} */ progress) => {
      if (progress.stage === "download" && progress.total > LARGE_BYTES && !agreed.has(progress.model))
        unasked.abort(progress);
      else report(progress);
    };
    try {
      return await work(callWith({ signal: AbortSignal.any([job.signal, unasked.signal]), onProgress }));
    } catch (error) {
      if (!unasked.signal.aborted) throw error;
    }
    const { model, total } = unasked.signal.reason;
    const info = modelNamed(model);
    const size = describeBytes(info && !info.isStored ? info.bytes : total);
    if (!confirm(`This needs ${model}, which is a download of ${size}, once. Download it?`)) job.abort();
    job.signal.throwIfAborted();
    agreed.add(model);
  }
}
