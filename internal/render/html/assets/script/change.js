// The rows of a diff: a change, and a line between changes.

import { data, instruction, nameOf, str } from "./data.js";
import { el } from "./dom.js";
import { sourceLine } from "./format.js";
import { statement } from "./statement.js";

/** @type {Record<string, string>} */
export const actionSigns = { added: "+", duplicated: "+", removed: "−", modified: "~", moved: "→", rescheduled: "↕" };

/**
 * @param {string} action
 * @param {string} from
 * @param {string[][]} parts
 */
function describeChange(action, from, parts) {
  if (action === "rescheduled") return `rescheduled from ${parts[0][1]} to ${parts[0][2]}`;
  if (action === "modified") return `modified: ${parts.map(([what]) => what).join(", ")}${from && ` · moved from %${from}`}`;
  return action + (from && ` from %${from}`);
}

/**
 * @param {number[]} change
 * @param {Site[]} sites before and after
 */
export function changeRow([actionIndex, before, after, fromIndex, ...words], sites) {
  const action = str(actionIndex);
  const from = str(fromIndex);
  const parts = Array.from({ length: words.length / 3 }, (_, k) => words.slice(3 * k, 3 * k + 3).map(str));
  return el("tr", { "data-mark": after >= 0 && "%" + nameOf(after) }, [before, after].map((index, side) => {
    if (index < 0) return el("td");
    const inst = instruction(index);
    const site = side === 0 && from ? { ...sites[0], computation: from } : sites[side];
    const text = statement(inst, site, parts.map((part) => ({ what: part[0], text: part[1 + side] })));
    if (side === 0 && action === "duplicated") return el("td", { class: "dim" }, text);
    const remark = [describeChange(action, from, parts), sourceLine(inst)].filter(Boolean).join(" · ");
    return el("td", { class: action }, el("span", { class: "sign", "aria-hidden": "true" }, actionSigns[action]), text,
      (side === 1 || after < 0) && el("span", { class: "remark" }, remark));
  }));
}

/**
 * Whether an instruction came into being between two steps of one compilation.
 * @param {Instruction} inst
 * @param {Site[]} sites before and after
 */
function isNewBetween({ event }, [before, after]) {
  let first = data.events[event];
  while (first && first[0] >= 0) first = data.events[first[0]];
  return before.m === after.m && first !== undefined && first[1] > before.at;
}

/**
 * A line that is not listed as a change. It is unchanged, or a fusion's new parameter.
 * @param {Instruction} inst
 * @param {Site[]} sites before and after
 * @param {string} action on its computation
 */
export function contextRow(inst, sites, action) {
  const isAdded = inst.opcode === "parameter" && (action === "added" || isNewBetween(inst, sites));
  return el("tr", { class: "context", "data-mark": "%" + inst.name }, isAdded && el("td"),
    el("td", isAdded ? { class: "added" } : { colspan: 2 }, isAdded && el("span", { class: "sign" }, "+"), statement(inst, sites[1])));
}
