// All about one step: its verdict, and its diff or else its program.

import { commandAt } from "./command.js";
import { inProgram, linkAway, programLink, toggle } from "./controls.js";
import { data, findInstruction, frameAt, nameOf } from "./data.js";
import { diffView } from "./diff.js";
import { aside, chip, el } from "./dom.js";
import { count, stepName } from "./format.js";
import { listing } from "./listing.js";
import { view } from "./view.js";

/**
 * Says why a diff has no change for the instruction that a link has led to.
 * @param {Diff} diff
 * @param {Site} site
 * @param {string} name
 * @returns {Child}
 */
function unlistedNote({ computations, omitted }, site, name) {
  if (computations.some(({ changes }) => changes.some(([, , after]) => after >= 0 && nameOf(after) === name))) return false;
  const why = omitted > 0 ? "It may be among those left out of this page." : "A diff lists neither a new name nor a fusion's new parameter.";
  return el("p", { id: "unlisted" }, `%${name} is not among the changes below. ${why} `, linkAway(null, inProgram(site, name), "Its line at this step"));
}

/** @param {Site} site */
export function stepView(site) {
  const step = frameAt(site);
  const base = step.base < 0 ? undefined : data.modules[site.m].steps[step.base];
  const columns = base && [{ m: site.m, at: step.base, heading: "Before: " + stepName(base) }, { ...site, heading: "After: " + stepName(step) }];
  const name = view.mark?.startsWith("%") ? view.mark.slice(1) : undefined;
  return [
    el("div", { class: "title" },
      el("h1", null, stepName(step)),
      step.verdict && chip(step.verdict, step.verdict + (step.kinds ? ": " + step.kinds.join(", ") : "")),
      !step.absent && el("span", null, base && `${count(base.instructions)} → `, count(step.instructions), " instructions"),
      toggle("meta", "metadata")),
    aside(step.where && step.where + " · ", step.snapshot >= 0 && programLink(site, "The whole program at this step")),
    step.explanation && el("p", null, step.explanation),
    step.verdict === "changed" && step.diff && columns
      ? [name && unlistedNote(step.diff, site, name), diffView(step.diff, columns, commandAt("diff", site))]
      : [step.diff?.caveats.map((caveat) => aside(caveat)), step.snapshot >= 0 && listing({ ...site, computation: name && findInstruction(site, name)?.computation?.name })],
  ];
}
