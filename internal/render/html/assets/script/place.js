// The reader's place: how far each pane is scrolled, and what has been opened in it.

import { append, el, replace } from "./dom.js";
import { count } from "./format.js";

/**
 * What was opened in each pane, in order. Opening it again restores the pane.
 * @type {WeakMap<Element, Opening[]>}
 */
const openedIn = new WeakMap();

/**
 * For each button that stands for rows, a function that draws the row of a name, if it has that.
 * @type {WeakMap<Element, (name: string) => boolean>}
 */
const revealers = new WeakMap();

/**
 * A pane scrolls by itself, and keeps its place in the history.
 * @param {string} id
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export const pane = (id, attributes, ...children) => el("section", { id, "data-pane": true, ...attributes }, children);

/**
 * A button that stands for rows which are not drawn yet.
 * @param {string} key tells it from others in its pane
 * @param {() => void} click draws the next rows
 * @param {(name: string) => boolean} reveal draws the row of a name, and says whether it has one
 */
export function opener(key, click, reveal) {
  const button = el("button", { type: "button", "data-opens": key, click });
  revealers.set(button, reveal);
  return button;
}

/**
 * @param {Element | null} node a pane
 * @param {Opening} opening
 */
const recordOpening = (node, opening) => node && openedIn.set(node, [...(openedIn.get(node) ?? []), opening]);

export function watchOpening() {
  document.addEventListener("click", ({ target }) => {
    const button = target instanceof Element && target.closest("[data-opens]");
    if (button) recordOpening(button.closest("[data-pane]"), { key: button.getAttribute("data-opens") ?? "" });
  }, true);
}

/**
 * Opens whatever hides the row of a name, and says whether anything did.
 * @param {Element} root
 * @param {string} name
 */
export function revealIn(root, name) {
  return [...root.querySelectorAll("[data-opens]")].some((button) => {
    const node = button.closest("[data-pane]");
    return revealers.get(button)?.(name) && recordOpening(node, { name });
  });
}

/**
 * @param {Element} node
 * @returns {PanePlace}
 */
const placeOf = (node) => ({ top: node.scrollTop, left: node.scrollLeft, opened: openedIn.get(node) ?? [] });

/**
 * @param {Element} node
 * @param {PanePlace} place
 */
function putBack(node, { top, left, opened }) {
  for (const { key, name } of opened) {
    const button = key && node.querySelector(`[data-opens="${CSS.escape(key)}"]`);
    if (button instanceof HTMLElement) button.click();
    else if (name) revealIn(node, name);
  }
  node.scrollTo(left, top);
}

/**
 * Gives a pane new contents, from the top.
 * @param {Element} node
 * @param {...Child} children
 */
export function refill(node, ...children) {
  openedIn.delete(node);
  node.scrollTo(0, 0);
  replace(node, children);
}

/**
 * Gives a pane contents much like those that it has, at the same place.
 * @param {Element} node
 * @param {...Child} children
 */
export function refillInPlace(node, ...children) {
  const place = placeOf(node);
  refill(node, children);
  putBack(node, place);
}

const allPanes = () => [...document.querySelectorAll("[data-pane]")];

/** @returns {Place} */
export const capturePlace = () => Object.fromEntries(allPanes().map((node) => [node.id, placeOf(node)]));

/** @param {Place} place */
export function restorePlace(place) {
  for (const node of allPanes().filter(({ id }) => place[id])) putBack(node, place[node.id]);
}

/**
 * Makes a change after which lines wrap differently, and keeps each pane's top row where it was.
 * @param {() => void} change
 */
export function keepingPlace(change) {
  const anchors = allPanes().filter((node) => node.scrollTop > 0).flatMap((node) => {
    const { top } = node.getBoundingClientRect();
    const row = [...node.querySelectorAll("tbody tr")].find((candidate) => candidate.getBoundingClientRect().top >= top);
    return row ? [{ node, row, y: row.getBoundingClientRect().top }] : [];
  });
  change();
  for (const { node, row, y } of anchors) node.scrollTop += row.getBoundingClientRect().top - y;
}

/**
 * Draws the first of many items, and returns a button that draws as many again each time.
 * @template Item
 * @param {string} key tells the button from others in its pane
 * @param {Element} into
 * @param {Item[]} items
 * @param {(item: Item) => Child} draw
 * @param {(item: Item, name: string) => boolean} [holds] whether an item has the row of a name
 * @param {number} [first] how many to draw at first
 */
export function paged(key, into, items, draw, holds = () => false, first = 100) {
  let drawn = 0;
  const button = opener(key, extend, (name) => {
    const wanted = items.findIndex((item, k) => k >= drawn && holds(item, name));
    while (drawn <= wanted) extend();
    return wanted >= 0;
  });
  function extend() {
    const next = items.slice(drawn, drawn ? Math.max(2 * drawn, 100) : first);
    append(into, next.map((item) => draw(item)));
    drawn += next.length;
    button.textContent = `Show more (${count(items.length - drawn)} left)`;
    button.hidden = drawn === items.length;
  }
  button.className = "more";
  extend();
  return button;
}
