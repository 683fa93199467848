// The chart over a chapter's steps: of instructions, or of a cost.

import { chart } from "./chart.js";
import { choice } from "./controls.js";
import { el, replace } from "./dom.js";
import { inUnit, metrics, stepName } from "./format.js";
import { adjust, visit } from "./history.js";
import { view } from "./view.js";

/** @param {Chapter} chapter */
function drawTimeline({ steps }) {
  /** @type {{key: string, title: string, unit: Unit, of: (step: Frame) => number | null}[]} */
  const plots = [
    { key: "instructions", title: "Instructions", unit: "count", of: (step) => step.instructions },
    ...metrics.map((metric, k) => ({ ...metric, of: (/** @type {Frame} */ step) => step.cost?.[k] ?? null })),
  ];
  const offered = plots.filter((plot, k) => k === 0 || steps.some(plot.of));
  const plot = offered.find(({ key }) => key === view.plot) ?? offered[0];
  const values = steps.map(plot.of);
  return chart(values, {
    label: plot.title + " over the steps", caption: choice("plot", offered, plot.key), height: 96, unit: plot.unit, mayBeLogarithmic: true,
    marks: steps.flatMap((step, at) => (step.verdict === "changed" && !step.repeats ? [at] : [])),
    pick: (step, isDragging) => (isDragging ? adjust : visit)({ step }),
    describe: (at) => {
      const value = values[at];
      const doubt = plot !== plots[0] && steps[at].inexact ? ", not exact" : "";
      return `${stepName(steps[at])}: ${value === null ? "not known" : inUnit(value, plot.unit) + doubt}`;
    },
  });
}

/**
 * @param {Chapter} chapter
 * @returns {{elements: Element, update: (changed: Changed) => void}}
 */
export function timeline(chapter) {
  const box = el("div", { class: "timeline", hidden: chapter.steps.filter((step) => !step.absent).length < 2 });
  /** @type {ReturnType<typeof chart>} */
  let drawn;
  return {
    elements: box,
    update(changed) {
      if (changed("plot")) {
        drawn = drawTimeline(chapter);
        replace(box, drawn.figure);
      }
      drawn.select(view.step);
    },
  };
}
