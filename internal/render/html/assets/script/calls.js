// Follows a value across a call: from an operand to the parameter that it becomes, and from a root to its caller.

import { instructionLink } from "./controls.js";
import { callers, computations, instruction } from "./data.js";
import { code, dim, el } from "./dom.js";
import { paged } from "./place.js";

/** The roles of the computations that are run on their caller's operands. A reducer, for one, is run on their elements. */
const rolesWithOperands = ["fusion body", "called", "asynchronous", "loop body", "loop condition", "branch"];

/** @typedef {{operand: string, parameter: string, callee: string}} Binding */

/**
 * Each operand of a caller, with the parameter that it becomes in one callee.
 * @param {Instruction} caller
 * @param {Computation} callee
 * @returns {Binding[]}
 */
function bindings({ opcode, operands, callees }, { name, role, instructions }) {
  if (!rolesWithOperands.includes(role) || /-(update|done)$/.test(opcode)) return [];
  const parameters = instructions.map(instruction).filter((inst) => inst.opcode === "parameter");
  // A conditional's first operand chooses the branch, and each branch has one of the others.
  const lists = opcode === "conditional" ? callees.flatMap((branch, k) => (branch === name ? [[operands[k + 1]]] : [])) : [operands];
  return lists.flatMap((passed) => parameters.map((inst) => ({ operand: passed[Number(inst.literal)], parameter: inst.name, callee: name })))
    .filter(({ operand }) => operand);
}

/**
 * A label, and as many items as have been asked for.
 * @template Item
 * @param {string} id
 * @param {string} label
 * @param {Item[]} items
 * @param {(item: Item) => Child} draw
 */
export function labelled(id, label, items, draw) {
  const list = el("span", { id });
  return items.length > 0 && el("p", null, dim(label), list, paged(id, list, items, (item) => [item === items[0] ? " " : ", ", draw(item)]));
}

/**
 * The links that lead out of an instruction's computation, and into those that it or its users call.
 * @param {Instruction} inst
 * @param {Instruction[]} users
 * @param {Computation} own
 * @param {Site} site
 */
export function callLinks(inst, users, own, site) {
  const byName = new Map(computations(site).map((c) => [c.name, c]));
  /** @type {(caller: Instruction) => Computation[]} */
  const calleesOf = ({ callees }) => [...new Set(callees)].flatMap((name) => byName.get(name) ?? []).filter(({ role }) => rolesWithOperands.includes(role));
  /** @type {(caller: Instruction) => Binding[]} */
  const bindingsOf = (caller) => calleesOf(caller).flatMap((callee) => bindings(caller, callee));
  /** @type {(computation: string | undefined, name: string) => Child} */
  const linkTo = (computation, name) => code(instructionLink({ ...site, computation }, name));

  const isAtEdge = (inst.root || inst.opcode === "parameter") && rolesWithOperands.includes(own.role);
  const outer = (isAtEdge ? callers(site, own.name) : []).map(({ index, computation }) => ({ caller: instruction(index), computation }));
  const passedIn = outer.flatMap((call) => bindings(call.caller, own).filter(({ parameter }) => parameter === inst.name).map(({ operand }) => ({ ...call, operand })));
  const passedOn = users.flatMap((user) => bindingsOf(user).filter(({ operand }) => operand === inst.name).map((binding) => ({ ...binding, user })));
  const roots = calleesOf(inst).filter(({ role }) => role !== "loop condition")
    .flatMap(({ name, instructions }) => instructions.map(instruction).filter(({ root }) => root).map((root) => ({ root, callee: name })));
  return [
    labelled("passed-in", "Passed in as", passedIn, ({ operand, caller, computation }) => [linkTo(computation, operand), " of ", linkTo(computation, caller.name)]),
    labelled("passed-on", "Becomes", passedOn, ({ parameter, callee, user }) => [linkTo(callee, parameter), ` in %${user.name}`]),
    labelled("parameters", "Passes", bindingsOf(inst), ({ operand, parameter, callee }) => [`%${operand} as `, linkTo(callee, parameter)]),
    labelled("roots", "Its value is that of", roots, ({ root, callee }) => linkTo(callee, root.name)),
    inst.root && labelled("returned-to", "Returned to", outer, ({ caller, computation }) => linkTo(computation, caller.name)),
  ];
}
