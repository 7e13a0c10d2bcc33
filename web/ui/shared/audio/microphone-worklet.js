/** Hands each block of the microphone's samples to the page. */
registerProcessor(
  "tap",
  class extends AudioWorkletProcessor {
    /** @param {Float32Array[][]} inputs */
    process([[samples]]) {
      if (samples) this.port.postMessage(samples);
      return true;
    }
  },
);
