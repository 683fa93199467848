// The Program tab: any computation of the snapshot at any step.

import { commandAt, leftOut } from "./command.js";
import { filterField, filtered, link, linkAway, toggle } from "./controls.js";
import { computationOf, computations, computationsLeftOut, frameAt } from "./data.js";
import { aside, el } from "./dom.js";
import { count, plural, stepName } from "./format.js";
import { visit } from "./history.js";
import { listing } from "./listing.js";
import { bringIntoView } from "./marks.js";
import { paged, pane, refill, refillInPlace, revealIn } from "./place.js";
import { besideOneAnother } from "./splitter.js";
import { timeline } from "./timeline.js";
import { isInspectedInListing, noInstruction, view } from "./view.js";

/**
 * The computation to list. One that a step does not have gives way to the entry.
 * @returns {Site}
 */
function listedSite() {
  const site = { m: view.m, at: view.step, computation: view.c };
  return computationOf(site) || computationsLeftOut(site) > 0 ? site : { ...site, computation: undefined };
}

/** @param {Site} site */
function computationIndex(site) {
  const listed = computationOf(site);
  const list = el("div");
  const more = paged("computations", list, filtered(computations(site), (c) => `${c.name} ${c.role}`), (c) =>
    link({ class: "row", id: "computation-" + c.name, title: c.name, "aria-current": c === listed && "true" }, { c: c.name, ...noInstruction },
      el("span", { class: "name" }, c.name), el("span", { class: "num" }, `${c.role}, ${count(c.instructions.length)}`)),
  (c, name) => c.name === name);
  const missing = computationsLeftOut(site);
  return [list, more, missing > 0 && leftOut(plural(missing, "computation"), commandAt("snapshot", site))];
}

/** @param {Site} site */
const programSheet = (site) => [
  el("div", { class: "title" },
    el("h1", null, "The program at " + stepName(frameAt(site))), linkAway(null, { tab: "passes" }, "What this step did"), toggle("meta", "metadata")),
  view.c && !site.computation && aside(`There is no %${view.c} at this step.`),
  listing(site),
];

/**
 * @param {Chapter} chapter
 * @returns {Stage}
 */
export function programStage(chapter) {
  const figure = timeline(chapter);
  const index = pane("computations", { class: "tree", role: "navigation", "aria-label": "Computations" });
  const sheet = pane("listing", { class: "sheet", tabindex: 0, "aria-label": "The computation" });
  const steps = el("select", { id: "program-step", "aria-label": "Step", change: (event) => visit({ step: event.target.value, ...noInstruction }) },
    chapter.steps.map((step, at) => el("option", { value: at, hidden: step.absent }, stepName(step))));
  const head = el("div", { class: "head" }, steps, filterField("Filter computations", () => refill(index, computationIndex(listedSite()))));
  /** @type {string | undefined} */
  let listed;
  let gaveWay = false;

  /** @param {string | undefined} name */
  function selectComputation(name) {
    index.querySelector("[aria-current]")?.removeAttribute("aria-current");
    if (name) revealIn(index, name);
    const row = document.getElementById("computation-" + name);
    row?.setAttribute("aria-current", "true");
    if (row) bringIntoView(row);
  }

  return {
    elements: besideOneAnother(el("div", { class: "column" }, head, index), [figure.elements, sheet]),
    marked: () => (isInspectedInListing(view) ? "%" + view.i : undefined),
    update(changed) {
      figure.update(changed);
      if (!changed("step", "c")) return;
      steps.value = String(view.step);
      const site = listedSite();
      const name = computationOf(site)?.name ?? site.computation;
      const isSame = name === listed || !changed("c");
      const givesWay = site.computation !== view.c;
      if (changed("step")) refillInPlace(index, computationIndex(site));
      if (!isSame) refill(sheet, programSheet(site));
      else if (changed("step") || givesWay !== gaveWay) refillInPlace(sheet, programSheet(site));
      listed = name;
      gaveWay = givesWay;
      selectComputation(name);
    },
  };
}
