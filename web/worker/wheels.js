/** Keeps the wheels that only some jobs need, from their first use on. */

const ROOT = new URL("../../", import.meta.url);

/**
 * The service worker renews this cache for each build. It does not fill it, since on a first visit it may not yet
 * be in charge, and a page that only embeds the engine has none.
 * @param {string} name
 * @param {string} integrity
 */
export async function fetchWheel(name, integrity) {
  const url = new URL(`vendor/wheels/${name}`, ROOT);
  const cache = await caches.open(`vocoloco ${ROOT} wheels`);
  let response = await cache.match(url, { ignoreVary: true });
  if (!response) {
    response = await fetch(url, { integrity, cache: "reload" });
    await cache.put(url, response.clone());
  }
  return response.arrayBuffer();
}
