/** Decodes a recording with Mediabunny over WebCodecs. A file is known by its content, not by its name. */

/** @typedef {typeof import("../vendor/mediabunny.js")} Library */
/** @typedef {import("../vendor/mediabunny.js").InputAudioTrack} Track */
/** @typedef {import("../vendor/mediabunny.js").EncodedPacket} Packet */
/** @typedef {{sample: import("../vendor/mediabunny.js").AudioSample, packet: Packet | undefined}} Decoded */
/** @typedef {{samples: Float32Array, channels: number, sampleRate: number, start: number | undefined}} Block */

// A packet lasts about 20 ms, and a call from Python costs more than decoding one.
const BLOCK_SECONDS = 2;
const GAP_SECONDS = 0.05;
const LONGEST_DAMAGE_SECONDS = 60;
// Tags and cover art.
const MOST_TAG_BYTES = 16 << 20;

/**
 * Opens a file, of which only a few seconds are ever in memory. `seconds` is 0 where the container claims no length.
 * @param {Blob} blob
 * @param {number} [number] which of its audio tracks, from 1
 */
export async function decodeAudio(blob, number) {
  const library = await import("../vendor/mediabunny.js");
  const open = () => new library.Input({ source: new library.BlobSource(blob), formats: library.ALL_FORMATS });
  let input = open();

  /**
   * Mediabunny stops where an MP3 changes its rate or channels, as joined files do. The rest is opened as a new file.
   * @param {Track | null} track
   */
  async function* mp3Parts(track) {
    while (track) {
      let [bytes, last] = [0, /** @type {Uint8Array} */ (new Uint8Array())];
      for await (const decoded of skippingDamage(library, track)) {
        last = decoded.packet?.data ?? last;
        bytes += decoded.packet?.byteLength ?? 0;
        yield decoded;
      }
      input.dispose();
      blob = await following(blob, last, bytes - last.length);
      input = open();
      track = await input.getPrimaryAudioTrack().catch(() => null);
    }
  }

  try {
    const tracks = await input.getAudioTracks();
    const track = number ? tracks[number - 1] : await input.getPrimaryAudioTrack();
    if (!track) throw new Error("it has no audio track");
    if (!(await track.canDecode())) {
      throw new Error(`this browser cannot decode ${track.codec ?? track.internalCodecId ?? "its codec"}`);
    }
    const origin = Math.max(0, await input.getFirstTimestamp());
    const isMp3 = (await input.getFormat()) === library.MP3;
    const blocks = isMp3 ? inBlocks(mp3Parts(track)) : inBlocks(skippingDamage(library, track), origin);
    return {
      seconds: Math.max(0, ((await track.getDurationFromMetadata({ skipLiveWait: true })) ?? 0) - origin),
      tracks: tracks.map((one) => ({ title: titleOf(one), isRead: one === track })),
      read: async () => (await blocks.next()).value ?? undefined,
      close: () => input.dispose(),
    };
  } catch (error) {
    input.dispose();
    throw error;
  }
}

export const titleOf = (/** @type {Track} */ { name, languageCode }) =>
  [name?.slice(0, 60), languageCode].filter((part) => part && part !== "und").join(", ");

/**
 * What comes after a packet, which lies at `earliest` but for the tags before it.
 * @param {Blob} blob
 * @param {Uint8Array} packet
 * @param {number} earliest
 */
async function following(blob, packet, earliest) {
  const near = new Uint8Array(await blob.slice(earliest, earliest + MOST_TAG_BYTES).arrayBuffer());
  const found = near.findIndex((_, at) => packet.every((byte, index) => near[at + index] === byte));
  return blob.slice(found < 0 || !packet.length ? blob.size : earliest + found + packet.length);
}

/**
 * Each sample with its packet. One bad packet ends a WebCodecs decoder, so a new one starts further on, and further
 * each time that it fails too.
 * @param {Library} library
 * @param {Track} track
 * @param {number} [from] the file's own time to start at
 * @returns {AsyncGenerator<Decoded, void>}
 */
export async function* skippingDamage(library, track, from = 0) {
  const [samples, packets] = [new library.AudioSampleSink(track), new library.EncodedPacketSink(track)];
  let [reached, skip] = [from, 0];
  while (true) {
    const resumedAt = reached;
    try {
      /** @type {Packet | null | undefined} */
      let packet;
      for await (const sample of samples.samples(reached + skip)) {
        const middle = sample.timestamp + sample.duration / 2;
        if (resumedAt && middle < resumedAt) {
          sample.close();
          continue;
        }
        packet = await (packet ? packets.getNextPacket(packet) : packets.getPacket(middle));
        [reached, skip] = [Math.max(reached, (packet ?? sample).timestamp + sample.duration), 0];
        yield { sample, packet: packet ?? undefined };
      }
      return;
    } catch (error) {
      // The file itself has gone or changed, and a part of it must not pass for the whole.
      if (error instanceof DOMException && ["NotReadableError", "NotFoundError"].includes(error.name)) throw error;
      skip = reached > resumedAt ? 0 : 2 * skip || GAP_SECONDS;
      if (skip <= LONGEST_DAMAGE_SECONDS) continue;
      if (reached > from) return;
      throw error;
    }
  }
}

/**
 * Joins samples that follow one another and have one form, with their channels interleaved.
 * @param {AsyncIterable<Decoded>} decoded
 * @param {number} [origin] the file's first timestamp, if it has real ones
 * @returns {AsyncGenerator<Block, void>}
 */
export async function* inBlocks(decoded, origin) {
  /** @type {Block | undefined} */
  let block;
  let [filled, end] = [0, 0];
  for await (const { sample, packet } of decoded) {
    const { numberOfChannels: channels, sampleRate } = sample;
    // Chromium times its output by counting samples, so only the packets show a gap.
    const time = packet && packet.timestamp > sample.timestamp + GAP_SECONDS ? packet.timestamp : sample.timestamp;
    const size = sample.numberOfFrames * channels;
    const follows = block?.channels === channels && block.sampleRate === sampleRate && time - end < GAP_SECONDS;
    if (!block || !follows || filled + size > block.samples.length) {
      if (block) yield { ...block, samples: block.samples.subarray(0, filled) };
      const room = new Float32Array(Math.max(size, BLOCK_SECONDS * sampleRate * channels));
      block = { samples: room, channels, sampleRate, start: origin === undefined ? undefined : time - origin };
      filled = 0;
    }
    sample.copyTo(block.samples.subarray(filled, filled + size), { planeIndex: 0, format: "f32" });
    [filled, end] = [filled + size, time + sample.duration];
    sample.close();
  }
  if (block) yield { ...block, samples: block.samples.subarray(0, filled) };
}
