/**
 * Keeps one whole build of the app, so that it opens with no network. Models and user data are not
 * its business: they are in the origin private file system, and requests for them pass by.
 *
 * server/vocoloco_server/site/build.py puts `BUILD` above this text. That changes the script's bytes with
 * every build, which is how a browser learns of an update.
 */

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = worker.registration;
// Caches belong to the whole origin, which other apps and other copies of this one may share.
const CACHE_PREFIX = `vocoloco ${scope} `;
const CACHE = CACHE_PREFIX + BUILD.folder;
// worker/wheels.js puts a wheel here on its first use. It outlasts the build.
const WHEEL_CACHE = `${CACHE_PREFIX}wheels`;
const WHEELS = Object.keys(BUILD.wheels);
const PATHS = [...Object.keys(BUILD.hashes), ...BUILD.entrances];
const urlOf = (/** @type {string} */ path) => new URL(path, scope).href;
const URLS = new Set(PATHS.map(urlOf));

// If one file fails, the installation fails, and the build before it stays in charge.
worker.addEventListener("install", (event) => event.waitUntil(saveMissingFiles()));

worker.addEventListener("activate", (event) => event.waitUntil(takeOver()));

worker.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  const url = origin + pathname === `${scope}index.html` ? scope : origin + pathname;
  if (event.request.method !== "GET" || !URLS.has(url)) return;
  const saved = caches.match(url, { cacheName: CACHE, ignoreVary: true }).catch(() => undefined);
  event.respondWith(saved.then((response) => response ?? fetch(event.request)));
});

worker.addEventListener("message", (event) => {
  if (event.data === "activate") event.waitUntil(worker.skipWaiting());
  if (event.data === "verify") {
    const reply = (/** @type {boolean} */ isWhole) => () => event.ports[0].postMessage(isWhole);
    event.waitUntil(saveMissingFiles().then(reply(true), reply(false)));
  }
});

async function takeOver() {
  const ours = (await caches.keys()).filter((name) => name.startsWith(CACHE_PREFIX));
  await Promise.all(ours.filter((name) => name !== CACHE && name !== WHEEL_CACHE).map((name) => caches.delete(name)));
  const wheels = await caches.open(WHEEL_CACHE);
  const replaced = (await wheels.keys()).filter(({ url }) => !WHEELS.map(urlOf).includes(url));
  await Promise.all(replaced.map((request) => wheels.delete(request)));
  // The first visit's page began without a service worker, and may yet need files after the network has gone.
  await worker.clients.claim();
}

/** An interrupted installation resumes here, and a cache that has lost files is mended. */
async function saveMissingFiles() {
  await saveMissing(await caches.open(CACHE), PATHS);
  // What worked offline must still do so after an update, which may bring a newer version of a wheel.
  const wheels = await caches.open(WHEEL_CACHE);
  const packageOf = (/** @type {string} */ path) => path.split("/").at(-1)?.split("-")[0];
  const used = new Set((await wheels.keys()).map(({ url }) => packageOf(url)));
  const wanted = WHEELS.filter((path) => used.has(packageOf(path)));
  await saveMissing(wheels, wanted);
}

/**
 * @param {Cache} cache
 * @param {string[]} paths
 */
async function saveMissing(cache, paths) {
  const saved = new Set((await cache.keys()).map((request) => request.url));
  const missing = paths.filter((path) => !saved.has(urlOf(path)));
  const save = async (/** @type {string} */ path) =>
    // The page has just loaded most files, so the HTTP cache is worth a try, though it may be stale.
    cache.put(path, await download(path, "default").catch(() => download(path, "reload")));
  await Promise.all(missing.map(save));
}

/**
 * Refuses anything but this build's own file, such as an error page, or a file of a half-finished upload.
 * @param {string} path
 * @param {RequestCache} cache
 */
async function download(path, cache) {
  const integrity = BUILD.hashes[path] ?? BUILD.wheels[path];
  const response = await fetch(path, { cache, integrity });
  // Some hosts rewrite HTML, so an entrance is known by the folder that it leads to, and not by a hash.
  if (!response.ok || !(integrity || (await response.clone().text()).includes(BUILD.folder))) {
    throw new Error(`${path} is not part of ${BUILD.folder}`);
  }
  return response;
}
