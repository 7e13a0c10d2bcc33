/**
 * The public interface of vocoloco.js. A site has this file beside that one, as vocoloco.d.ts.
 * The source takes its own types from here, so the two cannot disagree.
 */

/** Starts the engine. Every call in a page gives the same one, with one worker. */
export function createEngine(): Promise<Engine>;

/**
 * Jobs run one at a time, in order. A failed one rejects with a message that gives the cause and the remedy, and
 * with the name "InputError" if the input was at fault. The engine stays usable.
 */
export interface Engine {
  /** Uses the starter voice, unless the options call for another model. Takes up to 20,000 characters. */
  speak(text: string, options?: SpeechOptions & JobOptions): Promise<Audio>;
  /** The speech of `speak`, in pieces, as soon as it is made. Leaving the loop cancels the rest. */
  stream(text: string, options?: SpeechOptions & JobOptions): AsyncGenerator<Audio, void>;
  /** Makes a voice from 3 to 10 s of speech, picked from up to 5 minutes. */
  clone(audio: Recording, options?: CloningOptions & JobOptions): Promise<Voice>;
  /** Takes up to 12 hours of audio or video. */
  transcribe(audio: Recording, options?: ListeningOptions & JobOptions): Promise<Transcript>;
  /** The ids of a cloning model's text tokenizer. */
  tokenize(text: string, options?: JobOptions): Promise<number[]>;
  /** The codec's codes for up to 20 s of audio: a row for each codebook, at 25 frames a second. */
  encodeAudio(audio: Recording, options?: JobOptions): Promise<number[][]>;
  /** The audio for such codes. */
  decodeAudio(codes: number[][], options?: JobOptions): Promise<Audio>;
  /** For a model whose terms must be accepted before it is downloaded. Show them to your user first. */
  acceptLicence(model: string): Promise<void>;
}

export interface JobOptions {
  /** Such as "kokoro", "omnivoice" or "whisper-base". It is downloaded on first use. */
  model?: string;
  /** Aborting it rejects the call at once, and leaves models loaded. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

export interface SpeechOptions {
  /** A preset such as "af_heart", a blend such as "af_heart*2+am_michael", what `clone` gave, or a voice file. */
  voice?: string | Voice | Blob;
  /** Pronunciations, from written to said. */
  dictionary?: Record<string, string>;
  // Written by scripts/write_options.py.
  /** A code such as fr, a tag such as pt-BR, or an English name. */
  language?: string;
  /** Designs a voice, as in "female, low pitch, british accent". */
  instruct?: string;
  /** The pace, as a multiple of the voice's own. It is 0.25 to 4. */
  speed?: number;
  /** The seconds to fill, pauses included, in place of a speed. It is 0.1 to 1800. */
  duration?: number;
  /** The same seed gives the same speech on the same GPU. */
  seed?: number;
  /** How much work a model with steps does. It is balanced by default. */
  quality?: Quality;
  /** The bare model: no rewriting, splitting, trimming or levelling. */
  raw?: boolean;
  /** The steps of unmasking or flow, in place of a quality. It is 1 to 256. */
  steps?: number;
  /** How strongly the text and the voice guide each step. It is 0 to 100, and 2.0 by default. */
  guidanceScale?: number;
  /** Noise in the order of unmasking. It is 0 to 100, and 5.0 by default. */
  positionTemperature?: number;
  /** Noise in the choice of tokens. It is 0 to 100, and 0.0 by default. */
  classTemperature?: number;
  /** Noise in the drawing of codes; 0 takes the likeliest. It is 0 to 100, and 0.8 by default. */
  temperature?: number;
  /** Draws from this many of the likeliest codes. It is 1 to 65536, and 30 by default. */
  topK?: number;
  /** Draws from the likeliest codes that have this share of the odds. It is 0.01 to 1, and 0.8 by default. */
  topP?: number;
  // End of the written options.
}

export type Quality = "best" | "balanced" | "fast";

export interface CloningOptions {
  /** What the recording says. Without it, the `transcriber` writes it. */
  text?: string;
  transcriber?: string;
  /** Uses the whole recording, untrimmed. */
  raw?: boolean;
}

export interface ListeningOptions {
  /** By default it is detected. */
  language?: string;
  /** Names and terms, spelled as they should be written. */
  prompt?: string;
  /** Writes English, whatever is spoken. */
  translate?: boolean;
  /** With false, a segment spans up to 30 s and has no words. */
  timestamps?: boolean;
  /** Tells speakers apart: however many are found, so many, or one on each channel. */
  speakers?: "auto" | number | "channels";
  /** Gets each segment as soon as it is heard, which is before its speaker is known. */
  onSegment?: (segment: Segment) => void;
}

/** "download" and "load" count bytes, and the others run from 0 to 1. "wait" has the figures of another tab's job. */
export interface Progress {
  stage: "read" | "download" | "load" | "compute" | "wait";
  model: string;
  done: number;
  total: number;
}

/** One channel, nominally between -1 and 1. */
export interface Audio {
  samples: Float32Array<ArrayBuffer>;
  sampleRate: number;
}

/** A file of any usual format, or samples. */
export type Recording = Blob | { samples: Float32Array; sampleRate: number };

export interface Voice {
  /** What its clip says. */
  text: string;
  model: string;
  /** A voice file, to keep or to ship. */
  file: Blob;
}

/** Times are in seconds. */
export interface Transcript {
  text: string;
  /** A code such as "en", or "und" for a silent recording. */
  language: string;
  duration: number;
  segments: Segment[];
  notices: Notice[];
}

export interface Segment {
  start: number;
  end: number;
  text: string;
  words: Word[];
  /** Such as "Speaker 1". It is empty unless `speakers` was given. */
  speaker: string;
}

export interface Word {
  /** With its punctuation, and a space before it where the text has one. */
  word: string;
  start: number;
  end: number;
  probability: number;
}

/** What the reader should know about a stretch of the recording. */
export interface Notice {
  start: number;
  end: number;
  message: string;
}
