"use strict";
// The data, the view that the address holds, and helpers for building elements.
// Text from a dump only ever becomes a text node or an attribute's value.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const str = (index) => data.strings[index];

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes || {})) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined && value !== null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(Infinity)) {
    if (child !== undefined && child !== null && child !== false && child !== "") node.append(child);
  }
  return node;
}
const el = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const replace = (node, ...children) => { node.replaceChildren(); return fill(node, null, children); };

const numbers = new Intl.NumberFormat("en-US");
const count = (n) => (n === null || n === undefined ? "?" : numbers.format(n));
const signed = (n) => (n > 0 ? "+" : n < 0 ? "−" : "") + count(Math.abs(n));
const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;
const clip = (text, width) => (text.length > width ? text.slice(0, width - 1) + "…" : text);

function size(bytes) {
  const unit = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 5);
  const value = bytes / 1024 ** unit;
  return `${value.toFixed(unit > 0 && value < 10 ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB", "PiB"][unit]}`;
}

const chip = (kind, text) => el("span", { class: "chip " + kind }, text ?? kind);
const dim = (...children) => el("span", { class: "dim" }, children);
const code = (...children) => el("code", null, children);
// prose shows `this` as code.
const prose = (text) => text.split("`").map((part, i) => (i % 2 ? code(part) : part));
const leftOut = (n, what, command) => n > 0 && el("p", { class: "dim" }, `${count(n)} more ${what} left out; `, code("xladump " + command), " lists them.");

// list makes a table. A title that begins with # heads a column of numbers.
function list(titles, rows, kind = "") {
  const align = (i) => ({ class: titles[i].startsWith("#") ? "num" : null });
  return el("table", { class: "list " + kind },
    el("thead", null, el("tr", null, titles.map((title, i) => el("th", { scope: "col", ...align(i) }, title.replace("#", ""))))),
    el("tbody", null, rows.map((row) => el("tr", null, row.map((cell, i) => el("td", align(i), cell))))));
}

// The view is: m (module), tab, step, side (of a comparison), i and at (the
// instruction and its step), im (its module), meta, all, and q (the search).
function readView() {
  const view = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const index = (text, length, usual) => (/^\d+$/.test(text) && Number(text) < length ? Number(text) : usual);
  view.m = index(view.m, data.modules.filter((m) => !m.of_baseline).length, data.first);
  const module = data.modules[view.m];
  if (!tabsOf(module).some(([tab]) => tab === view.tab)) view.tab = module.comparison ? "compare" : "passes";
  if (view.tab !== "compare" || !["a", "b"].includes(view.side)) delete view.side;
  const shown = view.side === "a" ? data.modules[module.comparison.baseline] : module;
  view.step = index(view.step, shown.steps.length, firstStep(shown));
  if (view.i) {
    view.im = index(view.im, data.modules.length, view.m);
    view.at = index(view.at, data.modules[view.im].steps.length, data.modules[view.im].steps.length - 1);
  }
  return view;
}

function address(changes) {
  const fields = Object.entries({ ...view, ...changes }).filter(([, value]) => value !== undefined && value !== "");
  return "#" + new URLSearchParams(fields);
}

let view;
const noInstruction = { i: undefined, im: undefined, at: undefined };

// go changes the view without a new entry in the browser's history, as scrubbing would flood it.
function go(changes) {
  location.replace(address(changes));
  show();
}

// link is an ordinary link to another view. Its address is renewed just before use.
function link(attributes, changes, ...children) {
  const renew = (event) => event.currentTarget.setAttribute("href", address(changes));
  return el("a", { ...attributes, href: address(changes), click: renew, focus: renew, pointerenter: renew }, children);
}

const instructionLink = (name, m, at, ...children) =>
  link({ class: "instruction" }, { i: name, im: m, at }, children.length ? children : "%" + name);

function instruction(index) {
  const [name, form, origin, event, ...operands] = data.instructions.rows[index];
  const [shape, opcode, literal, attributes, root, ...callees] = data.forms.rows[form];
  const [metadata, opName, source, ofOperand] = data.origins.rows[origin];
  return {
    name: str(name), shape: str(shape), opcode: str(opcode), literal: str(literal), attributes: str(attributes), root,
    callees: callees.map(str), metadata: str(metadata), opName: str(opName), source: str(source), ofOperand, event, operands: operands.map(str),
  };
}

// computations returns those of a step's snapshot that the page has.
function computations(step) {
  const row = data.snapshots.rows[step.snapshot] || [0];
  return row.slice(1).map((c) => ({ name: str(data.computations.rows[c][0]), instructions: data.computations.rows[c].slice(1) }));
}
