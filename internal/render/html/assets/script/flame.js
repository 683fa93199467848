// A flame graph that hangs from its root, by stack or by scope. A click zooms in.
// The address has the nesting and the way down in one field, such as scope.0.2.

import { choice, instructionLink, link } from "./controls.js";
import { aside, code, el } from "./dom.js";
import { inUnit, metrics, share } from "./format.js";
import { indexIn, view } from "./view.js";

/** @typedef {{node: Flame, path: string}} Framed a node, with the indices that lead to it */

/**
 * @param {Framed} parent
 * @returns {Framed[]}
 */
const framesBelow = ({ node, path }) => (node.below ?? []).map((child, k) => ({ node: child, path: `${path}.${k}` }));

/**
 * The frames from the root to the one that is zoomed in on.
 * @param {NonNullable<Block["flames"]>} flames
 */
function zoomTrail(flames) {
  const [nesting, ...words] = view.zoom?.split(".") ?? [];
  const { by, root } = flames.find(({ by }) => by === nesting) ?? flames[0];
  const trail = [{ node: root, path: by }];
  for (const word of by === nesting ? words : []) {
    const below = framesBelow(trail[trail.length - 1]);
    const next = below[indexIn(word, below, -1)];
    if (!next) break;
    trail.push(next);
  }
  return trail;
}

/**
 * A name keeps its colour as the metric changes.
 * @param {string} name
 */
const hueOf = (name) => [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 997, 0) % 45;

/**
 * What each metric is called in a sentence.
 * @type {Record<string, string>}
 */
const metricNouns = {
  flops: "FLOPs", bytes: "bytes read and written", sent: "bytes sent",
  time: "time measured over the whole profile", estimate: "estimated time of one run",
};

/**
 * @param {NonNullable<Block["flames"]>} flames
 * @param {Site} site of the snapshot that it prices
 */
export function flameGraph(flames, site) {
  const trail = zoomTrail(flames);
  const { node: root, path: nesting } = trail[0];
  const offered = metrics.filter((_, k) => root.values[k] > 0);
  const metric = offered.find(({ key }) => key === view.metric) ?? offered.find(({ unit }) => unit === "seconds") ?? offered[0];
  if (!metric) return aside("This program does no work that can be counted.");
  const column = metrics.indexOf(metric);
  /** @param {Framed} frame */
  const valueOf = ({ node }) => node.values[column];
  /** @param {Framed} frame */
  const amount = (frame) => `${inUnit(valueOf(frame), metric.unit)}, ${share(valueOf(frame) / root.values[column])}`;
  /** @param {Framed} frame */
  const bar = (frame) => link({
    id: "flame-" + frame.path, class: frame.node.below ? "bar" : "bar leaf", style: `--hue: ${hueOf(frame.node.name)}`,
    title: `${frame.node.name}: ${amount(frame)}`,
  }, { zoom: frame.path }, frame.node.name, " ", el("small", null, amount(frame)));

  const zoomed = trail[trail.length - 1];
  /**
   * @param {Framed} parent
   * @returns {Child}
   */
  const below = (parent) => el("div", { class: "below" }, framesBelow(parent)
    .filter((frame) => valueOf(frame) > valueOf(zoomed) / 500)
    .sort((a, b) => valueOf(b) - valueOf(a))
    .map((frame) => el("div", { style: `width: ${(100 * valueOf(frame)) / valueOf(parent)}%` }, bar(frame), below(frame))));

  const instruction = zoomed.node.instructions[column];
  const noun = metricNouns[metric.key];
  const nestings = flames.map(({ by }) => ({ key: by, title: `By ${by}` }));
  return [
    el("p", { class: "title" }, choice("metric", offered, metric.key), flames.length > 1 && el("span", { class: "end" }, choice("zoom", nestings, nesting))),
    el("div", { class: "flame", role: "group", "aria-label": `${metric.title} by ${nesting}` }, trail.map(bar), below(zoomed)),
    aside(instruction ? [`In ${zoomed.node.name}, the largest part of the ${noun} is that of `, code(instructionLink(site, instruction))] : `The widths are the ${noun}`,
      ". A click zooms in, and one on a bar above zooms out."),
  ];
}
