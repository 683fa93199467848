// One instruction: its statement, source line, history and neighbourhood.

// findInstruction looks in a step's snapshot, and then in the diffs, which have instructions that a trimmed snapshot lacks.
function findInstruction(module, at, name) {
  const named = (index) => index >= 0 && str(data.instructions.rows[index][0]) === name;
  for (const computation of computations(module.steps[at])) {
    const index = computation.instructions.find(named);
    if (index !== undefined) return { inst: instruction(index), computation };
  }
  const diffs = module.steps.flatMap((step, k) => (!step.diff ? [] : k === at ? [[step.diff, 2]] : step.base === at ? [[step.diff, 1]] : []));
  for (const [diff, column] of diffs) {
    const row = diff.computations.flatMap((c) => c.changes).find((row) => named(row[column]));
    if (row) return { inst: instruction(row[column]) };
  }
  return {};
}

function historyList(inst, m) {
  const items = [];
  for (let event = inst.event; event >= 0; event = data.events.rows[event][0]) {
    const [, at, what, name, guess] = data.events.rows[event];
    const side = view.tab !== "compare" ? { tab: "passes" } : { side: m === view.m ? "b" : "a" };
    items.unshift(el("li", null, link({ class: "mono" }, { ...side, step: at, i: str(name), im: m, at }, data.modules[m].steps[at].number), " ",
      str(what), " ", dim(code("%" + str(name))), guess === 1 && [" ", chip("unknown", "a guess")]));
  }
  return el("ol", { id: "history" }, items);
}

// neighbourhood draws two levels of operands above an instruction, and two of users below it.
function neighbourhood(focus, computation, m, at) {
  const all = computation.instructions.map(instruction), byName = new Map(all.map((inst) => [inst.name, inst]));
  const perRow = 3, width = 400, boxWidth = 124, boxHeight = 42, rowHeight = 68;
  const seen = new Set([focus.name]);
  const level = (candidates) => {
    const fresh = [...new Set(candidates)].filter((inst) => inst && !seen.has(inst.name));
    const shown = fresh.slice(0, perRow);
    shown.forEach((inst) => seen.add(inst.name));
    return { shown, hidden: fresh.length - shown.length };
  };
  const operandsOf = (row) => level(row.shown.flatMap((inst) => inst.operands.map((name) => byName.get(name))));
  const usersOf = (row) => level(all.filter((user) => row.shown.some((inst) => user.operands.includes(inst.name))));
  const middle = { shown: [focus], hidden: 0 }, above = operandsOf(middle), below = usersOf(middle);
  const rows = [operandsOf(above), above, middle, below, usersOf(below)].filter((row) => row.shown.length > 0);

  const places = new Map();
  rows.forEach((row, r) => row.shown.forEach((inst, k) =>
    places.set(inst.name, { inst, x: width / 2 + (k - (row.shown.length - 1) / 2) * (boxWidth + 8), y: 14 + r * rowHeight })));
  const edges = [...places.values()].flatMap((to) => [...new Set(to.inst.operands)].filter((name) => places.has(name)).map((name) => {
    const from = places.get(name), y1 = from.y + boxHeight, y2 = to.y - 2;
    return svg("path", { d: `M${from.x} ${y1}C${from.x} ${y1 + 16} ${to.x} ${y2 - 16} ${to.x} ${y2}`, "marker-end": "url(#arrow)" });
  }));
  const boxes = [...places.values()].map(({ inst, x, y }) =>
    svg("a", { href: address({ i: inst.name, im: m, at }), class: inst === focus ? "focus" : null, "aria-label": `${inst.name}, ${inst.opcode}` },
      svg("title", null, `%${inst.name} = ${inst.shape} ${inst.opcode}`),
      svg("rect", { x: x - boxWidth / 2, y, width: boxWidth, height: boxHeight, rx: 6 }),
      svg("text", { x, y: y + 13, class: "name" }, clip(inst.name, 20)),
      svg("text", { x, y: y + 25 }, clip(`${inst.opcode} ${inst.literal}`, 20)),
      svg("text", { x, y: y + 36 }, clip(inst.shape.replace(/\{[^}]*\}/g, ""), 20))));
  const hidden = rows.reduce((sum, row) => sum + row.hidden, 0);
  return [
    svg("svg", { class: "graph", viewBox: `0 0 ${width} ${rows.length * rowHeight + 2}`, role: "group", "aria-label": "Operands above, users below" },
      svg("marker", { id: "arrow", viewBox: "0 0 6 6", refX: 5, refY: 3, markerWidth: 5, markerHeight: 5, orient: "auto" }, svg("path", { d: "M0 0L6 3L0 6Z" })),
      edges, boxes),
    hidden > 0 && el("p", { class: "dim" }, `${plural(hidden, "more neighbour")} not drawn; `, code("xladump graph " + focus.name), " draws them."),
  ];
}

function calleeLinks(inst, m, at) {
  const callees = computations(data.modules[m].steps[at]).filter((c) => inst.callees.includes(c.name));
  return callees.map((c) => {
    const root = c.instructions.map(instruction).find((member) => member.root);
    return el("p", null, dim("Calls "), code(instructionLink(root.name, m, at, "%" + c.name)), dim(`, ${plural(c.instructions.length, "instruction")}`));
  });
}

function inspectorView(m, at, name) {
  const module = data.modules[m], step = module.steps[at];
  const { inst, computation } = findInstruction(module, at, name);
  const where = `${name} --step ${step.number} -m ${module.selector}`;
  const head = el("div", { class: "title" }, el("h1", null, "%" + name),
    el("button", { class: "close", type: "button", click: () => go(noInstruction) }, "Close"));
  if (!inst) return [head, el("p", null, `This page does not have it at ${stepName(step)}. `, code("xladump blame " + where), " looks in the dump.")];
  return [
    head, el("p", { class: "dim" }, `at ${stepName(step)}`, computation && `, in %${computation.name}`, module.of_baseline && ", in the baseline"),
    el("div", { class: "statement mono" }, statement(inst, m, at, [], true)),
    el("p", null, dim("Source "), inst.source ? code(inst.source) : "not recorded", inst.ofOperand === 1 && dim(" (its operand's)")),
    inst.opName && el("p", null, dim("Scope "), code(inst.opName)), calleeLinks(inst, m, at),
    el("h2", null, "History"), historyList(inst, m), el("h2", null, "Neighbourhood"),
    computation ? neighbourhood(inst, computation, m, at)
      : el("p", { class: "dim" }, "Its computation was left out of this page; ", code("xladump graph " + where), " draws it."),
  ];
}
