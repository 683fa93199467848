// The view: what is on screen, as a value that the address holds.

import { data, findInstruction } from "./data.js";
import { tabsOf } from "./tabs.js";

/** @type {View} */
export let view = { m: 0, tab: "", step: 0, im: 0, at: 0 };

/** @type {Changes} */
export const noInstruction = { i: undefined, im: undefined, at: undefined, ic: undefined };

/**
 * @param {string | number | undefined} wanted
 * @param {unknown[]} list
 * @param {number} usual
 */
export const indexIn = (wanted, list, usual) => (/^\d+$/.test(String(wanted)) && Number(wanted) < list.length ? Number(wanted) : usual);

/**
 * The index of the chapter whose steps a view walks through.
 * @param {{m: number, side?: string}} of
 */
export const chapterShown = ({ m, side }) => (side === "a" ? (data.modules[m].comparison?.baseline ?? m) : m);

/**
 * Makes a view of any fields, since an address can be stale or typed by hand.
 * @param {Changes} fields
 */
export function setView(fields) {
  const texts = Object.fromEntries(givenFields(fields));
  const m = indexIn(texts.m, data.modules, data.first);
  const tabs = tabsOf(data.modules[m]);
  const tab = (tabs.find(({ key }) => key === texts.tab) ?? tabs[0]).key;
  const side = tab === "compare" && ["a", "b"].includes(texts.side) ? texts.side : undefined;
  const shown = data.modules[chapterShown({ m, side })];
  const im = indexIn(texts.im, data.modules, m);
  const inspected = data.modules[im];
  view = {
    ...texts, m, tab, side, im,
    step: indexIn(texts.step, shown.steps, tab === "search" ? shown.latest : shown.opens_at),
    at: indexIn(texts.at, inspected.steps, inspected.latest),
  };
  if (isInspectedInListing(view)) view.c ??= findInstruction({ m, at: view.at }, texts.i)?.computation?.name;
}

/** @param {View} of */
export const isInspectedInListing = ({ tab, i, im, m, at, step }) => tab === "program" && Boolean(i) && im === m && at === step;

/** @param {View} of */
export const showsAStep = ({ tab, side }) => ["passes", "program"].includes(tab) || Boolean(side);

/** @param {Changes} fields */
const givenFields = (fields) =>
  Object.entries(fields).filter(([, value]) => value !== undefined && value !== "").map(([name, value]) => [name, String(value)]);

/**
 * The view's fields after some changes. A mark is of one step.
 * @param {Changes} changes
 * @returns {Changes}
 */
export function changedView(changes) {
  const mark = Number(changes.step ?? view.step) === view.step ? view.mark : undefined;
  return { ...view, ...(view.i ? {} : noInstruction), mark, ...changes };
}

/** @param {Changes} changes */
export const address = (changes) => "#" + new URLSearchParams(givenFields(changedView(changes)));

/** @returns {Changes} */
export const fieldsInAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/**
 * The changes that lead to another tab or chapter. Only the reader's settings come along, and in the same chapter the step.
 * If it is this tab after all, its filter and its order stay.
 * @param {Changes} target
 * @returns {Changes}
 */
export function elsewhere(target) {
  const sameSteps = (target.m ?? view.m) === chapterShown(view);
  const sameTab = (target.m ?? view.m) === view.m && (target.tab ?? view.tab) === view.tab;
  return {
    ...noInstruction, side: undefined, c: undefined, zoom: undefined, fn: undefined, q: undefined, mark: undefined,
    ...(sameTab ? {} : { find: undefined, sort: undefined }),
    step: sameSteps ? view.step : undefined, ...target,
  };
}
