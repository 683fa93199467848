// Shows the view that the address holds, and wires up the header and the keys.

function tabsOf(module) {
  return [
    module.comparison && ["compare", "Compare", compareView], ["passes", "Passes", passesView], ["memory", "Memory", memoryView],
    ["fusions", "Fusions", fusionsView], ["recompiles", "Recompiles", recompilesView], ["modules", "Compilations", modulesView],
  ].filter(Boolean);
}

let current; // the view on screen
const drawn = {}; // for each part of the page, the fields that it was last drawn for

// redraw runs draw if its fields have changed, and keeps the keyboard's place.
function redraw(part, fields, draw) {
  const key = JSON.stringify(fields.map((field) => view[field]));
  if (drawn[part] === key) return;
  drawn[part] = key;
  const focused = document.activeElement;
  draw();
  if (!focused.isConnected && focused.id) byId(focused.id)?.focus();
}

function show() {
  view = readView();
  const module = data.modules[view.m];
  redraw("frame", ["m", "tab", "all"], () => {
    byId("module").value = view.m;
    replace(byId("tabs"), tabsOf(module).map(([tab, title]) =>
      link({ id: "tab-" + tab, "aria-current": tab === view.tab && "page" }, { tab, side: undefined, ...noInstruction }, title)));
    replace(byId("notes"), [...data.notes, ...module.notes].map((note) => el("p", null, "⚠ ", prose(note))));
    current = tabsOf(module).find(([tab]) => tab === view.tab)[2](module);
    replace(byId("view"), current.elements);
  });
  redraw("step", ["m", "tab", "all", "step", "side", "meta"], () => current.update());
  redraw("inspector", ["i", "im", "at", "meta"], () => {
    const inspector = byId("inspector");
    inspector.hidden = !view.i;
    replace(inspector, view.i && inspectorView(view.im, view.at, view.i));
    if (view.i && !document.activeElement.matches("input")) inspector.focus();
  });
  redraw("search", ["q", "m"], () => {
    byId("search").value = view.q || "";
    replace(byId("results"), view.q?.trim() && searchResults(view.q)).hidden = !view.q?.trim();
  });
}

function onSearchKey(event) {
  const places = [byId("search"), ...byId("results").querySelectorAll("a")];
  const at = places.indexOf(event.target);
  if (event.key === "ArrowDown" || event.key === "ArrowUp") places[at + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
  else if (event.key === "Enter" && at === 0) {
    places[1]?.click();
    event.target.blur();
  } else if (event.key === "Escape") {
    go({ q: undefined });
    event.target.blur();
  } else return;
  event.preventDefault();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
  if (event.target.closest(".search")) return onSearchKey(event);
  // Up and down scroll a pane that has the focus.
  const scrolls = event.target.closest(".sheet, #inspector");
  const direction = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: scrolls ? 0 : -1, ArrowDown: scrolls ? 0 : 1 }[event.key];
  if (direction && (view.tab === "passes" || view.tab === "compare")) scrub(direction, event.shiftKey);
  else if (event.key === "/") byId("search").focus();
  else if (event.key === "m") go({ meta: view.meta ? undefined : 1 });
  else if (event.key === "Escape") go({ ...noInstruction, q: undefined });
  else return;
  event.preventDefault();
}

function wireTheme() {
  const button = byId("theme"), root = document.documentElement, system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const label = () => (button.textContent = isDark() ? "Light" : "Dark");
  button.addEventListener("click", () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    label();
  });
  system.addEventListener("change", label);
  label();
}

function start() {
  replace(byId("module"), data.modules.map((module, m) => !module.of_baseline && el("option", { value: m }, `${clip(module.selector, 70)} (${module.backend})`)));
  byId("module").addEventListener("change", (event) => go({ m: event.target.value, step: undefined, side: undefined, ...noInstruction }));
  byId("search").addEventListener("input", (event) => go({ q: event.target.value }));
  document.addEventListener("keydown", onKey);
  window.addEventListener("hashchange", show);
  wireTheme();
  show();
}
