// Brings the screen up to date with the view, drawing again only what has changed.

import { compareStage, unpairedStage } from "./compare.js";
import { leadsTo } from "./controls.js";
import { data, frameAt } from "./data.js";
import { byId, el, replace } from "./dom.js";
import { stepName } from "./format.js";
import { wayToTab } from "./history.js";
import { inspectorView } from "./inspector.js";
import { bringIntoView, markRows, markedRows } from "./marks.js";
import { passesStage } from "./passes.js";
import { capturePlace, keepingPlace, refill, restorePlace } from "./place.js";
import { programStage } from "./program.js";
import { recompilesStage } from "./recompiles.js";
import { searchStage } from "./search.js";
import { sheetStage } from "./sheet.js";
import { tabsOf } from "./tabs.js";
import { chapterShown, showsAStep, view } from "./view.js";

/** @type {View | undefined} */
let drawnView;
/** @type {Stage} */
let stage;
/** @type {string | undefined} */
let drawnMark;
/**
 * Where the keyboard goes back to when the inspector closes.
 * @type {Element | null}
 */
let inspectorOpener = null;

/**
 * @param {string} tab
 * @param {Chapter} chapter
 * @returns {Stage}
 */
function stageOf(tab, chapter) {
  if (tab === "compare") return chapter.comparison ? compareStage(chapter, chapter.comparison) : unpairedStage(chapter);
  if (tab === "passes") return passesStage(chapter);
  if (tab === "program") return programStage(chapter);
  if (tab === "recompiles") return recompilesStage();
  if (tab === "search") return searchStage();
  return sheetStage({ summary: data.summary, modules: data.compilations }[tab] ?? chapter.sheets[tab]);
}

function drawFrame() {
  const chapter = data.modules[view.m];
  const tabs = tabsOf(chapter);
  /** @type {HTMLSelectElement} */ (byId("module")).value = String(view.m);
  replace(byId("tabs"), tabs.filter(({ key }) => key !== "search" || key === view.tab).map(({ key, title }) =>
    el("a", { id: "tab-" + key, "aria-current": key === view.tab && "page", ...leadsTo(() => wayToTab(key).changes, () => wayToTab(key).place) }, title)));
  const tab = tabs.find(({ key }) => key === view.tab) ?? tabs[0];
  replace(byId("notes"), (tab.ofDump ? [] : chapter.warnings).concat(data.notes).map((note) => el("p", null, "⚠ ", note)));
  stage = stageOf(tab.key, chapter);
  replace(byId("view"), stage.elements);
}

function titleOfView() {
  const chapter = data.modules[view.m];
  const tab = tabsOf(chapter).find(({ key }) => key === view.tab);
  const step = showsAStep(view) && stepName(frameAt({ m: chapterShown(view), at: view.step }));
  return [view.i && "%" + view.i, step, tab?.title, tab?.ofDump ? data.dump : chapter.name, "xladump"].filter(Boolean).join(" · ");
}

function drawInspector() {
  const inspector = byId("inspector");
  if (view.i && !inspector.contains(document.activeElement)) inspectorOpener = document.activeElement;
  refill(inspector, view.i && inspectorView({ m: view.im, at: view.at, computation: view.ic }, view.i));
  const next = view.i ? inspector : inspectorOpener;
  if (next instanceof HTMLElement) next.focus({ preventScroll: true });
}

/**
 * Marks what the view is about, and returns the row if it is newly marked.
 * @param {boolean} isNew
 */
function drawMark(isNew) {
  const name = stage.marked ? stage.marked() : view.mark;
  const holds = !isNew && name === drawnMark && markedRows(byId("view")).length > 0;
  drawnMark = name;
  return holds ? undefined : markRows(byId("view"), name);
}

/** @param {Place} [place] that the reader returns to */
export function redraw(place) {
  const before = place ? undefined : drawnView;
  drawnView = view;
  /** @type {Changed} */
  const changed = (...fields) => fields.some((field) => !before || before[field] !== view[field]);
  const focused = document.activeElement;
  if (changed("meta", "i")) {
    keepingPlace(() => {
      document.body.classList.toggle("metadata", Boolean(view.meta));
      byId("inspector").hidden = !view.i;
    });
  }
  // Unfolding the tree leaves the step beside it as it was.
  const kept = changed("all") && !changed("m", "tab") ? { step: capturePlace().step } : place;
  const isNew = changed("m", "tab", "all");
  if (isNew) drawFrame();
  stage.update?.(isNew ? () => true : changed);
  const metadata = document.getElementById("toggle-meta");
  if (metadata instanceof HTMLInputElement) metadata.checked = Boolean(view.meta);
  if (focused?.id && !focused.isConnected) document.getElementById(focused.id)?.focus({ preventScroll: true });
  if (changed("i") || (view.i && changed("im", "at", "ic", "tab"))) drawInspector();
  restorePlace(kept ?? {});
  const row = drawMark(isNew);
  if (row && !kept?.[row.closest("[data-pane]")?.id ?? ""]) bringIntoView(row);
  document.title = titleOfView();
}
