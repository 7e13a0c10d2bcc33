/** Sizes, times and labels as people read them. */

/** @param {number} bytes */
export function describeBytes(bytes) {
  if (bytes >= 1e9) return `${(bytes / 1e9).toFixed(1)} GB`;
  return bytes >= 1e6 ? `${Math.round(bytes / 1e6)} MB` : `${Math.ceil(bytes / 1e3)} kB`;
}

/** @param {number} seconds */
export function describeSeconds(seconds) {
  if (seconds >= 5400) return `${Math.round(seconds / 3600)} h`;
  return seconds < 90 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`;
}

/** As on a player: 1:05, or 1:02:05. @param {number} seconds */
export function clock(seconds) {
  const whole = Math.floor(seconds);
  const [hours, minutes, rest] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60, whole % 60];
  const padded = (/** @type {number} */ part) => String(part).padStart(2, "0");
  return hours ? `${hours}:${padded(minutes)}:${padded(rest)}` : `${minutes}:${padded(rest)}`;
}

/**
 * @param {number} count
 * @param {string} noun in the singular
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export const capitalised = (/** @type {string} */ text) => text[0].toUpperCase() + text.slice(1);

/** @type {(titles: string[]) => [number: string, text: string][]} */
export const trackChoices = (titles) =>
  titles.map((title, index) => [String(index + 1), `Track ${index + 1}${title && ` (${title})`}`]);

export const stemOf = (/** @type {string} */ name) => name.replace(/\.\w{2,4}$/, "");
