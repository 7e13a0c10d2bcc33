/** Tells whether other tabs are using VocoLoco, be they the studio or a page that embeds it. */

const LOCK = "vocoloco is open";

/** The browser releases the lock when the page goes, even if it crashes. */
export function announcePresence() {
  // Without locks there is no service worker either, and so nothing that needs to know.
  navigator.locks?.request(LOCK, { mode: "shared" }, () => new Promise(() => {})).catch(() => {});
}

export async function isOnlyTab() {
  const { held = [] } = (await navigator.locks?.query()) ?? {};
  return new Set(held.filter(({ name }) => name === LOCK).map(({ clientId }) => clientId)).size <= 1;
}
