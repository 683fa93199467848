// Draws a period of a schedule. Each column of pixels is filled as high as its row is busy in that time,
// so short bars still add up. Those that are wide enough also get an outline and a name.

import { svg } from "./dom.js";
import { clip, count } from "./format.js";
import { barAt, busyUntil } from "./tracks.js";

export const rowHeight = 26;
export const axisHeight = 20;
const barHeight = rowHeight - 4;
const letterWidth = 6.4;

/** @typedef {Period & {left: number, width: number}} Scale a period, and the pixels that it takes */

/** @type {(scale: Scale, time: number) => number} */
const xOf = ({ from, to, left, width }, time) => left + width * Math.min(Math.max((time - from) / (to - from), 0), 1);

/** @type {(scale: Scale, x: number) => number} */
export const timeAt = ({ from, to, left, width }, x) => from + ((to - from) * (x - left)) / width;

/**
 * Turns shorter than this are drawn as their mean, as they would beat against the pixels and show patterns that are not there.
 * @param {Scale} scale
 */
const grainOf = ({ from, to, width }) => (40 * (to - from)) / width;

/**
 * The margin that the rows' titles need.
 * @param {Schedule} schedule
 */
export const titlesWidth = ({ rows }) => 12 + Math.ceil(letterWidth * Math.max(...rows.map(({ title }) => title.length)));

/**
 * A rectangle over some time in a row, at least two pixels wide.
 * @param {Scale} scale
 * @param {{begin: number, end: number}} span
 * @param {number} row
 */
export function boxOf(scale, { begin, end }, row) {
  const x = xOf(scale, begin);
  return { x, y: row * rowHeight + 2, width: Math.max(xOf(scale, end) - x, 2), height: barHeight };
}

/**
 * @param {import("./tracks.js").Strip} strip
 * @param {Scale} scale
 * @param {number} row
 */
function busyArea(strip, scale, row) {
  const floor = row * rowHeight + 2 + barHeight;
  const perPixel = (scale.to - scale.from) / scale.width;
  let path = `M${scale.left} ${floor}`;
  let before = busyUntil(strip, scale.from, grainOf(scale));
  for (let x = scale.left + 1; x <= scale.left + scale.width; x++) {
    const after = busyUntil(strip, timeAt(scale, x), grainOf(scale));
    const part = Math.min((after - before) / perPixel, 1);
    // Anything but a rounding error gets a pixel, so that a short wait can be found.
    path += `V${(floor - Math.max(barHeight * part, part > 1e-5 ? 1 : 0)).toFixed(1)}H${x}`;
    before = after;
  }
  return svg("path", { class: "busy", d: `${path}V${floor}Z` });
}

/**
 * @param {import("./tracks.js").Strip} strip
 * @param {Scale} scale
 */
function wideBars(strip, scale) {
  const narrowest = 6;
  /** @type {Map<string, Occurrence>} */
  const found = new Map();
  for (let x = narrowest / 2; x < scale.width; x += narrowest) {
    const at = barAt(strip, timeAt(scale, scale.left + x));
    if (!at || (at.every ?? Infinity) < grainOf(scale)) continue;
    if (xOf(scale, at.end) - xOf(scale, at.begin) >= narrowest) found.set(at.bar.instruction + " " + at.begin, at);
  }
  return [...found.values()];
}

/**
 * A notch after each turn of a loop, where they can be told apart.
 * @param {Scale} scale
 * @param {Occurrence} loop
 * @param {number} row
 */
function turnMarks(scale, { bar: { turns = 1 }, begin, end }, row) {
  const period = (end - begin) / turns;
  if ((scale.width * period) / (scale.to - scale.from) < 4) return null;
  const first = Math.max(Math.ceil((scale.from - begin) / period), 1);
  const last = Math.min(Math.floor((scale.to - begin) / period), turns - 1);
  const marks = Array.from({ length: last - first + 1 }, (_, k) => `M${xOf(scale, begin + (first + k) * period)} ${(row + 1) * rowHeight - 2}v-4`);
  return svg("path", { class: "turns", d: marks.join("") });
}

/**
 * @param {Scale} scale
 * @param {Occurrence} occurrence
 * @param {number} row
 * @param {boolean} isLoop
 */
function namedBar(scale, occurrence, row, isLoop) {
  const { instruction, turns } = occurrence.bar;
  const box = boxOf(scale, occurrence, row);
  const letters = Math.floor((box.width - 6) / letterWidth);
  const name = isLoop ? `${turns ? count(turns) : "?"} × %${instruction}` : instruction;
  return [
    svg("rect", { class: "piece", "data-instruction": instruction, ...box }),
    isLoop && turnMarks(scale, occurrence, row),
    letters >= 5 && svg("text", { class: "name", x: box.x + 4, y: box.y + 14 }, clip(name, letters)),
  ];
}

/**
 * @param {Scale} scale
 * @param {number} top
 */
function timeAxis(scale, top) {
  const rough = ((scale.to - scale.from) * 130) / scale.width;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough * 0.7) ?? 10);
  const unit = Math.min(Math.max(-Math.floor(Math.log10(scale.to) / 3), 0), 3);
  const digits = Math.min(Math.max(-Math.floor(Math.log10(step * 1000 ** unit) + 1e-9), 0), 20);
  const first = Math.ceil(scale.from / step);
  return Array.from({ length: Math.floor(scale.to / step) - first + 1 }, (_, k) => {
    const time = (first + k) * step;
    const x = xOf(scale, time);
    const anchor = x > scale.left + scale.width - 40 ? "end" : "middle";
    return [
      svg("line", { class: "grid", x1: x, x2: x, y1: 0, y2: top + 4 }),
      svg("text", { x, y: top + 15, "text-anchor": anchor }, `${(time * 1000 ** unit).toFixed(digits)} ${["s", "ms", "µs", "ns"][unit]}`),
    ];
  });
}

/**
 * @param {Schedule} schedule
 * @param {import("./tracks.js").Strip[]} strips
 * @param {Scale} scale
 */
export const lanes = ({ rows }, strips, scale) => [
  timeAxis(scale, rows.length * rowHeight),
  rows.map(({ title, kind }, row) => svg("g", { class: kind },
    svg("text", { x: scale.left - 8, y: row * rowHeight + 16, "text-anchor": "end" }, title),
    kind !== "loop" && svg("rect", { class: "ground", ...boxOf(scale, { begin: scale.from, end: scale.to }, row) }),
    busyArea(strips[row], scale, row),
    wideBars(strips[row], scale).map((occurrence) => namedBar(scale, occurrence, row, kind === "loop")))),
];
