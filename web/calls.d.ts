// Written by scripts/write_calls.py, from py/vocoloco/hosts/browser/calls. Change the Python, and run that.
import type * as Public from "./embedding.js";

export type Controls = Omit<Public.JobOptions, "model">;
export type Options<Name extends keyof Calls> = NonNullable<Parameters<Calls[Name]>[0]>;
export type Reply<Name extends keyof Calls> = ReturnType<Calls[Name]>;
export type Call = <Name extends keyof Calls>(name: Name, ...given: Parameters<Calls[Name]>) => Promise<Reply<Name>>;

export interface Calls {
  /** Each group's name and title, in the order in which they run. */
  bench_groups(options?: Controls): [string, string][];
  bench(options?: Controls & { only?: string[] }): Report;
  /** For each code, its hours of training, whether numbers are spelled out, and its code for checking. */
  languages(options?: Controls): Record<string, [number | null, boolean, string | null]>;
  /** Codes, by the names that no model lists them under. */
  other_language_names(options?: Controls): Record<string, string>;
  models(options?: Controls): ModelInfo[];
  download(options: Controls & { model: string; cloning?: boolean }): null;
  import_folder(options: Controls & { model: string }, attachment: File[]): null;
  remove(options: Controls & { model: string }): null;
  /** Gives the folders that are left. */
  erase(options?: Controls): string[];
  status(options?: Controls): Status;
  /** Checks the kernels, and gives the operations a second that they reach. */
  speed(options?: Controls): number;
  doctor(options?: Controls & { model?: string | null }): Diagnosis[];
  inspect_video(options: Controls & { track?: number | null }, attachment: File): VideoView;
  file_cues(options: Controls & { cast: string[]; encoding?: string | null }, attachment: File): Script;
  track_cues(options: Controls & { number: number; cast: string[] }, attachment: File): Script;
  /** Its language is the one that was spoken, even if it is a translation. */
  transcript_cues(options: Controls & { project: string }): Script;
  find_cue_speakers(options: Controls & { cues: Cue[]; speakers: number | string; track?: number | null }, attachment: File): Cue[];
  speaker_lines(options: Controls & { cues: Cue[]; speaker: string; track?: number | null }, attachment: File): AudioReply;
  sentence_texts(options: Controls & { cues: Cue[] }): string[];
  translated_cues(options: Controls & { cues: Cue[]; translations: string[] }): Script;
  /** The attachment is its video. */
  create_dub(options: Controls & { title: string; cues: Cue[]; originals: Cue[]; notes: string[]; cast: Record<string, RoleChoice>; settings: Record<string, any>; check: boolean; transcriber: string; originalLanguage?: string | null; track?: number | null }, attachment?: File): string;
  attach_video(options: Controls & { project: string }, attachment: File): VideoView;
  /** Gives a block, and another after each `more_of_mix`, until it ends or is cancelled. */
  play_mix(options: Controls & { project: string; start: number; original: "duck" | "mute" | "keep"; loudness?: number | null; onEvent?: (event: MixBlock) => void }, attachment: File): null;
  more_of_mix(options?: Controls): null;
  /** Answers once Python has started. */
  ready(options?: Controls): null;
  accept_licence(options: Controls & { model: string }): null;
  speak(options?: Controls & Omit<Public.SpeechOptions, "voice"> & { text: string; voice?: string | { model?: string } } & { model?: string | null }, attachment?: Blob): AudioReply;
  stream(options?: Controls & Omit<Public.SpeechOptions, "voice"> & { text: string; voice?: string | { model?: string } } & { model?: string | null; onEvent?: (event: AudioReply) => void }, attachment?: Blob): null;
  clone(options: Controls & { text?: string | null; model?: string | null; transcriber?: string | null; raw?: boolean }, attachment: Public.Recording): ClonedVoice;
  transcribe(options: Controls & { model?: string | null; language?: string | null; prompt?: string | null; translate?: boolean; timestamps?: boolean; speakers?: number | string | null; onEvent?: (event: TranscriptSegment) => void }, attachment: Public.Recording): Transcript;
  tokenize(options?: Controls & { text?: string; model?: string | null }): number[];
  encode_audio(options: Controls & { model?: string | null }, attachment: Public.Recording): number[][];
  decode_audio(options?: Controls & { codes?: number[][]; model?: string | null }): AudioReply;
  /** The files, and what the user should know of them. */
  export_audio(options: Controls & { project: string; audioFormat: string; loudness?: number | null; subtitles?: "srt" | "vtt" | null; chapter?: number | null; byChapter?: boolean; preset?: "acx" | null }): [Offer[], string[]];
  export_video(options: Controls & { project: string; suffix: string; original: "duck" | "mute" | "keep"; hasOriginalTrack: boolean; hasSubtitleTrack: boolean; loudness?: number | null; subtitles?: "srt" | "vtt" | null }, attachment: File): [Offer[], string[]];
  export_transcript(options: Controls & { project: string; style: "txt" | "md" | "docx" | "json" | "srt" | "vtt"; hasTimes?: boolean }): Offer[];
  export_clip(options: Controls & { project: string; start: number; stop: number }): Offer[];
  /** What the form for a new narration shows, and fills itself in from. */
  inspect_source(options: Controls & { encoding?: string | null }, attachment: File | string): Inspection;
  create_narration(options: Controls & { kind: "narration" | "quick"; title: string; cast: Record<string, RoleChoice>; settings: Record<string, any>; encoding?: string | null; seed?: number | null; check?: boolean; transcriber?: string | null; author?: string | null; chapters?: number[] | null }, attachment: File | string): string;
  render(options: Controls & { project: string; segments?: number[] | null }): null;
  /** While its editor is open, a render does not hurry to speak what is only half typed. */
  edit_segment(options: Controls & { project: string; item: number; fields: SegmentFields; typing: string; isOpen: boolean }): number[];
  remove_segments(options: Controls & { project: string; segments: number[] }): null;
  insert_paragraph(options: Controls & { project: string; segment: number; isBefore: boolean }): number;
  end_paragraph(options: Controls & { project: string; segment: number; ends: boolean }): null;
  replace_in_narration(options: Controls & { project: string; wanted: string; replacement: string; wholeWords?: boolean }): null;
  give_passage(options: Controls & { project: string; first: [number, number]; last: [number, number]; speaker: string }): null;
  end_dialogue(options: Controls & { project: string }): null;
  /** Without a picture, it removes the cover. */
  set_cover(options: Controls & { project: string }, attachment?: File): null;
  cover(options: Controls & { project: string }): Offer | null;
  retake_segment(options: Controls & { project: string; segment: number }): number[];
  choose_take(options: Controls & { project: string; segment: number; take: number }): number[];
  configure(options: Controls & { project: string; head: HeadChanges; cast: Record<string, RoleChoice> }): number[];
  /** At another speed it keeps its pitch, which the browser's own playback would not. */
  take_audio(options: Controls & { project: string; segment: number; take: number; speed?: number }): TakeAudio;
  guessed_words(options: Controls & { project: string }): Guess[];
  /** An entry of the dictionary in the narrator's voice. Without `said`, the word as it is read anyway. */
  audition(options: Controls & { project: string; written: string; said: string }): AudioReply;
  /** Never answers. Its events are the changes. */
  watch_projects(options?: Controls & { onEvent?: (event: ProjectChange) => void }): null;
  projects(options?: Controls): Summary[];
  open_project(options: Controls & { project: string }): ProjectChange;
  refresh_project(options: Controls & { project: string }): null;
  /** Gives the id of the first item that it changed. */
  undo(options: Controls & { project: string }): number | null;
  redo(options: Controls & { project: string }): number | null;
  rename_project(options: Controls & { project: string; title: string }): null;
  remove_project(options: Controls & { project: string }): null;
  export_backup(options: Controls & { project: string }): Offer[];
  import_backup(options: Controls, attachment: File): string;
  audio_tracks(options: Controls, attachment: File): Track[];
  /** Its one event is the new project's id, as soon as that is saved. From then on, stopping keeps it. */
  transcribe_file(options: Controls & { title: string; model: string; settings: TranscriptSettings; track?: number | null; onEvent?: (event: string) => void }, attachment: File): null;
  create_dictation(options: Controls & { title: string; model: string; settings: TranscriptSettings }): string;
  add_dictation(options: Controls & { project: string }, attachment: Public.Recording): null;
  listen(options: Controls & { project: string }): null;
  recording_audio(options: Controls & { project: string; start: number; stop: number; speed?: number }): AudioReply;
  find_speakers(options: Controls & { project: string; speakers: number | string }): null;
  rename_speaker(options: Controls & { project: string; old: string; new: string }): null;
  give_words(options: Controls & { project: string; first: [number, number]; last: [number, number]; speaker: string }): null;
  edit_paragraph(options: Controls & { project: string; item: number; fields: ParagraphFields; typing: string; isOpen: boolean }): null;
  replace_all(options: Controls & { project: string; wanted: string; replacement: string; wholeWords?: boolean }): null;
  hear_again(options: Controls & { project: string; first: number; last: number; language: string }): null;
  /** Removes one in which nothing was said, and tells whether it did. */
  end_dictation(options: Controls & { project: string }): boolean;
  voices(options?: Controls): VoiceInfo[];
  voice_clip(options: Controls & { name: string }): AudioReply;
  rename_voice(options: Controls & { name: string; newName: string }): null;
  /** It can be restored until the page closes. */
  remove_voice(options: Controls & { name: string; canRestore?: boolean }): null;
  restore_voice(options: Controls & { name: string }): string;
  export_voice(options: Controls & { name: string }): Offer;
  import_voice(options: Controls, attachment: File): string;
  /** Refuses one that could not speak. */
  tidy_blend(options: Controls & { blend: string }): string;
  open_memo(options: Controls, attachment: Public.Recording): Memo;
  /** One that was neither saved nor discarded. */
  last_memo(options?: Controls): Memo | null;
  discard_memo(options?: Controls): null;
  memo_flaws(options: Controls & { start: number; stop: number }): string[];
  /** `stop` moves back if it cuts a word in two. */
  transcribe_memo(options: Controls & { start: number; stop: number; transcriber: string }): MemoText;
  save_memo(options: Controls & { name: string; start: number; stop: number; text: string }): null;
  /** Gives the name that it has by the end, unless it has been removed. */
  encode_voice(options: Controls & { name: string; model: string }): string | null;
  design_voice(options: Controls & { model: string; instruct: string; text?: string; language?: string | null }): AudioReply;
  save_designed(options: Controls & { name: string }): null;
}

export interface AudioReply {
  samples: Float32Array<ArrayBuffer>;
  sampleRate: number;
}

/** One without a title has its first words. */
export interface ChapterInfo {
  title: string;
  words: number;
  is_matter: boolean;
}

export interface ClonedVoice {
  text: string;
  model: string;
  file: Uint8Array<ArrayBuffer>;
}

/** `text` is plain, and may have several lines. `line` is where the cue's times are in its file, from 1. */
export interface Cue {
  start: number;
  end: number;
  text: string;
  speaker: string;
  line: number;
  original: string;
  opens_turn: boolean;
}

export interface CueTimes {
  start: number;
  end: number;
  room: number | null;
  source_line: number;
  runs_on: boolean;
}

/** One line of `vocoloco doctor`. */
export interface Diagnosis {
  name: string;
  passed: boolean;
  detail: string;
}

export interface FaultView {
  kind: "missing" | "extra" | "different" | "doubled" | "cut off" | "no speech" | "pitch";
  start: number;
  stop: number;
  at: number;
  heard: string;
  message: string;
}

export interface Guess {
  word: string;
  count: number;
  phonemes: string;
}

export interface HeadChanges {
  options?: Record<string, any>;
  check?: boolean;
  transcriber?: string;
  author?: string;
  pauses?: Record<string, number>;
}

/** `encodings` are to choose from, where the file's is only a guess. */
export interface Inspection {
  title: string;
  preview: string;
  characters: number;
  speakers: string[];
  language: string | null;
  encoding: string | null;
  encodings: [string, string][];
  author: string;
  has_cover: boolean;
  chapters: ChapterInfo[];
  left_out: string[];
}

/** A recording, and the seconds at which its excerpt starts and stops. */
export interface Memo {
  samples: Float32Array<ArrayBuffer>;
  sampleRate: number;
  start: number;
  stop: number;
}

export interface MemoText {
  text: string;
  stop: number;
}

/** Its channels lie one after the other. */
export interface MixBlock {
  samples: Float32Array<ArrayBuffer>;
  sampleRate: number;
  channels: number;
  start: number;
}

export interface ModelInfo {
  name: string;
  title: string;
  speaks: boolean;
  clones: boolean;
  transcribes: boolean;
  tellsSpeakers: boolean;
  attributes: Record<string, string[]>;
  options: OptionInfo[];
  presets: Preset[];
  tags: string[];
  tellsTraining: boolean;
  translates: boolean;
  languages: [string, string][];
  licence: string;
  terms: string;
  licenceUrl: string | null;
  isAccepted: boolean;
  gpuBytes: number;
  homepage: string | null;
  takesFolder: boolean;
  bytes: number;
  cloningBytes: number;
  credit: string | null;
  operations: number | null;
  smaller: string | null;
  fits: boolean;
  isInt8: boolean;
  storedBytes: number;
  isStored: boolean;
  isCloningStored: boolean;
}

export interface NarrationHead {
  kind: "narration" | "quick" | "dub";
  title: string;
  cast: Record<string, Role>;
  chapters: string[];
  options: Record<string, any>;
  check: boolean;
  transcriber: string | null;
  notes: string[];
  author: string;
  cover: string | null;
  epub: string | null;
  pauses: Record<string, number>;
  video_name: string;
  video_seconds: number | null;
  video_track: number | null;
  original_language: string | null;
}

/** What the reader should know about a stretch of the recording. */
export interface Notice {
  start: number;
  end: number;
  message: string;
}

/** A file for the page to save. */
export interface Offer {
  name: string;
  content: BlobPart;
}

export interface OptionInfo {
  name: string;
  label: string;
  help: string;
  default: any;
  choices: string[];
}

/** `speaker` names who speaks from here until the next name. */
export interface Paragraph {
  id: number;
  start: number;
  end: number;
  text: string;
  words: Word[];
  speaker: string;
  typing: string;
}

/** What has been changed in a paragraph's editor. `speaker` speaks from here on, or with `everywhere`, wherever the present one does. */
export interface ParagraphFields {
  text?: string;
  speaker?: string;
  everywhere?: boolean;
}

export interface Preset {
  name: string;
  title: string;
  language: string;
  accent: string;
  sex: "female" | "male";
  grade: string;
  sample: string;
  stock_name: string;
}

/** A Change of the journal, to the project with this id. */
export interface ProjectChange {
  id: string;
  head: NarrationHead | TranscriptionHeadView | null;
  put: (SegmentView | Paragraph)[];
  drop: number[];
  after: number | null;
  revision: number;
  undos: number;
  redos: number;
}

export interface Report {
  adapter: string;
  is_software: boolean;
  tuned: string[];
  results: Result[];
}

/** A measurement that was skipped has no runs and no figures, and its note says why. */
export interface Result {
  group: string;
  name: string;
  unit: string;
  median: number | null;
  low: number | null;
  high: number | null;
  runs: number;
  note: string;
}

/** Who speaks. A project keeps its own copy of a voice, so the library can change without it. */
export interface Role {
  model: string;
  voice_file: string | null;
  voice_name: string;
  instruct: string | null;
  is_made_up: boolean;
  preset: string | null;
}

/** `voice` names one in the library. Without a model, the engine finds the preset's. */
export interface RoleChoice {
  model: string | null;
  voice?: string;
  preset?: string;
}

/** `encodings` are to choose from, where the file's is only a guess. */
export interface Script {
  cues: Cue[];
  notes: string[];
  language: string | null;
  encoding: string;
  encodings: [string, string][];
}

/** What has been changed in a segment's editor. An empty `spoken` goes back to what follows from the text. */
export interface SegmentFields {
  text?: string;
  spoken?: string;
  speaker?: string;
  seed?: number;
  start?: number;
  end?: number;
}

export interface SegmentView {
  text: string;
  spoken: string;
  pause_after: number;
  speaker: string;
  duration: number | null;
  id: number;
  seed: number;
  estimate: number;
  chapter: number;
  slot: CueTimes | null;
  is_spoken_edited: boolean;
  problem: string;
  takes: TakeView[];
  chosen: number | null;
  divided_takes: number[];
  typing: string;
  is_heading: boolean;
  original: string;
  expected_speed: number;
  speech_start: number;
  current: number | null;
  is_flagged: boolean;
  is_due: boolean;
  is_last_in_paragraph: boolean;
}

/** A missing GPU and missing storage are each reported, since a browser may lack both. */
export interface Status {
  storageProblem: string;
  heapBytes: number;
  gpuProblem?: string;
  adapter?: string;
  isSoftware?: boolean;
  peakGpuBytes?: number;
}

/** A project in a list, as its summary.json has it. */
export interface Summary {
  id: string;
  kind: "narration" | "quick" | "dub" | "transcript";
  title: string;
  created: number;
  seconds: number;
  segments?: number;
  rendered?: number;
  flagged?: number;
  isFinished?: boolean;
}

export interface TakeAudio {
  samples: Float32Array<ArrayBuffer>;
  sampleRate: number;
  words: Word[];
}

export interface TakeView {
  text: string;
  seconds: number;
  obstacle: string;
  is_rushed: boolean;
  overrun: number;
  check: "words" | "sound" | null;
  faults: FaultView[];
}

export interface Track {
  title: string;
  is_read: boolean;
}

/** `language` is a code such as "en", or "und" for a silent recording. */
export interface Transcript {
  text: string;
  language: string;
  duration: number;
  segments: TranscriptSegment[];
  notices: Notice[];
}

/** `words` is empty where word times were not asked for. Otherwise, joined and stripped, they are `text`. `speaker` is empty unless speakers were told apart. */
export interface TranscriptSegment {
  start: number;
  end: number;
  text: string;
  words: Word[];
  speaker: string;
}

export interface TranscriptSettings {
  language?: string;
  prompt?: string;
  translate?: boolean;
  speakers?: number | string;
}

export interface TranscriptionHeadView {
  kind: "transcript";
  title: string;
  model: string;
  options: Record<string, any>;
  duration: number;
  language: string;
  notices: Notice[];
  bookmark: Record<string, any> | null;
  finished_at: number | null;
  is_finished: boolean;
}

/** `formats` are the suffix and the title of those that it can be written in, and whether its sound can too. */
export interface VideoView {
  seconds: number;
  tracks: Track[];
  subtitle_tracks: string[];
  usual_subtitle_track: number | null;
  formats: [string, string, boolean][];
}

/** One that cannot be read has only a name and a problem. */
export interface VoiceInfo {
  name: string;
  text?: string;
  design?: string | null;
  seconds?: number;
  problem?: string;
}

/** `word` has its punctuation, and a space before it where the text has one. `probability` is from 0 to 1. */
export interface Word {
  word: string;
  start: number;
  end: number;
  probability: number;
}
