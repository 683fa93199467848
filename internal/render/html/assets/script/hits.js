// Finds a word among a chapter's instructions, computations and passes, and among the compilations.

import { inProgram, linkAway } from "./controls.js";
import { computations, data, str } from "./data.js";
import { code, el } from "./dom.js";
import { signed, stepName } from "./format.js";
import { stepCells } from "./tree.js";
import { chapterShown, showsAStep, view } from "./view.js";

/** @typedef {{title: string, covers?: string, hits: (() => Element)[]}} HitGroup each hit is drawn only when it is shown */

/**
 * @param {Changes} target
 * @param {Child} name
 * @param {string} remark
 */
const hitRow = (target, name, remark) =>
  linkAway({ class: "row" }, target, el("span", { class: "name" }, name), el("span", { class: "num" }, remark));

/** The step whose program is searched first: the one on screen, or else the latest. */
export function searchedStep() {
  const { steps, latest } = data.modules[chapterShown(view)];
  return (showsAStep(view) || view.tab === "search") && steps[view.step].snapshot >= 0 ? view.step : latest;
}

/**
 * Each distinct computation once: those of one step, then back from the result.
 * @param {number} m
 * @param {number} first
 */
function everyComputation(m, first) {
  const { steps } = data.modules[m];
  /** @type {Map<Computation, number>} */
  const found = new Map();
  const snapshots = new Set();
  for (const at of [first, ...[...steps.keys()].reverse()]) {
    if (snapshots.has(steps[at].snapshot)) continue;
    snapshots.add(steps[at].snapshot);
    for (const computation of computations({ m, at })) {
      if (!found.has(computation)) found.set(computation, at);
    }
  }
  return found;
}

/**
 * Which texts fit, all in lower case. A line's number must fit whole, and so must its file's name if any does. That may come with a folder.
 * @param {string[]} texts
 * @param {string} wanted
 */
function fitting(texts, wanted) {
  if (!/:\d+$/.test(wanted)) return texts.map((text) => text.includes(wanted));
  const whole = texts.map((text) => text === wanted || text.endsWith("/" + wanted) || wanted.endsWith("/" + text));
  return whole.includes(true) ? whole : texts.map((text) => text.endsWith(wanted));
}

/** @type {string[] | undefined} */
let lowerStrings;

/**
 * Sorts the instructions and computations that fit by how well they do. Each name counts once.
 * @param {Site} searched
 * @param {string} wanted
 */
function programHits({ m, at: first }, wanted) {
  lowerStrings ??= data.strings.map((text) => text.toLowerCase());
  const lower = lowerStrings;
  const isMet = new Uint8Array(data.instructions.length); // most of a step's rows are in the next too
  const fits = fitting(lower, wanted);
  /** @type {Record<"opcode" | "name" | "other" | "gone" | "computation", (() => Element)[]>} */
  const found = { opcode: [], name: [], other: [], gone: [], computation: [] };
  const seen = { instructions: new Set(), computations: new Set() };
  for (const [{ name: c, role, instructions }, at] of everyComputation(m, first)) {
    const { number } = data.modules[m].steps[at];
    if (c.toLowerCase().includes(wanted) && !seen.computations.has(c)) {
      seen.computations.add(c);
      found.computation.push(() => hitRow({ m, tab: "program", step: at, c }, code("%" + c), `${role}, at ${number}`));
    }
    for (const index of instructions) {
      if (at !== first && isMet[index]) continue;
      isMet[index] = 1;
      const [name, form, origin] = data.instructions[index];
      const opcode = data.forms[form][1];
      const [, opName, source] = data.origins[origin];
      if (!(fits[name] || fits[opcode] || fits[source] || fits[opName]) || (at !== first && seen.instructions.has(name))) continue;
      seen.instructions.add(name);
      const remark = () => [str(opcode), str(source), "at " + number].filter(Boolean).join(", ");
      const hit = () => hitRow(inProgram({ m, at, computation: c }, str(name)), code("%" + str(name)), remark());
      const isNamed = lower[name] === wanted;
      if (at === first && lower[opcode] === wanted) found.opcode[isNamed ? "unshift" : "push"](hit);
      else if (isNamed) found.name.push(hit);
      else found[at === first ? "other" : "gone"].push(hit);
    }
  }
  return found;
}

/**
 * The groups that have hits: instructions first, and the most exact first. Only a pass of exactly that name comes among them.
 * @param {string} query
 * @returns {HitGroup[]}
 */
export function findHits(query) {
  const m = chapterShown(view);
  const chapter = data.modules[m];
  const wanted = query.trim().replace(/^%/, "").toLowerCase();
  if (!wanted) return [];
  /** @param {string} text */
  const fits = (text) => text.toLowerCase().includes(wanted);
  const program = programHits({ m, at: searchedStep() }, wanted);
  const steps = chapter.steps.map((step, at) => ({ step, target: { m, tab: "passes", step: at } })).filter(({ step }) => !step.absent);
  /** @param {boolean} exactly */
  const passes = (exactly) => steps.filter(({ step }) => fits(step.title) && (step.title.toLowerCase() === wanted) === exactly)
    .sort((a, b) => Number(b.step.verdict === "changed") - Number(a.step.verdict === "changed"))
    .map(({ target }) => () => linkAway({ class: "row" }, target, stepCells(chapter, target.step)));
  const counts = steps.flatMap(({ step, target }) => (step.repeats ? [] : (step.diff?.opcodes ?? []))
    .filter(({ opcode }) => opcode === wanted)
    .map(({ opcode, before, after }) => () => hitRow(target, stepName(step), `${opcode} ${signed(after - before)}`)));
  const modules = data.modules.flatMap(({ selector, backend, of_baseline }, k) =>
    (!of_baseline && k !== m && fits(selector) ? [() => hitRow({ m: k, tab: "passes" }, selector, backend)] : []));
  const here = "at " + stepName(chapter.steps[searchedStep()]);
  return [
    { title: "Instructions with this opcode", covers: here, hits: program.opcode },
    { title: "The instruction of this name", hits: program.name },
    { title: "Runs of the pass of this name", hits: passes(true) },
    { title: "Instructions, by name, opcode, source line or scope", covers: here, hits: program.other },
    { title: "Instructions that only other steps have", covers: "names, over all steps", hits: program.gone },
    { title: `Passes that changed the number of ${wanted} instructions`, hits: counts },
    { title: "Passes", covers: "runs", hits: passes(false) },
    { title: "Computations", covers: "names, over all steps", hits: program.computation },
    { title: "Other compilations", hits: modules },
  ].filter(({ hits }) => hits.length > 0);
}
