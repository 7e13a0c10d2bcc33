/** Small notes that outlive the page, in localStorage (docs/reference/formats.md). The page works without them. */

const FORMAT = 1;
const PREFIX = "vocoloco ";

/** @param {string} name */
export function recall(name) {
  try {
    const { format, value } = JSON.parse(localStorage.getItem(PREFIX + name) ?? "{}");
    return format === FORMAT ? value : undefined;
  } catch {
    return undefined; // site data is blocked, or the note is damaged
  }
}

/**
 * @param {string} name
 * @param {unknown} value undefined removes the note
 */
export function remember(name, value) {
  try {
    if (value === undefined) localStorage.removeItem(PREFIX + name);
    else localStorage.setItem(PREFIX + name, JSON.stringify({ format: FORMAT, value }));
  } catch {
    // Site data is blocked, or full.
  }
}

export function forgetAll() {
  for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX)) localStorage.removeItem(key);
}
