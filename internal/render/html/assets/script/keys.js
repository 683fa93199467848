// The keys that work anywhere on the page.

import { data } from "./data.js";
import { byId } from "./dom.js";
import { adjust, scrub, visit } from "./history.js";
import { stepsInTree } from "./tree.js";
import { chapterShown, noInstruction, showsAStep, view } from "./view.js";

/**
 * The moves that wait for the next frame. A held key can repeat faster than a large step is drawn.
 * @type {{direction: number, anyStep: boolean}[]}
 */
const pendingMoves = [];

function makeMoves() {
  const { comparison } = data.modules[view.m];
  const side = view.tab === "compare" ? (view.side ?? "b") : undefined;
  const chapter = data.modules[chapterShown(view)];
  const rows = stepsInTree(chapter);
  const everyStep = chapter.steps.flatMap((step, at) => (step.absent ? [] : [at]));
  let step = side && !view.side && comparison ? comparison.step_b : view.step;
  for (const { direction, anyStep } of pendingMoves.splice(0)) {
    const stops = anyStep ? everyStep : rows;
    step = (direction > 0 ? stops.find((at) => at > step) : stops.findLast((at) => at < step)) ?? step;
  }
  scrub({ step, side });
}

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || !(target instanceof Element) || target.matches("select, [type=search]")) return;
  // Up and down scroll a pane that has the focus.
  const vertical = target.closest(".sheet, #inspector, #computations") ? 0 : 1;
  const direction = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -vertical, ArrowDown: vertical }[key];
  const hasSteps = view.tab === "compare" ? data.modules[view.m].comparison : showsAStep(view);
  if (direction && hasSteps) {
    if (pendingMoves.length === 0) requestAnimationFrame(makeMoves);
    pendingMoves.push({ direction, anyStep: event.shiftKey });
  } else if (key === "/") byId("search").focus();
  else if (key === "m") adjust({ meta: view.meta ? undefined : 1 });
  else if (key === "Escape" && view.i) visit(noInstruction);
  else return;
  event.preventDefault();
}
