// The views that are one sheet of tables: memory, fusions, recompiles and the list of compilations.

const sheet = (...children) => ({ elements: [el("section", { class: "sheet", tabindex: 0 }, children)], update() {} });
const card = (value, label) => el("div", { class: "card" }, el("strong", null, value), dim(label));
const inResult = (module, name, text) => code(instructionLink(name, view.m, module.steps.length - 1, text ?? "%" + name));
const shapeCell = (shape) => el("code", { title: shape }, clip(shape, 44));
const moduleLink = (m, text) => link(null, { m, tab: "passes", step: undefined, side: undefined, ...noInstruction }, text);

function memoryChart(memory) {
  const figure = chart("Live bytes over the schedule", memory.live_bytes, {
    height: 170, format: size,
    describe: (at) => `${size(memory.live_bytes[at])} at ${at}` + (at === memory.peak_at.position ? `, the peak: %${memory.peak_at.instruction}` : ""),
  });
  figure.select(memory.peak_at.position);
  return figure;
}

function memoryView(module) {
  const memory = module.memory, command = `memory -m ${module.selector} --all`;
  if (!memory) return sheet(el("h1", null, "Memory"), el("p", null, module.no_memory));
  const buffer = (b) => [size(b.bytes), inResult(module, b.name.replace(/\{.*/, ""), "%" + b.name), shapeCell(b.shape),
    b.kind + (b.space ? ` S(${b.space})` : ""), b.live_range ? b.live_range.join("–") : "", code(b.source || ""), dim(b.origin || "")];
  return sheet(
    el("h1", null, "Memory"),
    el("div", { class: "cards" }, card(size(memory.total_bytes), `allocated: ${count(memory.total_bytes)} bytes`),
      memory.peak_at && card(size(memory.peak_assigned_bytes), "live at the peak"),
      memory.peak_bytes !== null && card(size(memory.peak_bytes), "in XLA's own list, unpadded")),
    memory.notes.map((note) => el("p", { class: "dim" }, note)),
    list(["space", "#total", ...memory.kinds.map((share) => "#" + share.kind)],
      memory.spaces.map((space) => [String(space.space), size(space.bytes), ...space.kinds.map((share) => (share.allocations ? size(share.bytes) : "–"))]), "short"),
    memory.peak_at && [el("h2", null, "Over time"), memoryChart(memory)],
    el("h2", null, memory.peak_at ? "Largest buffers at the peak" : "Largest buffers"),
    list(["#size", "value", "shape", "kind", "live", "source", "origin"], memory.buffers.map(buffer)), leftOut(memory.omitted_buffers, "buffers", command),
    memory.undonated.length > 0 && [el("h2", null, "Not donated, although an output has the same shape"),
      list(["#size", "#parameter", "name", "shape"], memory.undonated.map((u) => [size(u.bytes), String(u.parameter), code(u.name), shapeCell(u.shape)]), "short"),
      leftOut(memory.omitted_undonated, "parameters", command)],
    memory.conflicts.length > 0 && [el("h2", null, "Independent operations that share bytes, so that a runtime must order them"),
      list(["first", "second", "#shared", "where"], memory.conflicts.map((c) =>
        [...c.operations.map((name, k) => [inResult(module, name), dim(" " + c.opcodes[k])]), size(c.bytes), `allocation ${c.allocation}, offset ${c.offset}`]), "short"),
      leftOut(memory.omitted_conflicts, "pairs", command + " --sharing")]);
}

function fusionsView(module) {
  const f = module.fusions, command = `fusions -m ${module.selector} --all`;
  if (!f) return sheet(el("h1", null, "Fusions"), el("p", null, module.no_fusions));
  const operations = (all) => all.slice(0, 4).map((o) => (o.count > 1 ? `${o.opcode}×${o.count}` : o.opcode)).join(", ");
  const duplicate = (d, k) => [count(d.elements_recomputed), inResult(module, d.name, d.opcode), shapeCell(d.shape), code(d.source || ""),
    [d.fusions.map((name, n) => [n > 0 && ", ", inResult(module, name)]),
      f.copies_of[k] > d.fusions.length && dim(` and ${count(f.copies_of[k] - d.fusions.length)} more`), d.also_unfused && dim(", and unfused")]];
  return sheet(
    el("h1", null, "Fusions"),
    el("div", { class: "cards" }, card(count(f.fusion_count), "fusions"), card(count(f.fused_instructions), "instructions in them"),
      card(count(f.duplicate_instructions), "repeat another's work"), card(count(f.unfused_count), "operations not fused")),
    f.duplicated.length > 0 && [el("h2", null, "Computed more than once"), el("p", { class: "dim" }, "Two copies of a value can round differently."),
      list(["#elements again", "opcode", "shape", "source", "in"], f.duplicated.slice(0, 25).map(duplicate)),
      leftOut(f.duplicated_count - Math.min(f.duplicated.length, 25), "values", command)],
    f.fusions.length > 0 && [el("h2", null, "Fusions, by bytes read and written"),
      list(["name", "kind", "#size", "#in", "#out", "main operations", "source"], f.fusions.map((x) =>
        [inResult(module, x.name), x.kind, count(x.instructions), size(x.bytes_in), size(x.bytes_out), operations(x.operations), code(x.sources.slice(0, 3).join(", "))])),
      leftOut(f.fusion_count - f.fusions.length, "fusions", command)],
    f.unfused.length > 0 && [el("h2", null, "Not fused"),
      list(["name", "opcode", "shape", "#in", "#out", "source"], f.unfused.map((o) =>
        [inResult(module, o.name), `${o.opcode} ${o.target || ""}`, shapeCell(o.shape), size(o.bytes_in), size(o.bytes_out), code(o.source || "")])),
      leftOut(f.unfused_count - f.unfused.length, "operations", command)]);
}

function recompilesView() {
  if (!data.recompiles) return sheet(el("h1", null, "Recompiles"), el("p", null, "No compilation's input can be read."));
  const groups = data.recompiles.groups.filter((g) => g.compilations.length > 1).sort((a, b) => a.jax_helper - b.jax_helper);
  const indexOf = new Map(data.modules.flatMap((module, m) => (module.of_baseline ? [] : [[module.selector, m]])));
  const row = (c) => [moduleLink(indexOf.get(c.selector), String(c.id)), chip(c.cause === "first" ? "" : "changed", c.cause),
    c.against === null ? "" : String(c.against), code(clip(c.details.join("; "), 300))];
  return sheet(
    el("h1", null, "Recompiles"), data.recompiles.notes.map((note) => el("p", { class: "dim" }, note)),
    groups.length === 0 && el("p", null, "No function was compiled more than once."),
    groups.map((g) => [el("h2", null, `${g.name || "(no name)"} ×${g.compilations.length} `, dim(g.backend, g.jax_helper && ", a helper of JAX's own")),
      g.advice.map((advice) => el("p", { class: "advice" }, advice)), list(["#module", "cause", "#against", "what differs"], g.compilations.map(row), "short")]));
}

function modulesView() {
  const row = (module, m) => [module.ids.join("+"), moduleLink(m, (module.dump ? module.dump + "/" : "") + (module.name || "(no name)")), module.backend, module.coverage,
    count(module.steps.length - 2), count(module.steps[0].instructions), count(module.steps.at(-1).instructions), count(module.totals.changed),
    module.memory ? size(module.memory.total_bytes) : "", module.comparison ? (module.comparison.first_divergence ? "parts from the baseline" : "as the baseline") : ""];
  return sheet(el("h1", null, "Compilations"), el("p", { class: "dim" }, data.dump),
    list(["#id", "name", "backend", "coverage", "#steps", "#in", "#out", "#passes that changed it", "#memory", ""], data.modules.filter((m) => !m.of_baseline).map(row)));
}
