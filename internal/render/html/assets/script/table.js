// A table that can be sorted by any column with a title, and where it is long, filtered.

import { filterField, filtered } from "./controls.js";
import { el, replace } from "./dom.js";
import { count } from "./format.js";
import { adjust } from "./history.js";
import { rowHolds } from "./marks.js";
import { paged } from "./place.js";
import { plainText, styledText } from "./text.js";
import { view } from "./view.js";

const collator = new Intl.Collator("en", { numeric: true });

/** @param {Span[]} [cell] */
const figureIn = (cell) => cell?.find(({ value }) => value !== undefined)?.value;

/**
 * Rows with no number come last, in either direction.
 * @param {Span[][][]} rows
 * @param {number} column
 * @param {number} direction
 */
const sortedRows = (rows, column, direction) => rows.toSorted(({ [column]: a }, { [column]: b }) =>
  Number(figureIn(a) === undefined) - Number(figureIn(b) === undefined) ||
  direction * ((figureIn(a) ?? 0) - (figureIn(b) ?? 0) || collator.compare(plainText(a), plainText(b))));

/**
 * @param {Table} table
 * @param {string} key tells it from the other tables of its sheet
 * @param {Site} site of the instructions that it names
 */
export function tableView({ titles = [], right = [], rows, searchable }, key, site) {
  const body = el("tbody");
  const foot = el("div");
  // A row that ends early has a remark, which runs on under the other columns.
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  // A long table would push those below it out of sight. One with a filter is the last of its sheet.
  const firstRows = searchable ? undefined : 25;
  const tally = el("span", { class: "dim", role: "status" });
  /** @param {number} column */
  const directionOf = (column) => ({ [`${key}.${column}.up`]: 1, [`${key}.${column}.down`]: -1 })[view.sort ?? ""] ?? 0;
  /** @param {number} column */
  const alignment = (column) => right.includes(column) && "num";

  const heads = titles.map((title, column) => el("th", { scope: "col", class: alignment(column) }, title && el("button", {
    type: "button",
    click: () => {
      const direction = -directionOf(column) || (right.includes(column) ? -1 : 1);
      adjust({ sort: `${key}.${column}.${direction > 0 ? "up" : "down"}` });
      fill();
    },
  }, title)));

  function fill() {
    let shown = searchable ? filtered(rows, (row) => row.map((cell) => plainText(cell)).join(" ")) : rows;
    for (const [column, head] of heads.entries()) {
      const direction = directionOf(column);
      head.setAttribute("aria-sort", ["descending", "none", "ascending"][direction + 1]);
      if (direction) shown = sortedRows(shown, column, direction);
    }
    tally.textContent = `${count(shown.length)} of ${count(rows.length)}`;
    replace(body);
    replace(foot, paged("table" + key, body, shown, (row) =>
      el("tr", { "aria-current": rowHolds(row, view.mark) && "location" }, row.map((cell, column) =>
        el("td", { class: alignment(column), colspan: column === row.length - 1 && width - column }, styledText(cell, site)))), rowHolds, firstRows));
  }

  fill();
  return [
    searchable && el("p", null, filterField("Filter by any words", fill), " ", tally),
    el("table", { class: "list" }, heads.length > 0 && el("thead", null, el("tr", null, heads)), body), foot,
  ];
}
