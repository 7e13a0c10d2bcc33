// Projects as py/vocoloco/hosts/browser/views.py describes them.

export type NarrationKind = "narration" | "quick" | "dub";

export interface Summary {
  id: string;
  kind: NarrationKind | "transcript";
  title: string;
  created: number;
  seconds: number;
  segments?: number;
  rendered?: number;
  flagged?: number;
  isFinished?: boolean;
}

export interface Role {
  model: string;
  voice_name: string;
  preset: string | null;
}

export interface NarrationHead {
  kind: NarrationKind;
  title: string;
  cast: Record<string, Role>;
  chapters: string[];
  options: { language?: string; speed?: number; quality?: string; dictionary?: Record<string, string> };
  check: boolean;
  transcriber: string | null;
  notes: string[];
}

export interface Fault {
  start: number;
  stop: number;
  at: number;
  message: string;
}

export interface Take {
  text: string;
  seconds: number;
  isUsable: boolean;
  isRushed: boolean;
  overrun: number;
  check: "words" | "sound" | null;
  faults: Fault[];
}

export interface Line {
  id: number;
  text: string;
  spoken: string;
  isSpokenEdited: boolean;
  pauseAfter: number;
  speaker: string;
  seed: number;
  chapter: number;
  estimate: number;
  slot: { start: number; end: number; room: number | null } | null;
  expectedSpeed: number;
  problem: string;
  takes: Take[];
  current: number | null;
  isFlagged: boolean;
  isDue: boolean;
}

export interface TranscriptHead {
  kind: "transcript";
  title: string;
  model: string;
  duration: number;
  language: string;
  notices: { start: number; end: number; message: string }[];
  bookmark: { position?: number } | null;
  isFinished: boolean;
}

export interface Paragraph {
  id: number;
  start: number;
  end: number;
  text: string;
  words: { word: string; start: number; end: number; probability: number }[];
  speaker: string;
}

export interface Project<Head, Item> {
  id: string;
  head: Head;
  items: Item[];
}

export type Narration = Project<NarrationHead, Line>;
export type Transcription = Project<TranscriptHead, Paragraph>;
