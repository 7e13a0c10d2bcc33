/** On iOS the mute switch silences Web Audio, unless the page states its purpose: see the W3C's Audio Session API. */

let openMicrophones = 0;

/** "playback" would end a recording. @param {number} [opened] 1 for a microphone that opens, and -1 as it closes */
export function useAudioSession(opened = 0) {
  openMicrophones += opened;
  if (navigator.audioSession) navigator.audioSession.type = openMicrophones ? "play-and-record" : "playback";
}
