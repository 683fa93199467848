// Draws a view's text, and turns what its spans are about into links.

import { command } from "./command.js";
import { inProgram, instructionLink, linkAway } from "./controls.js";
import { data } from "./data.js";
import { dim, el } from "./dom.js";
import { clip } from "./format.js";
import { markOf, marks, rowHolds } from "./marks.js";

/** @param {string | undefined} selector */
export const functionOf = (selector) => data.functions.findIndex(({ modules }) => modules.some((module) => module === selector));

/**
 * The changes that lead to what a link is about and mark it, or undefined if the page does not have it.
 * @param {Link} link
 * @returns {Changes | undefined}
 */
function targetOf(link) {
  const { module, answer = "", step, instruction, name } = link;
  if (answer === "recompiles") return functionOf(module) < 0 ? undefined : { tab: "recompiles", fn: functionOf(module), mark: markOf(link) };
  const m = data.modules.findIndex(({ selector, of_baseline }) => selector === module && !of_baseline);
  if (m < 0) return undefined;
  if (answer === "compare") return { m, tab: "compare" };
  const { steps, latest, sheets } = data.modules[m];
  const at = step ? steps.findIndex(({ number }) => number === step) : latest;
  const sheet = at === latest ? sheets[answer] : undefined; // a sheet is of the latest step alone
  if (instruction) {
    const hasRow = sheet?.some(({ table }) => table?.rows.some((row) => rowHolds(row, markOf(link))));
    return hasRow ? { m, tab: answer, mark: markOf(link), i: instruction, im: m, at } : inProgram({ m, at }, instruction);
  }
  if (sheet) return { m, tab: answer, mark: name ?? marks.title };
  if (answer === "tree") return { m, tab: "passes", step: at, mark: name ?? marks.stop };
  if (answer === "cost") return { m, tab: "passes", step: at, mark: marks.title, plot: "flops" };
  return answer ? { m, tab: "passes", step: at, mark: answer === "passes" ? undefined : marks.title } : { m, tab: "passes" };
}

/**
 * @param {Span} span
 * @param {Site} site
 * @returns {Child}
 */
function spanContents({ text, style, link }, site) {
  const shown = style === "code" ? clip(text, 120) : text;
  if (link?.answer === "report") return [shown, " ", command("report", { "{module}": link.module })];
  if (link?.instruction && !link.module) return instructionLink(site, link.instruction, shown);
  const target = link && targetOf(link);
  if (target) return linkAway(null, target, shown);
  return [shown, link?.answer && [dim(" Its evidence is left out of this page. "), command("report", { "{module}": link.module })]];
}

/**
 * @param {Span[]} text
 * @param {Site} site of the instructions that it names
 */
export const styledText = (text, site) => text.map((span) =>
  el("span", { class: span.style, "data-mark": markOf(span.link), title: span.style === "code" && span.text.length > 120 && span.text }, spanContents(span, site)));

/** @param {Span[]} [text] */
export const plainText = (text = []) => text.map((span) => span.text).join("");
