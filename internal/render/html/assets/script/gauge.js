// What is allocated, as one bar against the device's capacity.

import { dim, el } from "./dom.js";
import { inUnit, share } from "./format.js";

/** @param {Gauge} gauge */
export function gaugeView({ parts, capacity }) {
  const used = parts.reduce((sum, { bytes }) => sum + bytes, 0);
  /** @param {number} bytes */
  const length = (bytes) => `${(100 * bytes) / Math.max(used, capacity.bytes)}%`;
  /** @param {Amount} part */
  const label = ({ name, bytes }) => `${name} ${inUnit(bytes, "bytes")}`;
  const whole = `${share(used / capacity.bytes)} of the capacity, ${inUnit(capacity.bytes, "bytes")}`;
  return el("figure", { class: "gauge" },
    el("div", { class: "meter", role: "img", "aria-label": whole },
      parts.map((part) => el("span", { class: part.name, style: `width: ${length(part.bytes)}`, title: label(part) })),
      el("span", { class: "over", style: `left: ${length(capacity.bytes)}` })),
    el("figcaption", null, el("span", { class: "legend" }, parts.filter(({ bytes }) => bytes > used / 500).map((part) => dim(el("i", { class: part.name }), label(part)))), el("span", null, whole)));
}
