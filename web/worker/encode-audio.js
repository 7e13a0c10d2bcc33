/** Encodes MP3 with LAME, Opus with WebCodecs, and AAC with that or FFmpeg, through Mediabunny. Python stores the bytes as they come. */
import { withBytes } from "./python-bytes.js";

/**
 * `write` and `finish` resolve to the parts of the file that are ready, each with its position.
 * @param {"mp3" | "opus" | "aac"} codec
 * @param {number} sampleRate
 * @param {number} bitrate
 * @param {Record<string, string>} comments Ogg's
 * @param {boolean} canSeek if not, the parts come in order
 */
export async function encodeAudio(codec, sampleRate, bitrate, comments, canSeek) {
  const library = await import("../vendor/mediabunny.js");
  if (codec === "mp3") (await import("../vendor/mp3-encoder.js")).registerMp3Encoder();
  if (codec === "aac" && !(await library.canEncodeAudio(codec, { numberOfChannels: 1, sampleRate, bitrate })))
    (await import("../vendor/aac-encoder.js")).registerAacEncoder();
  const formats = {
    mp3: () => new library.Mp3OutputFormat({ xingHeader: canSeek }),
    opus: () => new library.OggOutputFormat(),
    aac: () => new library.AdtsOutputFormat(),
  };

  /** @type {import("../vendor/mediabunny.js").StreamTargetChunk[]} */
  const ready = [];
  const sink = new WritableStream({ write: (chunk) => void ready.push(chunk) });
  const output = new library.Output({
    format: formats[codec](),
    target: new library.StreamTarget(sink, { chunked: true, chunkSize: 1 << 20 }),
  });
  const source = new library.AudioSampleSource({ codec, bitrate });
  output.addAudioTrack(source);
  if (codec === "opus") output.setMetadataTags({ raw: comments });
  await output.start();

  let frames = 0;
  return {
    /** @param {import("./python-bytes.js").PythonBytes} samples mono, f32 */
    async write(samples) {
      const data = withBytes(samples, (bytes) => bytes.slice());
      const timestamp = frames / sampleRate;
      const sample = new library.AudioSample({ data, format: "f32", numberOfChannels: 1, sampleRate, timestamp });
      frames += sample.numberOfFrames;
      await source.add(sample).finally(() => sample.close());
      return ready.splice(0);
    },
    async finish() {
      await output.finalize();
      return ready.splice(0);
    },
    close() {
      if (output.state === "started") output.cancel();
    },
  };
}
