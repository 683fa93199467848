// The Recompiles tab: an index of the functions that were compiled more than once, and one of them in full.

import { command } from "./command.js";
import { filterField, filtered, link, linkAway } from "./controls.js";
import { data } from "./data.js";
import { aside, el } from "./dom.js";
import { count } from "./format.js";
import { paged, pane, refill, revealIn } from "./place.js";
import { sheetContents, sheetStage } from "./sheet.js";
import { besideOneAnother } from "./splitter.js";
import { functionOf } from "./text.js";
import { indexIn, view } from "./view.js";

const shownFunction = () => indexIn(view.fn, data.functions, Math.max(functionOf(data.modules[view.m].selector), 0));

/**
 * A link to a compilation's row among those of its function, if there are others.
 * @param {Chapter} chapter
 */
export function recompiledLink({ selector, of_baseline }) {
  const fn = of_baseline ? -1 : functionOf(selector);
  return fn >= 0 && linkAway({ id: "recompiled" }, { tab: "recompiles", fn, mark: selector }, `Compiled ${count(data.functions[fn].modules.length)} times: what differed`);
}

/** @param {Recompiled} recompiled */
function absentNote({ modules }) {
  const present = new Set(data.modules.filter(({ of_baseline }) => !of_baseline).map(({ selector }) => selector));
  const absent = modules.find((selector) => !present.has(selector));
  return absent && aside("A compilation with no link is not on this page. This writes one for the first: ", command("report", { "{module}": absent }));
}

function functionIndex() {
  const list = el("div");
  const functions = filtered([...data.functions.entries()], ([, { name, causes }]) => `${name} ${causes}`);
  return [list, paged("functions", list, functions, ([fn, { name, modules, causes }]) =>
    link({ class: "row", "data-function": fn, title: `${name}: ${causes}`, "aria-current": fn === shownFunction() && "true" }, { fn, sort: undefined, mark: undefined },
      el("span", { class: "name" }, name, el("span", { class: "remark" }, causes)), el("span", { class: "num" }, "×" + count(modules.length))),
  ([fn], name) => String(fn) === name)];
}

/** @returns {Stage} */
export function recompilesStage() {
  if (data.functions.length === 0) return sheetStage(data.recompiles);
  const index = pane("functions", { class: "tree", role: "navigation", "aria-label": "Functions" }, functionIndex());
  const sheet = pane("sheet", { class: "sheet", tabindex: 0 });
  const head = el("div", { class: "head" }, filterField("Filter by name or cause", () => refill(index, functionIndex())));
  return {
    elements: besideOneAnother(el("div", { class: "column" }, head, index), sheet),
    update(changed) {
      if (!changed("fn")) return;
      const recompiled = data.functions[shownFunction()];
      refill(sheet, sheetContents([...data.recompiles, ...recompiled.sheet]), absentNote(recompiled));
      revealIn(index, String(shownFunction()));
      index.querySelector("[aria-current]")?.removeAttribute("aria-current");
      const row = index.querySelector(`[data-function="${shownFunction()}"]`);
      row?.setAttribute("aria-current", "true");
      row?.scrollIntoView({ block: "nearest" });
    },
  };
}
