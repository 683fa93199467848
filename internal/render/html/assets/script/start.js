// Wires up the parts of page.html, and shows the first view.

import { data, loadData } from "./data.js";
import { byId, el, replace } from "./dom.js";
import { clip } from "./format.js";
import { startHistory, visit } from "./history.js";
import { onKey } from "./keys.js";
import { watchOpening } from "./place.js";
import { startTheme } from "./preferences.js";
import { redraw } from "./screen.js";
import { startSearch } from "./search.js";
import { splitter } from "./splitter.js";
import { tabsOf } from "./tabs.js";
import { elsewhere, view } from "./view.js";

function startModules() {
  const select = /** @type {HTMLSelectElement} */ (byId("module"));
  replace(select, data.modules.map(({ selector, backend, of_baseline }, m) =>
    el("option", { value: m }, `${of_baseline ? "baseline: " : ""}${clip(selector, 70)} (${backend})`)));
  select.addEventListener("change", () => {
    const m = Number(select.value);
    const tab = tabsOf(data.modules[m]).find(({ key, ofDump }) => key === view.tab && !ofDump);
    visit(elsewhere({ m, tab: tab?.key ?? "passes", q: view.q }));
  });
}

/** Loads the data, or returns why it cannot. */
async function obstacle() {
  if (!globalThis.DecompressionStream) {
    return "This browser cannot unpack the report, as it has no DecompressionStream. Open it in Chrome or Edge 110, Firefox 115, Safari 16.4, or a later one.";
  }
  try {
    await loadData();
    return "";
  } catch (error) {
    return `The report's data cannot be unpacked (${error}). If the file was changed on its way here, copy it again, or write it again with xladump report.`;
  }
}

export async function start() {
  const why = await obstacle();
  if (why) {
    replace(byId("view"), el("p", { class: "sheet", role: "alert" }, why));
    return;
  }
  byId("inspector").before(splitter("inspector", byId("inspector"), -1));
  document.addEventListener("keydown", onKey);
  watchOpening();
  startModules();
  startTheme();
  startSearch();
  startHistory(redraw);
}
