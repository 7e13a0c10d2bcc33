/**
 * Firefox 153 notices that GPU work has ended only on a timer of 100 ms, or at the next submit. That makes every
 * readback take 100 ms, and every candidate of the tuner seem equally fast. Delete this once it has no such timer.
 */
const NEEDS_POLLING = globalThis.navigator?.userAgent.includes("Firefox/");

/**
 * @template T
 * @param {GPUQueue} queue
 * @param {Promise<T>} finished which waits for that queue
 */
export function promptly(queue, finished) {
  if (!NEEDS_POLLING) return finished;
  const poll = setInterval(() => queue.submit([]), 1);
  return finished.finally(() => clearInterval(poll));
}
