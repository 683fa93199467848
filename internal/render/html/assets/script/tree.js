// Lays out a chapter's tree, which comes folded, and folded out.

import { link } from "./controls.js";
import { chip, dim, el } from "./dom.js";
import { count, stepName } from "./format.js";
import { marks } from "./marks.js";
import { pane } from "./place.js";
import { view } from "./view.js";

/** @type {Record<string, string>} */
const verdictSigns = { changed: "●", reprint: "≈", identical: "·", unknown: "?" };

/** @param {Chapter} chapter */
const branchesOf = (chapter) => (view.all ? chapter.whole_tree : chapter.tree);

/**
 * The steps that have a row in the tree, in the order in which they ran.
 * @param {Chapter} chapter
 */
export function stepsInTree(chapter) {
  /** @type {(branch: Branch) => number[]} */
  const stepsOf = ({ step, below = [] }) => [step, ...below.flatMap(stepsOf)];
  return branchesOf(chapter).flatMap(stepsOf).filter((step) => step >= 0).sort((a, b) => a - b);
}

/**
 * What a link to a step shows.
 * @param {Chapter} chapter
 * @param {number} at
 * @param {string} [label]
 */
export function stepCells(chapter, at, label) {
  const step = chapter.steps[at];
  const before = chapter.steps[step.base]?.instructions ?? step.instructions;
  const verdict = step.verdict ?? "";
  return [
    el("span", { class: "sign " + verdict, role: "img", "aria-label": verdict || "no verdict" }, verdictSigns[verdict] ?? "○"),
    step.number !== step.title && el("span", { class: "step" }, step.number),
    el("span", { class: "name", title: [stepName(step), verdict, ...(step.kinds ?? [])].filter(Boolean).join(", ") }, label ?? step.title),
    el("span", { class: "num" }, before !== step.instructions && count(before) + "→", count(step.instructions)),
  ];
}

export const legend = () => [
  el("div", { class: "legend" }, Object.entries(verdictSigns).map(([verdict, sign]) => el("span", null, el("span", { class: "sign " + verdict }, sign), " " + verdict))),
  el("div", null, el("kbd", null, "←"), " ", el("kbd", null, "→"), " next row, with ", el("kbd", null, "Shift"), " any step; ", el("kbd", null, "m"), " metadata"),
];

/**
 * @param {string} id
 * @param {Chapter} chapter
 * @param {(step: number) => Changes} target where a step's row leads
 */
export function treePane(id, chapter, target) {
  /** @type {Map<number, HTMLElement>} */
  const rows = new Map();
  let folds = 0;
  /**
   * @param {number} at
   * @param {string} [label]
   */
  const stepRow = (at, label) => link({ class: "row", "data-step": at }, target(at), stepCells(chapter, at, label));
  /** @param {Branch[]} branches */
  const nest = (branches) => el("div", { class: "nest" }, branches.map(branchView));

  /**
   * @param {Branch} branch
   * @returns {Child}
   */
  function branchView({ kind, label, step, pipeline, below = [] }) {
    if (step >= 0) {
      rows.set(step, stepRow(step, label));
      return [rows.get(step), below.length > 0 && nest(below)];
    }
    if (kind === "iteration") return el("div", { class: "round" }, el("span", { class: "step" }, label), el("div", null, below.map(branchView)));
    if (!pipeline) return el("div", { class: kind === "trouble" ? "quiet bad" : "quiet" }, label);
    const isUnsettled = ["cycle", "limit"].includes(pipeline.fixpoint ?? "");
    const title = label + (pipeline.inferred ? " (its nesting is inferred)" : "") + (pipeline.host ? `, run by ${pipeline.host}` : "");
    return el("details", { open: true },
      el("summary", { class: "row", title, "data-opens": `fold${folds++}`, "data-mark": isUnsettled && label },
        el("span", { class: "name" }, label, pipeline.inferred && dim(" ?")),
        pipeline.fixpoint && chip(pipeline.fixpoint, pipeline.ending),
        el("span", { class: "num" }, `${count(pipeline.in)}→${count(pipeline.out)}`)),
      nest(below));
  }

  const element = pane(id, { class: "tree", role: "navigation", "aria-label": "Passes of " + chapter.name },
    branchesOf(chapter).map(branchView), chapter.stop && el("div", { class: "quiet bad", "data-mark": marks.stop }, chapter.stop));
  /** @type {HTMLElement | undefined} */
  let guest;

  /**
   * A step that is folded away gets a row for as long as it is selected.
   * @param {number} at
   */
  function guestRow(at) {
    guest = stepRow(at);
    const previous = rows.get(Math.max(...[...rows.keys()].filter((step) => step < at)));
    if (previous) previous.after(guest);
    else element.prepend(guest);
    return guest;
  }

  /** @param {number} at a step, or -1 for none */
  function select(at) {
    const hadFocus = element.contains(document.activeElement);
    guest?.remove();
    element.querySelector('[aria-current="step"]')?.removeAttribute("aria-current");
    if (at < 0) return;
    const row = rows.get(at) ?? guestRow(at);
    row.setAttribute("aria-current", "step");
    for (let fold = row.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) {
      if (!fold.open) fold.querySelector("summary")?.click(); // a click is kept with the place
    }
    row.scrollIntoView({ block: "nearest" });
    if (hadFocus) row.focus();
  }
  return { element, select };
}
