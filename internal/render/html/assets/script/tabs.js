// The tabs that a chapter has. The page opens on the first.

import { data } from "./data.js";

/**
 * @typedef {object} Tab
 * @property {string} key
 * @property {string} title
 * @property {boolean} [ofDump] it is about the whole dump, and not one chapter
 */

/**
 * @param {Chapter} chapter
 * @returns {Tab[]}
 */
export function tabsOf({ sheets }) {
  const ofSheets = Object.entries({ cost: "Cost", collectives: "Collectives", memory: "Memory", fusions: "Fusions", check: "Flags" })
    .filter(([key]) => sheets[key])
    .map(([key, title]) => ({ key, title }));
  return [
    ...(data.baseline ? [{ key: "compare", title: "Compare" }] : []),
    { key: "summary", title: "Summary", ofDump: true },
    { key: "passes", title: "Passes" },
    { key: "program", title: "Program" },
    ...ofSheets,
    { key: "recompiles", title: "Recompiles", ofDump: true },
    { key: "modules", title: "Compilations", ofDump: true },
    { key: "search", title: "Search" },
  ];
}
