/** Passes messages between vocoloco.js and Python's hosts/browser/service.py. */
import { bootPython } from "./worker/boot.js";
import { TabTurn } from "./worker/tab-turn.js";

const ready = bootPython().then((pyodide) => {
  const turn = new TabTurn(post, () => service.give_way());
  /** @param {any} reply */
  function post(reply) {
    postMessage(reply);
    if (reply.progress && reply.progress.stage !== "wait") turn.share(reply.progress);
  }
  const service = pyodide.pyimport("vocoloco.hosts.browser.service").Service(post, turn);
  return service;
});

addEventListener("message", async ({ data: { id, method, options, attachment } }) => {
  try {
    const service = await ready;
    if (method === "cancel") service.cancel(id);
    else service.start(id, method, options, attachment);
  } catch (error) {
    console.error(error);
    const cause = String(error).trim().split("\n").at(-1);
    postMessage({ id, error: { name: "Error", message: `The engine could not run (${cause}). Reload the page.` } });
  }
});
