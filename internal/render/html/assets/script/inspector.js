// One instruction: its statement, source line, users, history and neighbourhood.

import { callLinks, labelled } from "./calls.js";
import { commandAt, leftOut } from "./command.js";
import { inProgram, instructionLink, linkAway } from "./controls.js";
import { computationsLeftOut, copiesAt, data, findInstruction, frameAt, instruction, str } from "./data.js";
import { aside, chip, code, dim, el } from "./dom.js";
import { stepName } from "./format.js";
import { neighbourhood } from "./graph.js";
import { visit } from "./history.js";
import { statement } from "./statement.js";
import { noInstruction, view } from "./view.js";

/**
 * The changes that mark an instruction in a step's diff, in the comparison if that is open.
 * @param {Site} site
 * @param {string} name
 * @returns {Changes}
 */
function atItsStep(site, name) {
  const tab = view.tab === "compare" ? { side: site.m === view.m ? "b" : "a" } : { m: site.m, tab: "passes" };
  return { ...tab, step: site.at, mark: "%" + name, i: name, im: site.m, at: site.at };
}

/**
 * @param {Instruction} inst
 * @param {number} m
 */
function historyList(inst, m) {
  const items = [];
  let { name, event } = inst;
  while (event >= 0) {
    const [earlier, at, what, earlierName, guess] = data.events[event];
    items.unshift(el("li", null, linkAway({ class: "mono" }, atItsStep({ m, at }, name), frameAt({ m, at }).number), " ",
      str(what), " ", dim(code("%" + name)), guess === 1 && [" ", chip("unknown", "a guess")]));
    event = earlier;
    name = str(earlierName);
  }
  return items.length > 0 ? el("ol", { id: "history" }, items) : aside("This dump does not show which passes ran.");
}

/**
 * What a copy costs and why it is there, with a link for each instruction that the reason names.
 * @param {Instruction} inst
 * @param {Site} site
 */
function copyFacts({ name, opcode }, site) {
  const row = copiesAt(site).find(([computation, copy]) => str(copy) === name && str(computation) === (site.computation ?? str(computation)));
  if (!row) return ["copy", "copy-start"].includes(opcode) && leftOut("what this copy costs, and why it is there", commandAt("blame", site, name));
  const [, , cost, why] = row.map(str);
  const reason = why.split(/(%[\w.-]*\w)/).map((part, k) => (k % 2 ? code(instructionLink(site, part.slice(1))) : part));
  return el("div", { id: "copy" }, el("p", null, dim("Costs "), cost), el("p", null, dim("Why "), why ? reason : "this snapshot does not show"));
}

/**
 * @param {Site} wanted
 * @param {string} name
 */
export function inspectorView(wanted, name) {
  const found = findInstruction(wanted, name);
  const where = "at " + stepName(frameAt(wanted));
  const head = el("div", { class: "title" }, el("h1", null, "%" + name),
    el("button", { class: "end", id: "close", type: "button", click: () => visit(noInstruction) }, "Close"));
  if (!found) {
    return [head, computationsLeftOut(wanted) > 0 ? leftOut(`its computation ${where}`, commandAt("blame", wanted, name)) : el("p", null, `There is no such instruction ${where}.`)];
  }
  const { computation } = found;
  const site = { ...wanted, computation: computation?.name ?? wanted.computation };
  const inst = instruction(found.index);
  const all = computation?.instructions.map(instruction) ?? [];
  const ofLine = { m: site.m, tab: "search", step: site.at, q: inst.source };
  const users = all.filter(({ operands }) => operands.includes(name));
  return [head, el("div", { class: "parts" },
    el("div", null,
      aside(where, computation && [", in ", linkAway({ id: "in-program" }, inProgram(site, name), "%" + computation.name)], data.modules[site.m].of_baseline && ", in the baseline"),
      el("div", { class: "statement mono" }, statement(inst, site)),
      el("p", { id: "source" }, dim("Source "), inst.source ? code(linkAway({ title: "All instructions of this line" }, ofLine, inst.source)) : "not recorded", inst.inferred && dim(" (inferred from the instructions around it)")),
      inst.opName && el("p", null, dim("Scope "), code(inst.opName)),
      copyFacts(inst, site),
      labelled("users", "Used by", users, (user) => code(instructionLink(site, user.name))),
      computation && callLinks(inst, users, computation, site),
      el("h2", null, "History"), historyList(inst, site.m), aside(commandAt("blame", site, name))),
    el("div", null,
      el("h2", null, "Neighbourhood"),
      computation ? [neighbourhood(inst, all, site), aside(commandAt("graph", site, name))] : leftOut("its computation", commandAt("graph", site, name))))];
}
