// Reads the page's data, whose tables hold each distinct piece of the snapshots once.

import { byId } from "./dom.js";
import { unpack } from "./unpack.js";

/** @type {PageData} */
export let data;

/** Nothing may read the data before this is done. */
export async function loadData() {
  data = await unpack(byId("data").textContent ?? "");
}

/** @param {number} index */
export const str = (index) => data.strings[index];

/** @param {number} index */
export const nameOf = (index) => str(data.instructions[index][0]);

/**
 * @param {number} index
 * @returns {Instruction}
 */
export function instruction(index) {
  const [name, form, origin, event, ...operands] = data.instructions[index];
  const [shape, opcode, literal, attributes, root, ...callees] = data.forms[form];
  const [metadata, opName, source, inferred] = data.origins[origin];
  return {
    name: str(name), shape: str(shape), opcode: str(opcode), literal: str(literal), attributes: str(attributes),
    root: root === 1, callees: callees.map(str), operands: operands.map(str),
    metadata: str(metadata), opName: str(opName), source: str(source), inferred: inferred === 1, event,
  };
}

/** @param {number[]} runs pairs of a first index and a length */
function expandRuns(runs) {
  const indices = [];
  for (let k = 0; k < runs.length; k += 2) {
    for (let n = 0; n < runs[k + 1]; n++) indices.push(runs[k] + n);
  }
  return indices;
}

/** @type {Map<number, Computation>} */
const decodedComputations = new Map();

/** @param {number} index */
function computationAt(index) {
  let computation = decodedComputations.get(index);
  if (!computation) {
    const [name, role, ...runs] = data.computations[index];
    computation = { name: str(name), role: str(role), instructions: expandRuns(runs) };
    decodedComputations.set(index, computation);
  }
  return computation;
}

/** @param {Site} site */
export const frameAt = (site) => data.modules[site.m].steps[site.at];

/**
 * The computations of a snapshot that the page has, callers first.
 * @param {Site} site
 */
export const computations = (site) => expandRuns(data.snapshots[frameAt(site).snapshot]?.slice(1) ?? []).map(computationAt);

/** @param {Site} site */
export const computationsLeftOut = (site) => data.snapshots[frameAt(site).snapshot]?.[0] ?? 0;

/**
 * The rows that explain a snapshot's copies.
 * @param {Site} site
 */
export const copiesAt = (site) => expandRuns(data.copy_lists[frameAt(site).copies] ?? []).map((index) => data.copies[index]);

/**
 * The computation that a site names, or else the entry.
 * @param {Site} site
 */
export const computationOf = (site) =>
  computations(site).find((c) => (site.computation ? c.name === site.computation : c.role === "entry"));

/**
 * The instructions that call a computation.
 * @param {Site} site
 * @param {string} name
 */
export function callers(site, name) {
  /** @param {number} index */
  const calls = (index) => data.forms[data.instructions[index][1]].some((word, k) => k > 4 && str(word) === name);
  return computations(site).flatMap((c) => c.instructions.filter(calls).map((index) => ({ index, computation: c.name })));
}

/**
 * Looks in a snapshot, and then in the diffs, which have instructions that a trimmed snapshot lacks.
 * @param {Site} site
 * @param {string} name
 * @returns {{index: number, computation?: Computation} | undefined}
 */
export function findInstruction(site, name) {
  /** @param {number} index */
  const named = (index) => index >= 0 && nameOf(index) === name;
  const all = computations(site);
  for (const computation of [...all.filter((c) => c.name === site.computation), ...all]) {
    const index = computation.instructions.find(named);
    if (index !== undefined) return { index, computation };
  }
  const index = diffedInstructions(site).find(named);
  return index === undefined ? undefined : { index };
}

/**
 * The instructions of a snapshot that are on either side of some diff.
 * @param {Site} site
 */
function diffedInstructions({ m, at }) {
  const sides = [
    ...data.modules[m].steps.map(({ diff, base }, k) => ({ diff, isBefore: base === at, isAfter: k === at })),
    ...data.modules.map(({ comparison: c }, k) => ({ diff: c?.diff, isBefore: c?.baseline === m && c.step_a === at, isAfter: k === m && c?.step_b === at })),
  ];
  return sides.filter(({ isBefore, isAfter }) => isBefore || isAfter)
    .flatMap(({ diff, isAfter }) => diff?.computations.flatMap((c) => c.changes.map((change) => change[isAfter ? 2 : 1])) ?? []);
}
