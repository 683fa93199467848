// A row that stands for lines not drawn yet, and draws them on request.

import { nameOf } from "./data.js";
import { el } from "./dom.js";
import { plural } from "./format.js";
import { opener } from "./place.js";

/**
 * @typedef {object} Lines
 * @property {string} key tells them from the others in their pane
 * @property {number[]} instructions
 * @property {(index: number) => Element} draw
 */

/**
 * A click draws the lines next to those on screen, and leaves a smaller gap. A link to a line draws those around it.
 * @param {Lines} lines
 * @param {number} from the first position
 * @param {number} to the position after the last
 * @param {{top: number, bottom: number}} reach how many lines a click draws at each end
 * @returns {Element[]}
 */
export function gapRows(lines, from, to, reach) {
  if (from >= to) return [];
  /** @type {(first: number, end: number) => Element[]} */
  const drawn = (first, end) => lines.instructions.slice(first, end).map((index) => lines.draw(index));

  function open() {
    const top = Math.min(from + reach.top, to);
    const bottom = Math.max(to - reach.bottom, top);
    const rest = gapRows(lines, top, bottom, { top: 2 * reach.top, bottom: 2 * reach.bottom });
    const rows = [...drawn(from, top), ...rest, ...drawn(bottom, to)];
    const hadFocus = row.contains(document.activeElement);
    row.replaceWith(...rows);
    const next = (rest[0] ?? rows[0]).querySelector("button, a");
    if (hadFocus && next instanceof HTMLElement) next.focus({ preventScroll: true });
  }

  /** @param {string} name */
  function reveal(name) {
    const found = lines.instructions.slice(from, to).findIndex((index) => "%" + nameOf(index) === name);
    if (found < 0) return false;
    const around = Math.min(Math.max(reach.top, reach.bottom), 100);
    const first = Math.max(from + found - around, from);
    const end = Math.min(from + found + around + 1, to);
    row.replaceWith(...gapRows(lines, from, first, { ...reach, bottom: around }), ...drawn(first, end), ...gapRows(lines, end, to, { ...reach, top: around }));
    return true;
  }

  const button = opener(`${lines.key} ${from}`, open, reveal);
  button.append(`⋯ ${plural(to - from, "line")}`);
  const row = el("tr", { class: "gap" }, el("td", { colspan: 2 }, button));
  return [row];
}
