// The search box with its first hits, and the tab that lists them all.

import { linkAway } from "./controls.js";
import { computationsLeftOut, data } from "./data.js";
import { aside, byId, dim, el, replace } from "./dom.js";
import { count, plural } from "./format.js";
import { findHits, searchedStep } from "./hits.js";
import { paged, pane, refill } from "./place.js";
import { chapterShown, view } from "./view.js";

const searchedName = () => data.modules[chapterShown(view)].selector;

const nothingFits = () => el("p", null, `Nothing in ${searchedName()} fits.`, data.modules.length > 1 && " To search another compilation, choose it at the top left.");

function searchCaveat() {
  const m = chapterShown(view);
  return data.modules[m].steps.some((_, at) => computationsLeftOut({ m, at }) > 0) && aside("Computations that were left out of this page are not searched.");
}

/** @param {import("./hits.js").HitGroup} group */
const groupHeading = ({ title, covers = "", hits }) => el("h2", null, title, dim(` ${count(hits.length)} ${covers}`));

/** @param {string} query */
function firstHits(query) {
  const groups = findHits(query);
  const total = groups.reduce((sum, { hits }) => sum + hits.length, 0);
  if (total === 0) return [nothingFits(), searchCaveat()];
  return [
    groups.map((group) => [groupHeading(group), group.hits.slice(0, 5).map((draw) => draw())]),
    searchCaveat(),
    linkAway({ class: "row", id: "all-hits" }, { m: chapterShown(view), tab: "search", step: searchedStep(), q: query }, `Show all ${plural(total, "hit")} in ${searchedName()}`),
  ];
}

/** @returns {Stage} */
export function searchStage() {
  const sheet = pane("hits", { class: "sheet", tabindex: 0 });
  return {
    elements: sheet,
    update(changed) {
      if (!changed("q", "step")) return;
      const groups = findHits(view.q ?? "").map((group) => {
        const list = el("div", { class: "hits" });
        return [groupHeading(group), list, paged(group.title, list, group.hits, (draw) => draw())];
      });
      refill(sheet, el("h1", null, `Search for ${view.q ?? ""} in ${searchedName()}`), searchCaveat(), groups.length > 0 ? groups : nothingFits());
    },
  };
}

export function startSearch() {
  const field = /** @type {HTMLInputElement} */ (byId("search"));
  const results = byId("results");
  const box = byId("search-box");
  const close = () => {
    results.hidden = true;
    field.blur();
  };
  const open = () => {
    results.hidden = !field.value.trim();
    replace(results, !results.hidden && firstHits(field.value));
  };
  /** @param {EventTarget | null} target */
  const closeUnlessInside = (target) => {
    if (target instanceof Node && !box.contains(target)) results.hidden = true;
  };
  field.addEventListener("input", open);
  field.addEventListener("focus", open);
  document.addEventListener("pointerdown", ({ target }) => closeUnlessInside(target));
  document.addEventListener("focusin", ({ target }) => closeUnlessInside(target));
  addEventListener("popstate", close);
  results.addEventListener("click", ({ target }) => target instanceof Element && target.closest("a") && close());
  box.addEventListener("keydown", (event) => {
    const stops = [field, ...results.querySelectorAll("a")];
    const at = stops.findIndex((stop) => stop === event.target);
    event.stopPropagation();
    if (event.key === "ArrowDown") stops[at + 1]?.focus();
    else if (event.key === "ArrowUp") stops[at - 1]?.focus();
    else if (event.key === "Enter" && at === 0) stops.at(event.shiftKey ? -1 : 1)?.click();
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  });
}
