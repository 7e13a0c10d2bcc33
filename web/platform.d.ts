/// <reference lib="webworker" />
// APIs that TypeScript's own libraries leave out.

declare class AudioWorkletProcessor {
  readonly port: MessagePort;
}

declare function registerProcessor(name: string, processor: typeof AudioWorkletProcessor): void;

// Chrome's draft of subgroup matrices.
interface GPUAdapterInfo {
  subgroupMatrixConfigs?: { componentType: string; resultComponentType: string; M: number; N: number; K: number }[];
}

interface BeforeInstallPromptEvent extends Event {
  prompt(): Promise<unknown>;
}

interface WindowEventMap {
  beforeinstallprompt: BeforeInstallPromptEvent;
}

interface Navigator {
  readonly audioSession?: { type: "playback" | "play-and-record" };
  readonly deviceMemory?: number;
  readonly standalone?: boolean;
}

/** Only in the service worker. `entrances` are the lasting addresses that lead into `folder`. */
declare const BUILD: {
  folder: string;
  hashes: Record<string, string>;
  wheels: Record<string, string>;
  entrances: string[];
};

/** The Translator API, which only some browsers have. */
declare const Translator: {
  create(options: { sourceLanguage: string; targetLanguage: string; signal?: AbortSignal }): Promise<{
    translate(text: string, options?: { signal?: AbortSignal }): Promise<string>;
    destroy(): void;
  }>;
};
