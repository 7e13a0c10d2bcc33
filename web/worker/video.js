/** Reads a video, and copies its picture into another container, with Mediabunny. */
import { inBlocks, skippingDamage, titleOf } from "./decode-audio.js";
import { soundFile } from "./encode-audio.js";

/** @import * as Mediabunny from "../vendor/mediabunny.js" */
/**
 * @typedef {object} Remux as in video/source.py
 * @property {"mp4" | "webm" | "mkv"} suffix
 * @property {string} title
 * @property {string} comment
 * @property {string} language
 * @property {string} [original_language]
 * @property {string} subtitles WebVTT
 */

/**
 * Only a few seconds of it are ever in memory. Its times count from `origin`.
 * @param {Blob} blob
 * @param {number} [number] which of its audio tracks, from 1
 */
export async function openVideo(blob, number) {
  const library = await import("../vendor/mediabunny.js");
  const input = new library.Input({ source: new library.BlobSource(blob), formats: library.ALL_FORMATS });
  try {
    const [picture, tracks] = [await input.getPrimaryVideoTrack(), await input.getAudioTracks()];
    const sound = tracks[(number ?? 0) - 1] ?? (await input.getPrimaryAudioTrack());
    if (!picture) throw new Error("it has no picture");
    const pictureCodec = await picture.getCodec();
    if (!pictureCodec) throw new Error(`only the vocoloco command can copy ${await picture.getInternalCodecId()}`);
    const origin = Math.max(0, await input.getFirstTimestamp());
    return {
      seconds: ((await input.getDurationFromMetadata()) || (await input.computeDuration())) - origin,
      origin,
      pictureCodec,
      soundCodec: sound ? ((await sound.getCodec()) ?? "unknown") : "",
      soundLanguage: (await sound?.getLanguageCode()) ?? "und",
      soundChannels: (await sound?.getNumberOfChannels()) ?? 0,
      tracks: tracks.map((one) => ({ title: titleOf(one), isRead: one === sound })),

      /** @param {number} start */
      async decode(start) {
        if (!sound || !(await sound.canDecode()))
          throw new Error(`this browser has no decoder for ${await sound?.getCodec()}`);
        const blocks = inBlocks(skippingDamage(library, sound, origin + start), origin);
        return { read: async () => (await blocks.next()).value ?? undefined, close: () => blocks.return() };
      },

      /** @type {(remux: Remux, dub: import("./encode-audio.js").Sound) => ReturnType<typeof mux>} */
      mux: (remux, dub) =>
        mux(library, remux.original_language && sound ? [picture, sound] : [picture], origin, remux, dub),
      close: () => input.dispose(),
    };
  } catch (error) {
    input.dispose();
    throw error;
  }
}

/**
 * @param {typeof Mediabunny} library
 * @param {[Mediabunny.InputVideoTrack, Mediabunny.InputAudioTrack?]} copied
 * @param {number} origin
 * @param {Remux} remux
 * @param {import("./encode-audio.js").Sound} dub
 */
async function mux(library, [picture, sound], origin, remux, dub) {
  const formats = {
    mp4: () => new library.Mp4OutputFormat({ fastStart: false }),
    webm: () => new library.WebMOutputFormat(),
    mkv: () => new library.MkvOutputFormat(),
  };
  /** @type {ReturnType<typeof copier>[]} */
  const copiers = [];
  const { output, source, encoder } = await soundFile(formats[remux.suffix](), dub, async (seconds) => {
    for (const copyUntil of copiers) await copyUntil(seconds);
  });
  output.setMetadataTags({ title: remux.title, comment: remux.comment });

  const pictures = new library.EncodedVideoPacketSource(known(await picture.getCodec()));
  output.addVideoTrack(pictures, { transformationMatrix: await picture.getTransformationMatrix() });
  copiers.push(copier(library, picture, pictures, origin));
  output.addAudioTrack(source, { languageCode: remux.language });
  if (sound) {
    const sounds = new library.EncodedAudioPacketSource(known(await sound.getCodec()));
    const disposition = { default: false, original: true };
    output.addAudioTrack(sounds, { languageCode: remux.original_language, disposition });
    // Matroska would count the encoder's lead-in as part of the length.
    copiers.push(copier(library, sound, sounds, origin, remux.suffix === "mp4" ? -Infinity : 0.001));
  }
  const subtitles = remux.subtitles ? new library.TextSubtitleSource("webvtt") : undefined;
  if (subtitles) output.addSubtitleTrack(subtitles, { languageCode: remux.language, disposition: { default: false } });
  await output.start();
  // All at once, or the muxer would hold the picture back through every gap between two cues.
  await subtitles?.add(remux.subtitles);
  subtitles?.close();
  return encoder;
}

/**
 * Gives a function that copies a track's packets up to a time.
 * @param {typeof Mediabunny} library
 * @param {Mediabunny.InputVideoTrack | Mediabunny.InputAudioTrack} track
 * @param {{add(packet: Mediabunny.EncodedPacket, meta: any): Promise<void>, close(): void}} target
 * @param {number} origin
 * @param {number} [earliest] packets that end before it are left out
 */
function copier(library, track, target, origin, earliest = -Infinity) {
  const packets = new library.EncodedPacketSink(track).packets(undefined, undefined, { verifyKeyPackets: true });
  let [reached, hasBegun] = [-Infinity, false];
  return async (/** @type {number} */ seconds) => {
    const meta = { decoderConfig: await track.getDecoderConfig() };
    while (reached < seconds) {
      const { value: packet } = await packets.next();
      reached = packet ? packet.timestamp - origin : Infinity;
      // A broadcast that was cut starts with frames that cannot be shown.
      hasBegun ||= packet?.type === "key" && reached + packet.duration > earliest;
      if (!packet) target.close();
      else if (hasBegun) await target.add(packet.clone({ timestamp: reached }), meta);
    }
  };
}

/** @type {<Codec>(codec: Codec | null) => Codec} */
function known(codec) {
  if (!codec) throw new Error("its original sound is of a kind that only the vocoloco command can copy");
  return codec;
}
