// Draws a view, block by block. Package view has laid it out, so nothing here knows what it is about.

import { chart } from "./chart.js";
import { commandAt, commandLine, leftOut } from "./command.js";
import { data } from "./data.js";
import { aside, dim, el, replace } from "./dom.js";
import { flameGraph } from "./flame.js";
import { count, inUnit } from "./format.js";
import { gaugeView } from "./gauge.js";
import { pane } from "./place.js";
import { scheduleView } from "./schedule.js";
import { tableView } from "./table.js";
import { styledText } from "./text.js";
import { view } from "./view.js";

/** The snapshot that a chapter's sheets are about. */
const sheetSite = () => ({ m: view.m, at: data.modules[view.m].latest });

/**
 * @param {Table} table with a label, a figure and a remark in each row
 * @param {Site} site
 */
const cardRow = ({ rows }, site) => el("div", { class: "cards" }, rows.map(([label, figure, remark]) =>
  el("div", { class: "card", title: (figure[0].value ?? 0) >= 1000 && count(figure[0].value ?? 0) },
    el("div", null, styledText(label, site)), el("strong", null, styledText(figure, site)), dim(styledText(remark, site)))));

/** @param {LiveBytes} live */
function liveChart({ bytes, stride, peak, capacity }) {
  const label = "Live bytes over the schedule";
  const limit = capacity && { value: capacity.bytes, label: `${inUnit(capacity.bytes, "bytes")}, the capacity of ${capacity.name}` };
  // A line far above the peak would flatten the curve.
  const isFar = limit && limit.value > 4 * bytes[peak];
  const { figure, select } = chart(bytes, {
    label, height: 180, unit: "bytes", limit: isFar ? undefined : limit, caption: isFar ? `${label}, far below ${limit.label}` : label,
    describe: (k) => `${inUnit(bytes[k], "bytes")} ${stride > 1 ? "near" : "at"} ${count(k * stride)}${k === peak ? ", the peak" : ""}`,
  });
  select(peak);
  return figure;
}

/**
 * @param {Block} block
 * @param {string} key tells it from the other blocks of its sheet
 * @param {Site} site
 * @returns {Child}
 */
function blockView({ kind, head = [], text = [], words, table, chart, flames, schedule, gauge, omitted, command }, key, site) {
  /** @param {string} what */
  const cut = (what) => omitted !== undefined && leftOut(`${count(omitted)} more ${what}`, command ? commandAt(command, site) : el("span"));
  const margin = { class: head[0]?.text.startsWith(" ") && "indented" };
  switch (kind) {
    case "title":
      return el("h1", null, styledText(text, site));
    case "heading":
      return el("h2", null, styledText(text, site));
    case "figures":
    case "glance":
      return table && cardRow(table, site);
    case "rows":
      return [table && tableView(table, key, site), cut("rows")];
    case "area":
      return chart && liveChart(chart);
    case "flame":
      return flames && el("div", { id: "flame" }, flameGraph(flames, site));
    case "timeline":
      return schedule && scheduleView(schedule, site);
    case "gauge":
      return gauge && gaugeView(gauge);
    case "left-out":
      return cut(text[0].text);
    case "command":
      return words ? el("p", margin, commandLine(["xladump", ...words])) : command && aside(commandAt(command, site));
    default:
      return el("p", margin, styledText([...head, ...text], site));
  }
}

/** @param {Block[]} blocks */
export const sheetContents = (blocks) => blocks.map((block, k) => blockView(block, String(k), sheetSite()));

/**
 * A tab that is one sheet.
 * @param {Block[]} blocks
 * @returns {Stage}
 */
export function sheetStage(blocks) {
  const sheet = pane("sheet", { class: "sheet", tabindex: 0 }, sheetContents(blocks));
  const flames = blocks.find((block) => block.flames)?.flames;
  return {
    elements: sheet,
    update(changed) {
      const box = sheet.querySelector("#flame");
      if (flames && box && changed("metric", "zoom")) replace(box, flameGraph(flames, sheetSite()));
    },
  };
}
