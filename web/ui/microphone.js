/** Records raw PCM. MediaRecorder would compress it, in a format that differs from browser to browser. */

/**
 * Resolves, once recording has begun, to a function that stops it and gives the audio.
 * @param {(seconds: number) => void} onTime
 */
export async function startRecording(onTime) {
  const context = new AudioContext();
  try {
    await context.audioWorklet.addModule(new URL("microphone-worklet.js", import.meta.url));
    // The browser's own processing muffles a voice.
    const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
    const stream = await navigator.mediaDevices.getUserMedia({ audio });
    const tap = new AudioWorkletNode(context, "tap", {
      numberOfOutputs: 0,
      channelCount: 1,
      channelCountMode: "explicit",
    });
    /** @type {Float32Array<ArrayBuffer>[]} */
    const blocks = [];
    tap.port.onmessage = ({ data }) => onTime((blocks.push(data) * data.length) / context.sampleRate);
    context.createMediaStreamSource(stream).connect(tap);

    return async () => {
      tap.port.onmessage = null;
      for (const track of stream.getTracks()) track.stop();
      await context.close();
      return { samples: new Float32Array(await new Blob(blocks).arrayBuffer()), sampleRate: context.sampleRate };
    };
  } catch (error) {
    await context.close();
    throw error;
  }
}
