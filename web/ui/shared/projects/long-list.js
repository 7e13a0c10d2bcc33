/** A list of any length. Only the blocks near the window are drawn; the others keep their height. */
import { html, nothing } from "../../../vendor/lit-html.js";
import { watch } from "../../../vendor/reactivity.js";
import { drawn } from "../drawing.js";
import { recall, rememberField } from "../remembered.js";
import { perProject } from "../state.js";
import { opened } from "./mirror.js";

/** @import { Project } from "./mirror.js" */

const BLOCK_ITEMS = 25;
const GUESSED_ITEM_PIXELS = 64;

/** `near` and `heights` are by block, and the other two are the ids of items that are drawn wherever they are. */
const list = perProject(() => ({ near: new Set([0]), heights: new Map(), pinned: 0, anchor: 0 }));

const observer = new IntersectionObserver(
  (entries) => {
    const near = new Set(list.near);
    for (const { target, isIntersecting, boundingClientRect } of entries) {
      const block = Number(/** @type {HTMLElement} */ (target).dataset.block);
      if (isIntersecting) near.add(block);
      else if (near.delete(block) && boundingClientRect.height) list.heights.set(block, boundingClientRect.height);
    }
    list.near = near;
    keepInPlace();
  },
  { rootMargin: "1500px 0px" },
);

/** The items in sight, from the top. */
function inSight() {
  const top = document.querySelector(".tools")?.getBoundingClientRect().bottom ?? 0;
  return [...document.querySelectorAll(".items .item")].filter((item) => {
    const box = item.getBoundingClientRect();
    return box.bottom > Math.max(0, top) && box.top < innerHeight;
  });
}

export const idOf = (/** @type {Element | null | undefined} */ item) => Number(item?.id.slice("item-".length));
export const firstInSight = () => idOf(inSight()[0]);

/** Neither an edit nor a block that is higher than was guessed may move what the reader is looking at. */
export async function keepInPlace() {
  if (!scrollY) return;
  const isPinned = (/** @type {Element} */ item) => Number(idOf(item) === list.pinned);
  const anchors = inSight().sort((a, b) => isPinned(b) - isPinned(a));
  const tops = anchors.map((item) => ({ id: item.id, top: item.getBoundingClientRect().top }));
  list.anchor = idOf(anchors[0]);
  await drawn();
  const moves = tops.map(
    ({ id, top }) => (document.getElementById(id)?.getBoundingClientRect().top ?? Number.NaN) - top,
  );
  const moved = moves.find(Number.isFinite) ?? 0;
  if (Math.abs(moved) >= 1) scrollBy(0, moved);
}

addEventListener("scroll", () => {
  const [project, place] = [opened(), firstInSight()];
  if (project && place) rememberField("places", project.id, place === project.items[0].id ? undefined : place);
});

watch(opened, async (project, before) => {
  if (project?.id === before?.id) return keepInPlace();
  const place = project && recall("places")?.[project.id];
  if (!place) return;
  list.pinned = place;
  await drawn();
  document.getElementById(`item-${place}`)?.scrollIntoView();
});

customElements.define(
  "list-block",
  class extends HTMLElement {
    connectedCallback() {
      observer.observe(this);
    }
    disconnectedCallback() {
      observer.unobserve(this);
    }
  },
);

/**
 * @template {{id: number}} Item
 * @param {Project<unknown, Item>} project
 * @param {(item: Item, index: number) => unknown} itemView its element has the id `item-ID`
 */
export function longList({ items }, itemView) {
  const { near, heights, pinned, anchor } = list;
  const kept = [pinned, anchor].map((id) => Math.floor(items.findIndex((item) => item.id === id) / BLOCK_ITEMS));
  const blocks = Array.from({ length: Math.ceil(items.length / BLOCK_ITEMS) }, (_, block) => {
    const first = block * BLOCK_ITEMS;
    const count = Math.min(BLOCK_ITEMS, items.length - first);
    const isDrawn = near.has(block) || kept.includes(block);
    const height = isDrawn ? "" : `height: ${heights.get(block) ?? count * GUESSED_ITEM_PIXELS}px`;
    return html`<list-block data-block=${block} .style=${height}>
      ${isDrawn ? items.slice(first, first + count).map((item, index) => itemView(item, first + index)) : nothing}
    </list-block>`;
  });
  return html`<div class="items">${blocks}</div>`;
}

/**
 * Draws an item wherever it is, and scrolls to it.
 * @param {number} itemId
 * @param {string} [focus] a selector within it, or "" to leave the focus. Without it, the page scrolls as little as it can.
 */
export async function reveal(itemId, focus) {
  list.pinned = itemId;
  await drawn();
  const element = document.getElementById(`item-${itemId}`);
  element?.scrollIntoView({ block: focus === undefined ? "nearest" : "center" });
  if (focus)
    /** @type {HTMLElement | null | undefined} */ (element?.querySelector(focus))?.focus({ preventScroll: true });
}

/**
 * Keeps up with playback, unless the reader has scrolled away from it.
 * @param {number | undefined} previousId
 * @param {number} itemId
 */
export function follow(previousId, itemId) {
  const box = document.getElementById(`item-${previousId}`)?.getBoundingClientRect();
  const isEditing = document.activeElement?.matches("textarea, input");
  if (box && box.bottom > 0 && box.top < innerHeight && !isEditing) reveal(itemId);
}

/**
 * Goes to the next item after the last one revealed that passes a test, starting again at the top.
 * @template {{id: number}} Item
 * @param {Item[]} items
 * @param {(item: Item) => boolean} test
 * @param {string} focus
 */
export function revealNext(items, test, focus) {
  const after = items.findIndex((item) => item.id === list.pinned);
  const next = items.find((item, index) => index > after && test(item)) ?? items.find(test);
  if (next) reveal(next.id, focus);
}
