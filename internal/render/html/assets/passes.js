// The tree of pipelines, and the two views built on it: passes and compare.

const verdictSigns = { changed: "●", reprint: "≈", identical: "·", unknown: "?" };
const stepName = (step) => (step.number === step.title ? step.title : `${step.number} ${step.title}`);

// isNotable leaves out what changed nothing, and a pipeline's closing step, which repeats its others.
const isNotable = (step) => step.kind === "input" || step.kind === "result" || (step.verdict !== "identical" && !step.repeats);

function firstStep(module) {
  const changed = module.steps.findIndex((step) => step.verdict === "changed");
  return changed >= 0 ? changed : module.steps.length - 1;
}

function stepRow(step, at, changes) {
  const sizes = step.instructions_before === null || step.instructions_before === step.instructions
    ? count(step.instructions) : `${count(step.instructions_before)}→${count(step.instructions)}`;
  const verdict = step.verdict || "input";
  return link({ class: "row " + verdict, "data-step": at, title: `${stepName(step)}: ${[verdict, ...step.kinds].join(", ")}` }, changes,
    el("span", { class: "sign", role: "img", "aria-label": verdict }, verdictSigns[verdict] || "○"),
    step.number !== step.title && el("span", { class: "step" }, step.number),
    el("span", { class: "name" }, step.outside && step.kind === "start" ? "between pipelines" : step.title), el("span", { class: "num" }, sizes));
}

// treeView draws a module's tree. target gives the view that a step leads to. Steps in pinned are never folded away.
function treeView(module, target, pinned) {
  const visible = (at) => view.all || pinned.includes(at) || isNotable(module.steps[at]);
  const row = (at) => stepRow(module.steps[at], at, target(at));

  function level(nodes, pipeline) {
    const rows = [], quiet = { passes: 0, pipelines: 0 };
    const cycleEnds = pipeline?.fixpoint === "cycle" ? pipeline.cycle_from + pipeline.cycle_period : Infinity;
    let round = 0, into = rows;
    for (const node of nodes) {
      if (pipeline?.iterations > 1 && node.round > round) {
        round = node.round;
        if (round === cycleEnds) {
          into = el("div", { class: "nest" });
          rows.push(el("details", null, el("summary", { class: "row" }, el("span", { class: "name" }, `#${round} to #${pipeline.iterations} repeat that`)), into));
        }
        const changes = nodes.some((other) => other.round === round && isNotable(module.steps[other.step]));
        add(el("div", { class: "round" }, `iteration ${round}`, !changes && ": no change"));
      }
      if (node.name !== undefined) {
        const drawn = pipelineView(node);
        drawn ? add(drawn) : quiet.pipelines++;
      } else if (visible(node.step)) add(row(node.step));
      else if (module.steps[node.step].kind === "pass" && !module.steps[node.step].repeats) quiet.passes++;
    }
    function add(node) { Array.isArray(into) ? into.push(node) : into.append(node); }
    const folded = [quiet.passes && plural(quiet.passes, "pass"), quiet.pipelines && plural(quiet.pipelines, "pipeline")].filter(Boolean);
    return [rows, pipeline?.cycle_passes && el("div", { class: "quiet bad" }, "These undo each other: " + pipeline.cycle_passes.join(", ")),
      folded.length > 0 && el("div", { class: "quiet" }, folded.join(" and ") + " changed nothing")];
  }

  function pipelineView(node) {
    let any = false;
    for (let at = node.step; at <= node.last && !any; at++) any = visible(at);
    return any && el("details", { open: true },
      el("summary", { class: "row", title: node.name + (node.inferred ? " (its nesting is inferred)" : "") + (node.host ? `, run by ${node.host}` : "") },
        el("span", { class: "name" }, node.name, node.inferred && dim(" ?")), node.fixpoint && chip(node.fixpoint, `×${node.iterations} ${node.fixpoint}`),
        el("span", { class: "num" }, `${count(node.instructions_in)}→${count(node.instructions_out)}`)),
      el("div", { class: "nest" }, level(node.children, node)));
  }

  return el("nav", { class: "tree", "aria-label": "Passes of " + module.name }, row(0), level(module.tree), row(module.steps.length - 1));
}

function selectRow(tree, at) {
  const hadFocus = tree.contains(document.activeElement);
  tree.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const row = tree.querySelector(`[data-step="${at}"]`);
  if (!row) return;
  row.setAttribute("aria-current", "step");
  for (let fold = row.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  row.scrollIntoView({ block: "nearest" });
  if (hadFocus) row.focus();
}

// sidePane holds a tree, which it draws again only to bring in a step that was folded away.
function sidePane(kind, head, module, target, foot) {
  let tree = treeView(module, target, []);
  const pane = el("section", { class: "side " + kind }, el("div", { class: "head" }, head), tree, el("div", { class: "foot" }, foot));
  pane.select = (at) => {
    if (at >= 0 && !tree.querySelector(`[data-step="${at}"]`)) {
      const old = tree;
      old.replaceWith((tree = treeView(module, target, [at])));
    }
    selectRow(tree, at);
  };
  return pane;
}

const legend = () => [
  el("div", { class: "legend" }, Object.entries(verdictSigns).map(([verdict, sign]) => el("span", { class: verdict }, el("span", { class: "sign" }, sign), " " + verdict))),
  el("div", null, el("kbd", null, "←"), " ", el("kbd", null, "→"), " next change, with ", el("kbd", null, "Shift"), " any step; ", el("kbd", null, "m"), " metadata"),
];

// Each view returns its elements, and an update function for changes that need not build it again.
function passesView(module) {
  const totals = module.totals, sheet = el("section", { class: "sheet", id: "step", tabindex: 0, "aria-label": "The selected step" });
  const head = [
    el("div", { class: "title" }, el("strong", null, module.name || "(no name)"), toggle("all", "show unchanged")),
    dim(`${module.backend}, coverage ${module.coverage}. Passes: ${totals.changed} changed, ${totals.reprint} reprint, ${totals.identical} identical`,
      totals.unknown > 0 && `, ${totals.unknown} unknown`),
  ];
  const side = sidePane("", head, module, (step) => ({ step }), legend());
  const figure = chart("Instructions over the steps", module.steps.map((step) => step.instructions), {
    height: 120, format: count, mayBeLogarithmic: true, pick: (step) => go({ step }),
    marks: module.steps.flatMap((step, at) => (step.verdict === "changed" && !step.repeats ? [at] : [])),
    describe: (at) => `${stepName(module.steps[at])}: ${count(module.steps[at].instructions)}`,
  });
  return {
    elements: [side, el("div", { class: "stage" }, figure, sheet)],
    update() {
      side.select(view.step);
      figure.select(view.step);
      replace(sheet, stepView(view.m, view.step)).scrollTop = 0;
    },
  };
}

function comparisonSummary(c) {
  const figure = (f, value) => (f.name.endsWith("_bytes") ? size(value) : count(value));
  const labels = { total_bytes: "memory, total", peak_assigned_bytes: "memory, peak" };
  const verdict = { changed: "The results differ: " + c.result.kinds.join(", "), unknown: "The results cannot be compared: " + c.result.reason };
  const sides = [{ m: c.baseline, at: c.step_a }, { m: view.m, at: c.step_b }];
  return [
    el("div", { class: "title" }, el("h1", null, c.first_divergence ? "First divergence" : "No divergence"), toggle("meta", "metadata")),
    el("p", { id: "divergence" }, c.where || "They hold the same program at every step that both dumps show.", " ",
      c.first_divergence && (c.meet_again.length > 0 ? "They meet again later." : "They never meet again.")),
    [["a", c.only_a], ["b", c.only_b]].map(([side, names]) => names.length > 0 && el("p", null, dim(`Ran only in ${side}: `), code(names.join(", ")))),
    c.flags.map((flag) => el("p", null, dim("Flag "), code(`${flag.name}: ${flag.a.join(",") || "(default)"} → ${flag.b.join(",") || "(default)"}`))),
    el("h2", null, verdict[c.result.verdict] || "The results are the same program"),
    c.result.figures.length > 0 && list(["", "#a", "#b"], c.result.figures.map((f) => [labels[f.name] || f.name, figure(f, f.a), figure(f, f.b)]), "short"),
    c.notes.map((note) => el("p", { class: "dim" }, note)),
    c.diff && [el("h2", null, "From a's program to b's, where they part"), diffView(c.diff, sides, `compare ${data.baseline} ${data.dump} --all`)],
  ];
}

function compareView(module) {
  const c = module.comparison, sheet = el("section", { class: "sheet", id: "step", tabindex: 0, "aria-label": "The comparison" });
  const pane = (side, role, path, of, foot) =>
    sidePane("half", [el("strong", null, `${side}: ${role}`), el("div", { class: "dim" }, path)], of, (step) => ({ side, step }), foot);
  const a = pane("a", "baseline", data.baseline, data.modules[c.baseline], link(null, { side: undefined }, "Back to the first divergence"));
  const b = pane("b", "this dump", data.dump, module, toggle("all", "show unchanged"));
  return {
    elements: [a, b, sheet],
    update() {
      a.select(view.side ? (view.side === "a" ? view.step : -1) : c.step_a);
      b.select(view.side ? (view.side === "b" ? view.step : -1) : c.step_b);
      replace(sheet, view.side ? stepView(view.side === "a" ? c.baseline : view.m, view.step) : comparisonSummary(c)).scrollTop = 0;
    },
  };
}

// scrub moves to the next notable step in a direction, or to the very next one.
function scrub(direction, everyStep) {
  const module = data.modules[view.m], side = view.tab === "compare" ? view.side || "b" : undefined;
  const steps = (side === "a" ? data.modules[module.comparison.baseline] : module).steps;
  let step = (side && !view.side ? module.comparison.step_b : view.step) + direction;
  while (steps[step] && !everyStep && !view.all && !isNotable(steps[step])) step += direction;
  if (steps[step]) go({ step, side });
}
