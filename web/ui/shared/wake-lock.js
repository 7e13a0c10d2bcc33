/** Keeps the screen on, since a phone stops a page whose screen goes dark. */

/** Gives the function that lets it go dark again. */
export function keepAwake() {
  /** @type {Promise<WakeLockSentinel | undefined> | undefined} */
  let lock;
  const take = () => {
    if (!document.hidden) lock = navigator.wakeLock?.request().catch(() => undefined);
  };
  // A hidden page loses its locks: see "Handling document loss of visibility" in the Screen Wake Lock API.
  document.addEventListener("visibilitychange", take);
  take();
  return () => {
    document.removeEventListener("visibilitychange", take);
    lock?.then((held) => held?.release());
  };
}
