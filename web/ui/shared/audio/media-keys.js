/** The system's media keys and lock screen. Browsers give them to a playing <audio>, and not to Web Audio. */

/** @typedef {Partial<Record<MediaSessionAction, MediaSessionActionHandler>>} Actions */

// Chrome takes anything under five seconds for a sound effect.
const [SECONDS, RATE] = [10, 8000];

/** @type {HTMLAudioElement | undefined} */
let silence;
/** @type {Actions} */
let claimed = {};

function silentWav() {
  const bytes = 2 * SECONDS * RATE;
  const words = (/** @type {number[]} */ ...values) => new Uint32Array(values);
  const format = words(16, 0x1_0001, RATE, 2 * RATE, 0x10_0002); // one channel of 16-bit PCM
  const parts = ["RIFF", words(36 + bytes), "WAVEfmt ", format, "data", words(bytes), new Uint8Array(bytes)];
  return URL.createObjectURL(new Blob(parts, { type: "audio/wav" }));
}

/**
 * @param {MediaSessionPlaybackState} playback
 * @param {MediaMetadataInit} [metadata]
 * @param {Actions} [actions]
 */
export function tellSystem(playback, metadata, actions = {}) {
  const { mediaSession } = navigator;
  silence ??= Object.assign(new Audio(silentWav()), { loop: true });
  if (playback === "playing")
    silence.play().catch(() => {}); // refused without a click; the book plays anyway
  else silence.pause();
  mediaSession.playbackState = playback;
  mediaSession.metadata = metadata ? new MediaMetadata(metadata) : null;
  for (const name of /** @type {MediaSessionAction[]} */ (Object.keys({ ...claimed, ...actions })))
    mediaSession.setActionHandler(name, actions[name] ?? null);
  claimed = actions;
}
