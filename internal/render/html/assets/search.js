// Search among the module's passes, its opcodes, and the instructions of its snapshots.

function searchSection(title, found, row) {
  const most = 12;
  return found.length > 0 && [el("h2", null, title), found.slice(0, most).map(row), found.length > most && el("p", { class: "dim" }, `and ${count(found.length - most)} more`)];
}

// searchInstructions looks at the selected step, then back from the result, and takes each name once.
function searchInstructions(module, fits) {
  const order = [view.side === "a" ? 0 : view.step, ...module.steps.map((_, at) => module.steps.length - 1 - at)];
  const found = new Map(), seenSnapshots = new Set(), seenComputations = new Set();
  const fitting = data.strings.map(fits);
  for (const at of order) {
    const snapshot = module.steps[at].snapshot;
    if (snapshot < 0 || seenSnapshots.has(snapshot)) continue;
    seenSnapshots.add(snapshot);
    for (const c of data.snapshots.rows[snapshot].slice(1)) {
      if (seenComputations.has(c)) continue;
      seenComputations.add(c);
      for (const index of data.computations.rows[c].slice(1)) {
        const [name, form, origin] = data.instructions.rows[index];
        const matches = fitting[name] || fitting[data.forms.rows[form][1]] || fitting[data.origins.rows[origin][2]];
        if (matches && !found.has(name)) found.set(name, { name: str(name), index, at });
      }
    }
  }
  return [...found.values()];
}

function searchResults(query) {
  const module = data.modules[view.m], wanted = query.trim().replace(/^%/, "").toLowerCase();
  const fits = (text) => text.toLowerCase().includes(wanted);
  const open = (step) => ({ tab: "passes", side: undefined, step, q: undefined });
  const steps = module.steps.map((step, at) => ({ step, at }));
  const passes = steps.filter(({ step }) => fits(step.title)).sort((a, b) => isNotable(b.step) - isNotable(a.step));
  const opcodes = steps.flatMap(({ step, at }) => (step.repeats || !step.diff ? [] : step.diff.opcodes.filter((c) => fits(c.opcode)).map((c) => ({ step, at, c }))));
  const exact = ({ name }) => name.toLowerCase() === wanted;
  const instructions = searchInstructions(module, fits).sort((a, b) => exact(b) - exact(a));
  if (passes.length + opcodes.length + instructions.length === 0) return el("p", null, "Nothing in this module fits.");
  const row = (changes, name, remark) => link({ class: "row" }, changes, el("span", { class: "name" }, name), el("span", { class: "num" }, remark));
  return [
    searchSection("Passes", passes, ({ step, at }) => stepRow(step, at, open(at))),
    searchSection("Passes that changed an opcode's count", opcodes, ({ step, at, c }) => row(open(at), stepName(step), `${c.opcode} ${signed(c.after - c.before)}`)),
    searchSection("Instructions", instructions, ({ name, index, at }) =>
      row({ i: name, im: view.m, at, q: undefined }, code("%" + name), `${instruction(index).opcode}, at ${module.steps[at].number}`)),
  ];
}
