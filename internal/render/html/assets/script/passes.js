// The Passes tab: the tree, the chart, and the selected step.

import { link, toggle } from "./controls.js";
import { aside, dim, el } from "./dom.js";
import { signed } from "./format.js";
import { pane, refill } from "./place.js";
import { recompiledLink } from "./recompiles.js";
import { besideOneAnother } from "./splitter.js";
import { stepView } from "./step.js";
import { timeline } from "./timeline.js";
import { legend, treePane } from "./tree.js";
import { view } from "./view.js";

/** @param {Chapter} chapter */
const largestChanges = ({ largest, steps }) => largest.length > 0 && el("details", { id: "largest", open: true },
  el("summary", { class: "row" }, "Largest changes"),
  largest.map((at) => link({ class: "row" }, { step: at },
    el("span", { class: "step" }, steps[at].number), el("span", { class: "name" }, steps[at].title),
    el("span", { class: "num" }, signed((steps[at].instructions ?? 0) - (steps[steps[at].base].instructions ?? 0))))));

/**
 * @param {Chapter} chapter
 * @returns {Stage}
 */
export function passesStage(chapter) {
  const tree = treePane("tree", chapter, (step) => ({ step }));
  const figure = timeline(chapter);
  const sheet = pane("step", { class: "sheet", tabindex: 0, "aria-label": "The selected step" });
  tree.element.append(...chapter.remarks.map((remark) => aside(remark)));
  const side = el("div", { class: "column" },
    el("div", { class: "head" }, el("div", { class: "title" }, el("strong", null, chapter.name), toggle("all", "show unchanged")), dim(chapter.about), recompiledLink(chapter)),
    tree.element,
    el("div", { class: "foot" }, largestChanges(chapter), legend()));
  return {
    elements: besideOneAnother(side, [figure.elements, sheet]),
    update(changed) {
      figure.update(changed);
      if (!changed("step", "mark")) return;
      refill(sheet, stepView({ m: view.m, at: view.step }));
      tree.select(view.step);
    },
  };
}
