// A structural diff, side by side, with the lines between its changes on request.

import { actionSigns, changeRow, contextRow } from "./change.js";
import { leftOut } from "./command.js";
import { programLink } from "./controls.js";
import { computations, instruction, nameOf, str } from "./data.js";
import { aside, chip, code, dim, el } from "./dom.js";
import { count, plural, signed } from "./format.js";
import { gapRows } from "./gap.js";
import { paged } from "./place.js";

/** @typedef {Site & {heading: string}} Column */

/**
 * @param {Child} caption
 * @param {Column[]} columns
 * @param {Element} body
 */
const diffTable = (caption, columns, body) => el("table", { class: "diff two" }, el("caption", null, caption),
  el("thead", null, el("tr", null, columns.map(({ heading }) => el("th", { scope: "col" }, heading)))), body);

/**
 * One item for each change, which draws it with the gap before it. The first also returns the table.
 * @param {ComputationDiff} diff
 * @param {Column[]} columns
 * @param {Computation | undefined} afterwards
 * @returns {{draw: () => Child, holds: (mark: string) => boolean}[]}
 */
function computationRows({ name: nameIndex, entry, action, changes, omitted }, columns, afterwards) {
  const name = str(nameIndex);
  const sites = columns.map((column) => ({ ...column, computation: name }));
  const instructions = (action !== "removed" && afterwards?.instructions) || [];
  const lines = { key: name, instructions, draw: (/** @type {number} */ index) => contextRow(instruction(index), sites, action) };
  /** @type {{body: Element, positions: Map<string, number>, next: number}} */
  let table;

  /** @param {number} position */
  function gapUpTo(position) {
    const reach = { top: table.next > 0 ? 10 : 0, bottom: position < instructions.length || table.next === 0 ? 10 : 0 };
    table.body.append(...gapRows(lines, table.next, position, reach));
    table.next = Math.max(table.next, position + 1);
  }

  /** Past the last change that is listed, nothing tells the changed lines from the others. */
  const cutRow = () => el("tr", { class: "cut" }, el("td", { colspan: 2, class: "dim" },
    `Left out to keep this page small: ${plural(omitted ?? 0, "more change")} from here on. `, afterwards && programLink(sites[1], "The whole computation after them")));

  /** @param {number} k */
  function draw(k) {
    table ??= { body: el("tbody"), positions: new Map(instructions.map((index, position) => [nameOf(index), position])), next: 0 };
    const after = changes[k][2];
    gapUpTo(after < 0 ? instructions.length : (table.positions.get(nameOf(after)) ?? -1));
    table.body.append(changeRow(changes[k], sites));
    if (k === changes.length - 1 && omitted) table.body.append(cutRow());
    else if (k === changes.length - 1) gapUpTo(instructions.length);
    const caption = () => [el("b", null, entry && "ENTRY ", programLink(sites[action === "removed" ? 0 : 1], "%" + name)), " ", action !== "modified" && chip(action, action)];
    return k === 0 && diffTable(caption(), columns, table.body);
  }

  /** @type {(index: number, mark: string) => boolean} */
  const isNamed = (index, mark) => index >= 0 && "%" + nameOf(index) === mark;
  /** @param {string} mark */
  const isContext = (mark) => !omitted && instructions.some((index) => isNamed(index, mark)) && !changes.some(([, , after]) => isNamed(after, mark));
  return changes.map(([, , after], k) => ({ draw: () => draw(k), holds: (mark) => isNamed(after, mark) || (k === changes.length - 1 && isContext(mark)) }));
}

/**
 * @param {number[][]} parts
 * @param {Column[]} columns
 */
const headerTable = (parts, columns) => parts.length > 0 && diffTable(el("b", null, "HloModule"), columns,
  el("tbody", null, parts.map((part) => part.map(str)).map(([what, ...values]) => el("tr", null, values.map((value) =>
    el("td", { class: "modified" }, el("span", { class: "sign" }, "~"), value ? `${what}=${value}` : dim("no " + what)))))));

/** @param {Diff} diff */
function diffCounts({ counts, opcodes }) {
  const most = 20;
  return [
    el("div", { class: "chips", id: "counts" },
      ["added", "removed", "modified", "moved", "rescheduled"].map((action) =>
        counts[action] > 0 && chip(action, `${actionSigns[action]} ${count(counts[action])} ${action}`)),
      counts.fusion_parameters > 0 && dim(`${plural(counts.fusion_parameters, "fusion parameter")} among the added, not listed`)),
    el("div", { class: "chips" }, opcodes.slice(0, most).map((c) => chip("", [code(c.opcode), " ", signed(c.after - c.before)])),
      opcodes.length > most && dim("and more opcodes")),
  ];
}

/**
 * @param {Diff} diff
 * @param {Column[]} columns before and after
 * @param {Element} instead the command that lists every change
 */
export function diffView(diff, columns, instead) {
  const after = new Map((diff.inlined ? [] : computations(columns[1])).map((c) => [c.name, c]));
  const tables = el("div");
  const rows = diff.computations.flatMap((c) => computationRows(c, columns, after.get(str(c.name))));
  return [
    diffCounts(diff), diff.inlined && aside("Both sides have their calls written out."), diff.caveats.map((caveat) => aside(caveat)),
    headerTable(diff.header, columns),
    tables, paged("changes", tables, rows, ({ draw }) => draw(), ({ holds }, mark) => holds(mark)),
    diff.omitted > 0 ? leftOut(plural(diff.omitted, "more change"), instead) : aside(instead),
  ];
}
