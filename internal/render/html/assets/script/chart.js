// A chart of values over their indices, which redraws when its width changes.

import { el, replace, svg } from "./dom.js";
import { inUnit } from "./format.js";

/**
 * @typedef {object} ChartOptions
 * @property {string} label
 * @property {Child} [caption] in place of the label
 * @property {number} height
 * @property {Unit} unit
 * @property {boolean} [mayBeLogarithmic]
 * @property {{value: number, label: string}} [limit] a level to draw a line at
 * @property {number[]} [marks] the indices to dot
 * @property {(index: number) => string} describe
 * @property {(index: number, isDragging: boolean) => void} [pick]
 */

/**
 * One pass can multiply a figure by twenty, which on a linear scale would flatten all before it.
 * @param {(number | null)[]} values
 * @param {boolean} mayBeLogarithmic
 * @returns {{logarithmic: boolean, ticks: number[], fraction: (value: number) => number}}
 */
function scaleOf(values, mayBeLogarithmic) {
  const positive = values.flatMap((value) => (value ? [value] : []));
  const most = positive.reduce((a, b) => Math.max(a, b), 1);
  const least = positive.reduce((a, b) => Math.min(a, b), most);
  if (!mayBeLogarithmic || most <= 8 * least) return { logarithmic: false, ticks: [0, most / 2, most], fraction: (value) => value / most };
  const floor = least / 1.5;
  return {
    logarithmic: true, ticks: [least, Math.sqrt(least * most), most],
    fraction: (value) => Math.log(Math.max(value, floor) / floor) / Math.log(most / floor),
  };
}

/**
 * The outline and the area of a staircase. A value that is not known leaves a gap.
 * @param {(number | null)[]} values
 * @param {(index: number) => number} x
 * @param {(value: number) => number} y
 */
function staircase(values, x, y) {
  let curve = "";
  let area = "";
  for (const [i, value] of values.entries()) {
    if (value === null) continue;
    const begins = (values[i - 1] ?? null) === null;
    const ends = (values[i + 1] ?? null) === null;
    const level = `V${y(value).toFixed(1)}H${x(i + 1).toFixed(1)}`;
    curve += (begins ? `M${x(i)} ${y(value)}` : "") + level;
    area += (begins ? `M${x(i)} ${y(0)}` : "") + level + (ends ? `V${y(0)}Z` : "");
  }
  return [svg("path", { class: "area", d: area }), svg("path", { class: "curve", d: curve })];
}

/**
 * @param {(number | null)[]} values
 * @param {ChartOptions} options
 */
export function chart(values, { label, caption, height, unit, mayBeLogarithmic = false, limit, marks = [], describe, pick }) {
  const [left, right, top, bottom] = [62, 8, 10, height - 10];
  const scale = scaleOf([...values, limit?.value ?? null], mayBeLogarithmic);
  const picture = svg("svg", { class: "chart", height, role: "img", "aria-label": label });
  const reading = el("span", { class: "reading" });
  const cursor = svg("g");
  let width = 0;
  let selected = -1;
  /** @param {number} index */
  const x = (index) => left + ((width - left - right) * index) / values.length;
  /** @param {number | null} value */
  const y = (value) => bottom - (bottom - top) * scale.fraction(value ?? 0);

  /** @param {number} index */
  function select(index) {
    selected = index;
    reading.textContent = index < 0 ? "" : describe(index);
    const at = x(index + 0.5);
    replace(cursor, index >= 0 && width > 0 && [
      svg("line", { class: "cursor", x1: at, x2: at, y1: top - 6, y2: bottom }),
      values[index] !== null && svg("circle", { class: "here", cx: at, cy: y(values[index]), r: 4 }),
    ]);
  }

  function draw() {
    width = picture.clientWidth;
    if (!width) return;
    replace(picture, staircase(values, x, y),
      scale.ticks.map((tick) => [
        svg("line", { class: "grid", x1: left, x2: width - right, y1: y(tick), y2: y(tick) }),
        svg("text", { x: left - 6, y: y(tick) + 3.5, "text-anchor": "end" }, inUnit(Math.round(tick), unit)),
      ]),
      limit && [
        svg("line", { class: "limit", x1: left, x2: width - right, y1: y(limit.value), y2: y(limit.value) }),
        svg("text", { class: "limit", x: left + 6, y: y(limit.value) + 13 }, limit.label),
      ],
      marks.map((i) => values[i] !== null && svg("circle", { class: "dot", cx: x(i + 0.5), cy: y(values[i]), r: width / values.length < 6 ? 2.2 : 3.2 })), cursor);
    select(selected);
  }

  /**
   * A dot draws the pointer to itself, as a step can be narrower than a pixel.
   * @param {MouseEvent} event
   */
  function indexAt(event) {
    const at = event.clientX - picture.getBoundingClientRect().left;
    /** @param {number} index */
    const distance = (index) => Math.abs(x(index + 0.5) - at);
    const near = marks.filter((i) => distance(i) < 5).sort((a, b) => distance(a) - distance(b));
    return near[0] ?? Math.min(Math.max(Math.floor(((at - left) / (width - left - right)) * values.length), 0), values.length - 1);
  }

  const frame = el("div", {
    pointerdown: (event) => pick?.(indexAt(event), false),
    pointerleave: () => select(selected),
    pointermove: (event) => {
      reading.textContent = describe(indexAt(event));
      if (event.buttons && indexAt(event) !== selected) pick?.(indexAt(event), true);
    },
  }, picture);
  new ResizeObserver(draw).observe(frame);
  const heading = el("figcaption", null, el("span", null, caption ?? label, scale.logarithmic && " logarithmic"), reading);
  return { figure: el("figure", null, heading, frame), select };
}
