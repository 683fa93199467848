// Writes numbers as the commands do.

const grouping = new Intl.NumberFormat("en-US");

/** @param {number | null} n */
export const count = (n) => (n === null ? "?" : grouping.format(n));

/** @param {number} n */
export const signed = (n) => ["−", "", "+"][Math.sign(n) + 1] + count(Math.abs(n));

/**
 * @param {number} n
 * @param {string} noun
 */
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/**
 * @param {string} text
 * @param {number} width
 */
export const clip = (text, width) => (text.length > width ? text.slice(0, width - 1) + "…" : text);

/** @param {Frame} step */
export const stepName = (step) => (step.number === step.title ? step.title : `${step.number} ${step.title}`);

/** @param {number} n */
const quantity = (n) => (n < 1e6 ? count(Math.round(n)) : n.toExponential(2).replace("+", ""));

/** @param {number} bytes */
function size(bytes) {
  if (bytes >= 2 ** 62) return quantity(bytes) + " B";
  const unit = Math.floor(Math.log2(Math.max(bytes, 1)) / 10);
  const value = Math.round((bytes / 1024 ** unit) * 10) / 10;
  return `${value.toFixed(unit > 0 && value < 10 ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][unit]}`;
}

/** @param {number} seconds */
function duration(seconds) {
  if (seconds === 0 || seconds >= 1e6) return quantity(seconds) + " s";
  if (seconds >= 0.9995) return seconds.toFixed(2) + " s";
  return seconds >= 0.9995e-3 ? `${Number((seconds * 1e3).toPrecision(3))} ms` : `${Number((seconds * 1e6).toPrecision(3))} µs`;
}

/**
 * Never rounds a part to nothing, or to all.
 * @param {number} part of 1
 */
export function share(part) {
  if (part > 0 && part < 0.01) return "<1%";
  return (part > 0.99 && part < 1 - 1e-9 ? 99 : Math.round(100 * part)) + "%";
}

/**
 * @param {number} value
 * @param {Unit} unit
 */
export const inUnit = (value, unit) => ({ count, quantity, bytes: size, seconds: duration })[unit](value);

/**
 * The figures of a cost, in the order of Frame.cost and Flame.values.
 * @type {{key: string, title: string, unit: Unit}[]}
 */
export const metrics = [
  { key: "flops", title: "FLOPs", unit: "quantity" },
  { key: "bytes", title: "Bytes", unit: "bytes" },
  { key: "sent", title: "Bytes sent", unit: "bytes" },
  { key: "time", title: "Measured time", unit: "seconds" },
  { key: "estimate", title: "Estimated time", unit: "seconds" },
];

/**
 * Marks a line that is inferred, as the terminal does.
 * @param {Instruction} inst
 */
export const sourceLine = ({ source, inferred }) => (inferred ? `near ${source}` : source);
