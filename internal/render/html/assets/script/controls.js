// Links and controls that change the view.

import { el } from "./dom.js";
import { adjust, visit } from "./history.js";
import { address, elsewhere, view } from "./view.js";

/**
 * The attributes of a link to another view. The view may change while the link is on screen,
 * so its target is worked out at the moment of use.
 * @param {() => Changes} target
 * @param {() => Place | undefined} [place] in the target
 * @returns {Attributes}
 */
export function leadsTo(target, place) {
  /** @param {{currentTarget: Element}} event */
  const renew = ({ currentTarget }) => currentTarget.setAttribute("href", address(target()));
  /** @param {MouseEvent} event */
  const click = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    visit(target(), place?.());
  };
  return { href: "#", focus: renew, pointerenter: renew, click };
}

/**
 * A link within the tab.
 * @param {Attributes | null} attributes
 * @param {Changes} changes
 * @param {...Child} children
 */
export const link = (attributes, changes, ...children) => el("a", { ...attributes, ...leadsTo(() => changes) }, children);

/**
 * A link to another tab or chapter.
 * @param {Attributes | null} attributes
 * @param {Changes} target
 * @param {...Child} children
 */
export const linkAway = (attributes, target, ...children) => el("a", { ...attributes, ...leadsTo(() => elsewhere(target)) }, children);

/**
 * The changes that inspect an instruction. The program's listing follows it.
 * @param {Site} site
 * @param {string} name
 * @returns {Changes}
 */
export function inspecting(site, name) {
  const changes = { i: name, im: site.m, at: site.at, ic: site.computation };
  return view.tab === "program" ? { ...changes, m: site.m, step: site.at, c: site.computation } : changes;
}

/**
 * @param {Site} site
 * @param {string} name
 * @param {string} [text]
 */
export const instructionLink = (site, name, text) =>
  el("a", { class: "instruction", ...leadsTo(() => inspecting(site, name)) }, text ?? "%" + name);

/**
 * A link to the listing of a site's computation.
 * @param {Site} site
 * @param {Child} text
 */
export const programLink = (site, text) => linkAway({ class: "computation" }, { m: site.m, tab: "program", step: site.at, c: site.computation }, text);

/**
 * @param {"meta" | "all"} field
 * @param {string} text
 */
export const toggle = (field, text) => el("label", null, el("input", {
  type: "checkbox", id: "toggle-" + field, checked: Boolean(view[field]),
  change: (event) => adjust({ [field]: event.target.checked ? 1 : undefined }),
}), text);

/**
 * Buttons of which one is chosen.
 * @param {"plot" | "metric" | "zoom"} field
 * @param {{key: string, title: string}[]} options
 * @param {string} chosen
 */
export const choice = (field, options, chosen) => el("span", { class: "choice", role: "group" }, options.map(({ key, title }) =>
  el("button", { type: "button", id: `${field}-${key}`, "aria-pressed": String(key === chosen), click: () => adjust({ [field]: key }) }, title)));

/**
 * A field whose words filter a list.
 * @param {string} label
 * @param {() => void} refilter
 */
export const filterField = (label, refilter) => el("input", {
  type: "search", id: "find", placeholder: label, "aria-label": label, value: view.find, autocomplete: "off", spellcheck: "false",
  input: (event) => {
    adjust({ find: event.target.value });
    refilter();
  },
});

/**
 * Keeps the items that hold every word in the filter field.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string} textOf
 */
export function filtered(items, textOf) {
  const words = (view.find ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  return items.filter((item) => words.every((word) => textOf(item).toLowerCase().includes(word)));
}

/**
 * The changes that list an instruction in its computation, and inspect it.
 * @param {Site} site
 * @param {string} name
 * @returns {Changes}
 */
export const inProgram = (site, name) => ({ m: site.m, tab: "program", step: site.at, c: site.computation, i: name, im: site.m, at: site.at, ic: site.computation });
