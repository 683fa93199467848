// The Compare tab: the baseline's tree beside this dump's, opened where they part.

import { commandAt } from "./command.js";
import { link, linkAway, toggle } from "./controls.js";
import { data, frameAt } from "./data.js";
import { diffView } from "./diff.js";
import { commas, dim, el } from "./dom.js";
import { count, stepName } from "./format.js";
import { pane, refill } from "./place.js";
import { sheetContents } from "./sheet.js";
import { besideOneAnother } from "./splitter.js";
import { stepView } from "./step.js";
import { treePane } from "./tree.js";
import { chapterShown, view } from "./view.js";

/** @param {Comparison} comparison */
function divergence({ baseline, step_a, step_b, sheet, diff }) {
  const a = { m: baseline, at: step_a };
  const b = { m: view.m, at: step_b };
  return [sheetContents(sheet), diff && [
    el("div", { class: "title" }, el("h2", null, "From a's program to b's"), toggle("meta", "metadata")),
    diffView(diff, [{ ...a, heading: "a: " + stepName(frameAt(a)) }, { ...b, heading: "b: " + stepName(frameAt(b)) }], commandAt("compare", b)),
  ]];
}

/**
 * @param {Chapter} chapter
 * @param {Comparison} comparison
 * @returns {Stage}
 */
export function compareStage(chapter, comparison) {
  const a = treePane("tree-a", data.modules[comparison.baseline], (step) => ({ side: "a", step }));
  const b = treePane("tree-b", chapter, (step) => ({ side: "b", step }));
  const sheet = pane("step", { class: "sheet", tabindex: 0, "aria-label": "The comparison" });
  /**
   * @param {Child} head
   * @param {string | undefined} path
   * @param {Element} tree
   */
  const column = (head, path, tree) => el("div", { class: "column" }, el("div", { class: "head" }, el("div", { class: "title" }, head), dim(path)), tree);
  const trees = [
    column([el("strong", null, "a: baseline"), link({ class: "end" }, { side: undefined }, comparison.parts ? "Where they part" : "Results")], data.baseline, a.element),
    column([el("strong", null, "b: this dump"), toggle("all", "show unchanged")], data.dump, b.element),
  ];
  return {
    elements: besideOneAnother(trees, sheet, "trees"),
    update(changed) {
      if (!changed("step", "side", "mark")) return;
      refill(sheet, view.side ? stepView({ m: chapterShown(view), at: view.step }) : divergence(comparison));
      a.select({ a: view.step, b: -1 }[view.side ?? ""] ?? comparison.step_a);
      b.select({ a: -1, b: view.step }[view.side ?? ""] ?? comparison.step_b);
    },
  };
}

/**
 * The tab of a compilation that is not compared, which says why and leads to those that are.
 * @param {Chapter} chapter
 * @returns {Stage}
 */
export function unpairedStage({ name, of_baseline, unpaired }) {
  const most = 20;
  const compared = [...data.modules.entries()]
    .filter(([, { comparison }]) => (of_baseline ? comparison?.baseline === view.m : comparison))
    .sort(([, a], [, b]) => Number(b.comparison?.parts) - Number(a.comparison?.parts));
  const links = compared.slice(0, most).map(([m, { selector }]) => linkAway(null, { m, tab: "compare" }, selector));
  return {
    elements: pane("sheet", { class: "sheet", tabindex: 0 },
      el("h1", null, of_baseline ? `${name} is the baseline's` : `${name} has no partner in the baseline`),
      unpaired && el("p", null, unpaired),
      links.length > 0 && el("p", null, of_baseline ? "It is compared with " : "These are compared: ", commas(links),
        compared.length > most && ` and ${count(compared.length - most)} more, which Compilations lists`, ".")),
  };
}
