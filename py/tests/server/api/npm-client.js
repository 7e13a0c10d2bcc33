/** Puts OpenAI's npm client through the API. test_speech.py runs this, and probes the files that it writes. */
import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import OpenAI, { toFile } from "openai";
import { Stream } from "openai/streaming";

const [baseURL, apiKey, clip, folder] = process.argv.slice(2);
const client = new OpenAI({ baseURL, apiKey, maxRetries: 0 });
const quick = { model: "tts-1", voice: "stored", input: "Oh.", seed: 1 };
const speak = (fields, options) => client.audio.speech.create({ ...quick, ...fields }, options);
const bytes = async (reply) => Buffer.from(await (await reply).arrayBuffer());
const file = await toFile(await readFile(clip), "clip.flac");

for (const format of ["mp3", "opus", "aac", "flac", "wav"]) {
  await writeFile(`${folder}/${format}`, await bytes(speak({ response_format: format })));
}
const pcm = await bytes(speak({ response_format: "pcm" }));
assert.deepEqual((await readFile(`${folder}/wav`)).subarray(44, 44 + pcm.length), pcm);
const events = [];
const reply = await speak({ response_format: "pcm", stream_format: "sse" });
for await (const event of Stream.fromSSEResponse(reply, new AbortController())) events.push(event);
assert.equal(events.pop().type, "speech.audio.done");
assert.deepEqual(Buffer.concat(events.map(({ audio }) => Buffer.from(audio, "base64"))), pcm);

const listening = { file, model: "whisper-1", language: "en" };
const verbose = { response_format: "verbose_json", timestamp_granularities: ["word", "segment"] };
const { text, words, segments } = await client.audio.transcriptions.create({ ...listening, ...verbose });
assert.match(text, /never been surpassed/);
assert.deepEqual([words.map(({ word }) => word).join(" "), segments[0].text.trim()], [text, text]);

// Silence costs no decoding, and still shows that the client reads each format.
const silence = await readFile(`${folder}/wav`);
const silent = { model: "whisper-1", file: await toFile(silence.fill(0, 44, 44 + pcm.length), "silence.wav") };
for (const route of [client.audio.transcriptions, client.audio.translations]) {
  const inFormat = (format) => route.create({ ...silent, response_format: format });
  assert.deepEqual({ ...(await inFormat("json")) }, { text: "" });
  assert.deepEqual((await inFormat("verbose_json")).segments, []);
  assert.deepEqual([(await inFormat("text")).trim(), (await inFormat("srt")).trim()], ["", ""]);
  assert.match(await inFormat("vtt"), /^WEBVTT/);
}
const heard = [];
for await (const event of await client.audio.transcriptions.create({ ...silent, stream: true })) heard.push(event);
assert.deepEqual(heard, [{ type: "transcript.text.done", text: "" }]);

assert((await client.models.list()).data.some(({ id }) => id === "piper-ljspeech"));
assert.equal((await client.models.retrieve("whisper-1")).id, "whisper-1");

const body = new FormData();
for (const [name, value] of Object.entries({ id: "npm", text, audio: file })) body.append(name, value);
assert.equal((await client.post("/voices", { body })).id, "npm");
assert.equal((await client.get("/voices/npm")).text, text);
assert((await client.get("/voices")).data.some(({ id }) => id === "npm"));

const refused = (call, kind, code) =>
  assert.rejects(call, (error) => {
    assert.deepEqual([error.constructor, error.code], [kind, code]);
    return true;
  });
await refused(client.post("/voices", { body }), OpenAI.ConflictError, "voice_exists");
assert((await client.delete("/voices/npm")).deleted);
await refused(speak({ voice: "npm" }), OpenAI.NotFoundError, "voice_not_found");
await refused(speak({ model: "gpt-5" }), OpenAI.NotFoundError, "model_not_found");
await refused(speak({ speed: 9 }), OpenAI.BadRequestError, "invalid_value");
await refused(speak({ input: "a".repeat(200_000) }), OpenAI.APIError, "request_too_large");
await refused(speak({ model: "broken" }), OpenAI.InternalServerError, "model_error");
await refused(client.withOptions({ apiKey: "wrong" }).models.list(), OpenAI.AuthenticationError, "invalid_api_key");
const foreign = { headers: { Origin: "https://example.test" } };
await refused(speak({}, foreign), OpenAI.PermissionDeniedError, "invalid_origin");

const leave = new AbortController();
const endless = { input: "And so it goes on. ".repeat(200) };
const crowd = Array.from({ length: 6 }, () => bytes(speak(endless, { signal: leave.signal })));
await refused(Promise.race(crowd), OpenAI.InternalServerError, "queue_full");
leave.abort();
await Promise.allSettled(crowd);
