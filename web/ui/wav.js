/**
 * A 16-bit mono WAV file.
 * @param {import("../vocoloco.js").Audio} audio
 */
export function wavBlob({ samples, sampleRate }) {
  const pcm = Int16Array.from(samples, (sample) => Math.max(-32768, Math.min(32767, Math.round(sample * 32768))));
  const u32 = (/** @type {number[]} */ ...values) => Uint32Array.from(values);
  const u16 = (/** @type {number[]} */ ...values) => Uint16Array.from(values);
  const format = [u32(16), u16(1, 1), u32(sampleRate, 2 * sampleRate), u16(2, 16)];
  const parts = ["RIFF", u32(36 + pcm.byteLength), "WAVEfmt ", ...format, "data", u32(pcm.byteLength), pcm];
  return new Blob(parts, { type: "audio/wav" });
}
