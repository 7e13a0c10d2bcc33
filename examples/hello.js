import { createEngine } from "./vocoloco.js";

const [input, button, output] = document.querySelectorAll("input, button, output");
const onProgress = ({ stage, done, total }) => (output.value = `${stage} ${Math.round((100 * done) / total)}%`);
button.onclick = () => speak(new AudioContext()).catch((error) => (output.value = error.message));

async function speak(speakers) {
  const voice = await (await fetch("host.voice")).blob();
  const { samples, sampleRate } = await (await createEngine()).speak(input.value, { voice, onProgress });
  const buffer = new AudioBuffer({ length: samples.length, sampleRate });
  buffer.copyToChannel(samples, 0);
  const source = new AudioBufferSourceNode(speakers, { buffer });
  source.connect(speakers.destination);
  source.start();
}
