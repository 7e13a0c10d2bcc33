/** Streams a response to Python in pieces large enough that crossing over costs little. */

const PIECE_BYTES = 1 << 20;
const PIECE_MILLISECONDS = 200;
const STALL_MILLISECONDS = 60_000;

/**
 * A plain GET with no credentials or referrer, which needs no CORS preflight.
 * @param {string} url
 * @param {string} range
 */
export async function startFetch(url, range) {
  const stop = new AbortController();
  /** @type {<T>(pending: Promise<T>) => Promise<T>} */
  const unlessStalled = (pending) => {
    const timer = setTimeout(() => stop.abort(new Error("the transfer stalled")), STALL_MILLISECONDS);
    return pending.finally(() => clearTimeout(timer));
  };
  const response = await unlessStalled(
    fetch(url, {
      headers: range ? { Range: range } : {},
      cache: "no-store",
      referrerPolicy: "no-referrer",
      signal: stop.signal,
    }),
  );
  const reader = response.body?.getReader();

  return {
    status: response.status,
    redirected: response.redirected,
    contentRange: response.headers.get("Content-Range") ?? "",
    close: () => stop.abort(),

    /** Resolves to a list of chunks, which is empty at the end of the body. */
    async read() {
      const chunks = [];
      const deadline = performance.now() + PIECE_MILLISECONDS;
      try {
        for (let size = 0; reader && size < PIECE_BYTES && performance.now() < deadline; ) {
          const { value } = await unlessStalled(reader.read());
          if (!value) break;
          chunks.push(value);
          size += value.length;
        }
      } catch (error) {
        // What did arrive is handed over first. The next read meets the same error.
        if (chunks.length === 0) throw error;
      }
      return chunks;
    },
  };
}
