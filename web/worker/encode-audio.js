/** Encodes MP3 with LAME, Opus with WebCodecs, and AAC with that or FFmpeg, through Mediabunny. Python stores the bytes as they come. */
import { withBytes } from "./python-bytes.js";

/** @import * as Mediabunny from "../vendor/mediabunny.js" */
/** @typedef {{codec: "mp3" | "opus" | "aac", sampleRate: number, numberOfChannels: number, bitrate: number}} Sound */

/**
 * @param {Sound["codec"]} codec
 * @param {number} sampleRate
 * @param {number} bitrate
 * @param {Record<string, string>} comments Ogg's
 * @param {boolean} canSeek if not, the parts come in order
 */
export async function encodeAudio(codec, sampleRate, bitrate, comments, canSeek) {
  const library = await import("../vendor/mediabunny.js");
  const formats = {
    mp3: () => new library.Mp3OutputFormat({ xingHeader: canSeek }),
    opus: () => new library.OggOutputFormat(),
    aac: () => new library.AdtsOutputFormat(),
  };
  const { output, source, encoder } = await soundFile(formats[codec](), {
    codec,
    sampleRate,
    numberOfChannels: 1,
    bitrate,
  });
  output.addAudioTrack(source);
  if (codec === "opus") output.setMetadataTags({ raw: comments });
  await output.start();
  return encoder;
}

/**
 * A file that has yet to be given its tracks and started. `write` and `finish` resolve to the parts of it that are
 * ready, each with its position.
 * @param {Mediabunny.OutputFormat} format
 * @param {Sound} sound
 * @param {(seconds: number) => Promise<void>} [keepUp] writes the other tracks as far as the sound has got
 */
export async function soundFile(format, { codec, ...form }, keepUp) {
  const library = await import("../vendor/mediabunny.js");
  if (codec === "mp3") (await import("../vendor/mp3-encoder.js")).registerMp3Encoder();
  if (codec === "aac" && !(await library.canEncodeAudio(codec, form)))
    (await import("../vendor/aac-encoder.js")).registerAacEncoder();

  /** @type {Mediabunny.StreamTargetChunk[]} */
  const ready = [];
  const sink = new WritableStream({ write: (chunk) => void ready.push(chunk) });
  const target = new library.StreamTarget(sink, { chunked: true, chunkSize: 1 << 20 });
  const output = new library.Output({ format, target });
  const source = new library.AudioSampleSource({ codec, bitrate: form.bitrate });

  let frames = 0;
  const encoder = {
    /** @param {import("./python-bytes.js").PythonBytes} samples f32, with the channels interleaved */
    async write(samples) {
      const data = withBytes(samples, (bytes) => bytes.slice());
      const sample = new library.AudioSample({ ...form, data, format: "f32", timestamp: frames / form.sampleRate });
      frames += sample.numberOfFrames;
      await source.add(sample).finally(() => sample.close());
      await keepUp?.(frames / form.sampleRate);
      return ready.splice(0);
    },
    async finish() {
      await keepUp?.(Infinity);
      await output.finalize();
      return ready.splice(0);
    },
    close() {
      if (output.state === "started") output.cancel();
    },
  };
  return { output, source, encoder };
}
