// Moves between views, and keeps the browser's history in step.
//
// Browsers ignore a page that changes its address many times a second, as a held key would.
// So the view lives in memory, and the address follows once it has come to rest.

import { data } from "./data.js";
import { capturePlace } from "./place.js";
import { tabsOf } from "./tabs.js";
import { address, changedView, elsewhere, fieldsInAddress, setView, view } from "./view.js";

/** @typedef {{id: number, fields: Changes, place: Place}} Entry */

/**
 * Each entry as it was left. When Back is pressed, it is too late to write that to the browser's.
 * @type {Map<number, Entry>}
 */
const entriesLeft = new Map();
/**
 * The entry in which each tab was last seen.
 * @type {Map<string, Entry>}
 */
const tabsLeft = new Map();
let entryId = 0;
/** Whether keys began this entry, so that further keys stay in it. */
let isScrubbing = false;
let pendingWrite = 0;
/**
 * Brings the screen up to date. With a place, it draws everything anew and goes there.
 * The start-up hands it in, as the screen is built on this file.
 * @type {(place?: Place) => void}
 */
let showView;

/** @returns {Entry} */
const currentEntry = () => ({ id: entryId, fields: changedView({}), place: capturePlace() });

/** @param {string} tab */
const keyOfTab = (tab) => (tabsOf(data.modules[view.m]).some(({ key, ofDump }) => key === tab && ofDump) ? tab : `${view.m} ${tab}`);

function leaveEntry() {
  const left = currentEntry();
  entriesLeft.set(entryId, left);
  tabsLeft.set(keyOfTab(view.tab), left);
  isScrubbing = false;
}

function writeEntry() {
  clearTimeout(pendingWrite);
  history.replaceState(currentEntry(), "", address({}));
}

function writeEntrySoon() {
  clearTimeout(pendingWrite);
  pendingWrite = setTimeout(writeEntry, 200);
}

/**
 * Goes to another view, which Back returns from.
 * @param {Changes} changes
 * @param {Place} [place]
 */
export function visit(changes, place) {
  const before = address({});
  leaveEntry();
  writeEntry();
  setView(changedView(changes));
  if (address({}) !== before) {
    entryId = Math.random();
    history.pushState({ id: entryId, fields: changedView({}), place: place ?? {} }, "", address({}));
  }
  showView(place);
  writeEntrySoon();
}

/**
 * Changes the view within its entry.
 * @param {Changes} changes
 */
export function adjust(changes) {
  setView(changedView(changes));
  showView();
  writeEntrySoon();
}

/**
 * Moves by a key. A run of such moves is one entry, so Back returns to where it began.
 * @param {Changes} changes
 */
export function scrub(changes) {
  const entry = entryId;
  (isScrubbing ? adjust : visit)(changes);
  isScrubbing ||= entryId !== entry;
}

/**
 * A tab as it was left, unless it would now show another step, or show it differently.
 * @param {string} tab
 * @returns {{changes: Changes, place?: Place}}
 */
export function wayToTab(tab) {
  const afresh = elsewhere({ tab, q: tab === view.tab ? view.q : undefined });
  const left = tab === view.tab ? undefined : tabsLeft.get(keyOfTab(tab));
  if (!left) return { changes: afresh };
  const { fields, place } = left;
  const isOtherStep = ["passes", "program"].includes(tab) && fields.step !== (afresh.step ?? fields.step);
  if (isOtherStep || fields.meta !== view.meta || fields.all !== view.all) return { changes: afresh };
  return { changes: { ...afresh, ...fields, m: view.m, plot: view.plot, step: fields.side ? fields.step : (afresh.step ?? fields.step) }, place };
}

/** Shows the entry that the browser has come to. One that was typed has no state. */
function arrive() {
  /** @type {Entry | null} */
  const entry = entriesLeft.get(history.state?.id) ?? history.state;
  entryId = entry?.id ?? Math.random();
  setView(entry?.fields ?? fieldsInAddress());
  showView(entry?.place ?? {});
  writeEntry();
}

/** @param {typeof showView} show */
export function startHistory(show) {
  showView = show;
  addEventListener("popstate", () => {
    leaveEntry();
    arrive();
  });
  document.addEventListener("scroll", writeEntrySoon, true);
  document.addEventListener("click", writeEntrySoon);
  arrive();
}
