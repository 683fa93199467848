// The timeline of a run, and how the pointer and the keys move in it. The address holds the period on screen.

import { inspecting, instructionLink } from "./controls.js";
import { aside, code, el, replace, svg } from "./dom.js";
import { inUnit, share } from "./format.js";
import { gestureListeners } from "./gestures.js";
import { adjust, visit } from "./history.js";
import { axisHeight, boxOf, lanes, rowHeight, titlesWidth } from "./lanes.js";
import { barBeyond, barNear, busyUntil, stripOf } from "./tracks.js";
import { view } from "./view.js";

/** @typedef {Occurrence & {row: number}} Picked */

/**
 * Keeps a period within a run, and long enough for the precision of its times.
 * @param {number} from
 * @param {number} to
 * @param {number} whole
 */
function periodWithin(from, to, whole) {
  const length = to > from ? Math.min(Math.max(to - from, whole * 1e-9), whole) : whole;
  const start = Math.min(Math.max(from || 0, 0), whole - length);
  return { from: start, to: start + length };
}

const scheduleHelp = () => aside("A click opens an instruction, or one turn of a loop. Drag to zoom. Where bars are too thin to see, the height is how busy the row is. Keys: ",
  ["←", "→", "↑", "↓", "Enter", "+", "-", "0"].map((key) => [el("kbd", null, key), " "]));

/**
 * @param {Schedule} schedule
 * @param {Site} site
 */
export function scheduleView(schedule, site) {
  const { rows, tracks: [{ seconds: whole }], worst_wait: worstWait } = schedule;
  const strips = rows.map((_, row) => stripOf(schedule, row));
  const waits = rows.findIndex(({ kind }) => kind === "wait");
  const [from, to] = (view.zoom ?? "").split("_").map(Number);
  const scale = { ...periodWithin(from, to, whole), left: titlesWidth(schedule), width: 0 };
  const picture = svg("svg", { height: rows.length * rowHeight + axisHeight });
  const marker = svg("g");
  const reading = el("p", { class: "told", role: "status" });
  const shown = el("span", { class: "reading" });
  /** @type {Picked | undefined} */
  let picked;

  /** @param {Picked | undefined} at */
  function point(at) {
    replace(reading, at && [code(instructionLink(site, at.bar.instruction)), " ", at.bar.remark]);
    replace(marker, at && at.end > scale.from && at.begin < scale.to && svg("rect", { class: "picked", ...boxOf(scale, at, at.row) }));
  }

  function draw() {
    scale.width = picture.clientWidth - scale.left - 1;
    if (scale.width <= 0) return;
    const length = scale.to - scale.from;
    const waiting = busyUntil(strips[waits], scale.to) - busyUntil(strips[waits], scale.from);
    shown.textContent = `${inUnit(length, "seconds")} on screen; the device waits for ${share(waiting / length)} of it`;
    replace(picture, lanes(schedule, strips, scale), marker);
    point(picked);
  }

  /** @type {(from: number, to: number) => void} */
  function show(from, to) {
    Object.assign(scale, periodWithin(from, to, whole));
    adjust({ zoom: scale.to - scale.from < whole ? `${scale.from}_${scale.to}` : undefined });
    draw();
  }

  /** @type {(factor: number, around?: number) => void} */
  function zoom(factor, around = picked && picked.end > scale.from && picked.begin < scale.to ? (picked.begin + picked.end) / 2 : (scale.from + scale.to) / 2) {
    show(around + (scale.from - around) * factor, around + (scale.to - around) * factor);
  }

  /** @type {(occurrence: Occurrence | undefined, row: number) => void} */
  function pick(occurrence, row) {
    if (!occurrence) return;
    picked = { ...occurrence, row };
    const half = (scale.to - scale.from) / 2;
    if (picked.end <= scale.from || picked.begin >= scale.to) show(picked.begin - half, picked.begin + half);
    else point(picked);
  }

  /** @type {(at: Picked, time: number) => void} */
  function open({ bar, begin, end, row }, time) {
    const period = (end - begin) / (bar.turns ?? 1);
    const turn = begin + period * Math.min(Math.max(Math.floor((time - begin) / period), 0), (bar.turns ?? 1) - 1);
    // A loop opens out to one turn first, and only then as an instruction.
    if (rows[row].kind === "loop" && scale.to - scale.from > period * 1.01) show(turn, turn + period);
    else visit(inspecting(site, bar.instruction));
  }

  function showWorstWait() {
    pick(barNear(strips[waits], worstWait ?? 0, Infinity), waits);
    if (picked) show(picked.begin - 2 * (picked.end - picked.begin), picked.end + 2 * (picked.end - picked.begin));
  }

  /** @param {number} direction */
  function stepAlong(direction) {
    const row = picked?.row ?? waits - 1;
    const beyond = picked && (direction > 0 ? picked.end : picked.begin);
    pick(barBeyond(strips[row], beyond ?? (direction > 0 ? scale.from : scale.to), direction), row);
  }

  /** @param {number} direction */
  function stepAcross(direction) {
    if (!picked) return stepAlong(1);
    const row = picked.row + direction * (strips[picked.row + direction]?.busy === 0 ? 2 : 1);
    const middle = (Math.max(picked.begin, scale.from) + Math.min(picked.end, scale.to)) / 2;
    pick(strips[row] && barNear(strips[row], middle, Infinity), row);
  }

  /** @type {Record<string, () => void>} */
  const actions = {
    ArrowLeft: () => stepAlong(-1), ArrowRight: () => stepAlong(1), ArrowUp: () => stepAcross(-1), ArrowDown: () => stepAcross(1),
    Enter: () => picked && open(picked, scale.from), "+": () => zoom(0.5), "=": () => zoom(0.5), "-": () => zoom(2), 0: () => show(0, whole),
  };

  /** @type {(row: number, time: number) => Picked | undefined} */
  function under(row, time) {
    const found = strips[row] && barNear(strips[row], time, (3 * (scale.to - scale.from)) / scale.width);
    return found && { ...found, row };
  }

  const frame = el("div", {
    id: "schedule", class: "schedule", tabindex: 0, role: "application", "aria-label": "The timeline of one run. The arrow keys move, and Enter opens.",
    keydown: (event) => {
      if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      actions[event.key]();
    },
    ...gestureListeners(picture, scale, {
      show, zoom,
      hover: (row, time) => point(under(row, time) ?? picked),
      sweep: (begin, end) => replace(marker, svg("rect", { class: "range", ...boxOf(scale, { begin, end }, 0), height: rows.length * rowHeight - 4 })),
      click: (row, time) => {
        picked = under(row, time);
        if (picked) open(picked, time);
      },
    }),
  }, picture);
  new ResizeObserver(draw).observe(frame);
  /** @type {(title: string, click: () => void) => Child} */
  const button = (title, click) => el("button", { type: "button", click }, title);
  const buttons = el("span", { class: "zooms" }, button("Whole run", actions[0]), button("Zoom in", actions["+"]), button("Zoom out", actions["-"]),
    worstWait !== undefined && button("Costliest wait", showWorstWait));
  return [el("figure", null, el("figcaption", null, buttons, shown), frame), reading, scheduleHelp()];
}
