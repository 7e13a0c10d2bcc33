/** Small notes that outlive the page (docs/reference/formats.md). The page works without them. */

/** @typedef {"localStorage" | "sessionStorage"} Place every tab shares the first, and has the second to itself */

const FORMAT = 1;
const PREFIX = "vocoloco ";

/**
 * @param {string} name
 * @param {Place} [place]
 */
export function recall(name, place = "localStorage") {
  try {
    const { format, value } = JSON.parse(window[place].getItem(PREFIX + name) ?? "{}");
    return format === FORMAT ? value : undefined;
  } catch {
    return undefined; // site data is blocked, or the note is damaged
  }
}

/**
 * @param {string} name
 * @param {unknown} value undefined removes the note
 * @param {Place} [place]
 */
export function remember(name, value, place = "localStorage") {
  try {
    if (value === undefined) window[place].removeItem(PREFIX + name);
    else window[place].setItem(PREFIX + name, JSON.stringify({ format: FORMAT, value }));
  } catch {
    // Site data is blocked, or full.
  }
}

/**
 * Changes one field of a note, and leaves the others as any tab has written them.
 * @param {string} name
 * @param {string} key
 * @param {unknown} value
 * @param {Place} [place]
 */
export function rememberField(name, key, value, place) {
  remember(name, { ...recall(name, place), [key]: value }, place);
}

export function forgetAll() {
  for (const place of [localStorage, sessionStorage])
    for (const key of Object.keys(place)) if (key.startsWith(PREFIX)) place.removeItem(key);
}
