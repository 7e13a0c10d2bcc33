/** Decodes a recording with Mediabunny over WebCodecs. A file is known by its content, not by its name. */

/**
 * Stops just past `maxSeconds`, so a long file costs no more than a short one.
 * @param {Blob} blob
 * @param {number} maxSeconds
 * @returns {Promise<{samples: Float32Array, channels: number, sampleRate: number}>} interleaved samples
 */
export async function decodeAudio(blob, maxSeconds) {
  const { ALL_FORMATS, AudioSampleSink, BlobSource, Input } = await import("../vendor/mediabunny.js");
  const input = new Input({ source: new BlobSource(blob), formats: ALL_FORMATS });
  try {
    const track = await input.getPrimaryAudioTrack();
    if (!track) throw new Error("it has no audio track");
    if (!(await track.canDecode())) throw new Error(`this browser cannot decode ${track.codec ?? "its codec"}`);

    const pieces = [];
    let [frames, channels, sampleRate] = [0, 1, 0];
    for await (const sample of new AudioSampleSink(track).samples()) {
      [channels, sampleRate] = [sample.numberOfChannels, sample.sampleRate];
      const piece = new Float32Array(sample.numberOfFrames * channels);
      sample.copyTo(piece, { planeIndex: 0, format: "f32" });
      pieces.push(piece);
      frames += sample.numberOfFrames;
      sample.close();
      if (frames > maxSeconds * sampleRate) break;
    }
    return { samples: new Float32Array(await new Blob(pieces).arrayBuffer()), channels, sampleRate };
  } finally {
    input.dispose();
  }
}
