// Lists one computation of a snapshot.

import { commandAt, leftOut } from "./command.js";
import { instructionLink } from "./controls.js";
import { callers, computationOf, frameAt, instruction, nameOf, str } from "./data.js";
import { aside, code, commas, dim, el } from "./dom.js";
import { count, plural, sourceLine } from "./format.js";
import { gapRows } from "./gap.js";
import { statement } from "./statement.js";

/**
 * What the step did to each instruction, by its index.
 * @param {Site} site
 */
const actionsAt = (site) => new Map(frameAt(site).diff?.computations.flatMap((c) => c.changes.map(([action, , after]) => [after, str(action)])));

/**
 * @param {Site} site
 * @param {string} name
 */
function callerLinks(site, name) {
  const most = 8;
  const all = callers(site, name);
  const links = all.slice(0, most).map(({ index, computation }) => code(instructionLink({ ...site, computation }, nameOf(index))));
  return all.length > 0 && el("p", { id: "callers" }, dim("Called by "), commas(links), all.length > most && dim(` and ${count(all.length - most)} more`));
}

/**
 * Says so if a computation may have changed lines that are not coloured.
 * @param {Site} site
 * @param {string} name
 */
function uncolouredNote(site, name) {
  const { diff } = frameAt(site);
  const listed = diff?.computations.find((c) => str(c.name) === name);
  return Boolean(listed ? listed.omitted : diff?.omitted) && leftOut("some of this step's changes, so a line with no colour may have changed too", commandAt("diff", site));
}

/**
 * Draws the first lines, whatever is marked, so that a place in the listing is the same on a return.
 * @param {Site} site with the computation, or none for the entry
 */
export function listing(site) {
  if (frameAt(site).snapshot < 0) return aside("This snapshot cannot be read.");
  const computation = computationOf(site);
  if (!computation) return leftOut(site.computation ? "%" + site.computation : "the entry computation", commandAt("show", site, site.computation ?? "ENTRY"));
  const { name, role, instructions } = computation;
  const actions = actionsAt(site);
  /** @param {number} index */
  const draw = (index) => {
    const inst = instruction(index);
    return el("tr", { "data-line": inst.name, "data-mark": "%" + inst.name },
      el("td", { class: actions.get(index), title: actions.get(index) }, statement(inst, { ...site, computation: name })),
      el("td", { class: "source" }, sourceLine(inst)));
  };
  const first = 200;
  return [
    role !== "entry" && callerLinks(site, name),
    uncolouredNote(site, name),
    el("table", { class: "diff listing" },
      el("caption", null, el("b", null, role === "entry" && "ENTRY ", "%" + name), dim(role !== "entry" && ` ${role},`, " ", plural(instructions.length, "instruction"))),
      el("colgroup", null, el("col"), el("col", { class: "source" })),
      el("tbody", null, instructions.slice(0, first).map(draw), gapRows({ key: "lines", instructions, draw }, first, instructions.length, { top: first, bottom: 0 }))),
    aside(commandAt("show", site, name)),
  ];
}
