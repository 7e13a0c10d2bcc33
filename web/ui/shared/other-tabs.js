/** News between the studio's tabs, which share one store. */

/** @typedef {"voices" | "projects" | "project" | "erasing"} Topic */

const channel = new BroadcastChannel("vocoloco studio");

/**
 * @param {Topic} topic
 * @param {string} [id] of the project that it is about
 */
export function tellOtherTabs(topic, id = "") {
  channel.postMessage({ topic, id });
}

/**
 * @param {Topic} topic
 * @param {(id: string) => unknown} listener
 */
export function onNews(topic, listener) {
  channel.addEventListener("message", ({ data }) => data.topic === topic && listener(data.id));
}

/**
 * Makes a function that refreshes a list in every tab.
 * @param {Topic} topic
 * @param {() => Promise<unknown>} refresh
 */
export function inEveryTab(topic, refresh) {
  onNews(topic, () => refresh().catch(() => {})); // the list stays as it was
  return () => {
    tellOtherTabs(topic);
    return refresh();
  };
}
