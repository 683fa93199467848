// Marks the rows that a link has led to.
//
// A row has its name in data-mark, or holds an element that has. An instruction's name begins with %.

import { revealIn } from "./place.js";

/** The names of a sheet's title, and of the line that says where a compilation stopped. */
export const marks = { title: "(title)", stop: "(stop)" };

/** @param {Link | undefined} link */
export const markOf = (link) => (link?.instruction ? "%" + link.instruction : (link?.name ?? link?.module));

/**
 * @param {Span[][]} row
 * @param {string | undefined} name
 */
export const rowHolds = (row, name) => name !== undefined && row.some((cell) => cell.some(({ link }) => markOf(link) === name));

/**
 * @param {Element} root
 * @param {string} name
 */
function rowsNamed(root, name) {
  if (name === marks.title) return [...root.querySelectorAll(".sheet h1")].slice(0, 1);
  const all = [...root.querySelectorAll(`[data-mark="${CSS.escape(name)}"]`)].map((node) => node.closest("tr, p, h2") ?? node);
  const inTables = all.filter((node) => node.matches("tr")); // a sentence only mentions what has a row
  return inTables.length > 0 ? inTables : all;
}

/**
 * Scrolls a row to the middle of its pane, unless it can be seen.
 * @param {Element} row
 */
export function bringIntoView(row) {
  const frame = row.closest("[data-pane]")?.getBoundingClientRect();
  const { top, bottom } = row.getBoundingClientRect();
  if (frame && (top < frame.top || bottom > frame.bottom)) row.scrollIntoView({ block: bottom - top < frame.height ? "center" : "start" });
}

/** @param {Element} root */
export const markedRows = (root) => [...root.querySelectorAll('[aria-current="location"]')];

/**
 * Moves the mark, and returns the row to look at. That is the last, as a sheet goes from the general to the particular.
 * @param {Element} root
 * @param {string | undefined} name
 */
export function markRows(root, name) {
  for (const row of markedRows(root)) row.removeAttribute("aria-current");
  if (!name) return undefined;
  while (revealIn(root, name));
  const rows = rowsNamed(root, name);
  for (const row of rows) row.setAttribute("aria-current", "location");
  return rows.at(-1);
}
