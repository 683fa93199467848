// A structural diff, side by side.

const actionSigns = { added: "+", duplicated: "+", removed: "−", modified: "~", moved: "→", rescheduled: "↕" };

// statement prints an instruction. parts are what changed in it, each [what, text]. Long attributes that did not change are cut, unless whole is set.
function statement(inst, m, at, parts = [], whole = false) {
  const short = (text) => (whole || view.meta ? text : clip(text, 110));
  const has = (...whats) => parts.some(([what]) => whats.includes(what));
  const marked = (text, on) => (on ? el("mark", null, text) : text);
  let rest = inst.attributes;
  const attributes = [];
  for (const [what, text] of parts) {
    const needle = what === "calls" ? text.replace(/^%|,.*/g, "") : `${what}=${text}`;
    const found = text ? rest.indexOf(needle) : -1;
    if (found >= 0) {
      attributes.push(short(rest.slice(0, found)), marked(needle, true));
      rest = rest.slice(found + needle.length);
    }
  }
  return [
    inst.root ? marked("ROOT ", has("root")) : "", instructionLink(inst.name, m, at), " = ",
    marked(inst.shape, has("shape", "layout")), " ", el("b", null, marked(inst.opcode, has("opcode"))), "(",
    marked(inst.literal, has("literal")),
    inst.operands.map((name, k) => [k > 0 && ", ", marked("%" + name, has("operands", "operand " + k))]), ")",
    attributes, short(rest), view.meta && inst.metadata && dim(", metadata=" + inst.metadata),
  ];
}

function changeRow(row, sides) {
  const [action, from] = [str(row[0]), str(row[3])];
  const parts = [];
  for (let k = 4; k < row.length; k += 3) parts.push(row.slice(k, k + 3).map(str));
  const cell = (side) => {
    if (row[1 + side] < 0) return el("td");
    const inst = instruction(row[1 + side]);
    const original = action === "duplicated" && side === 0;
    let remark = [];
    if (side === 1 || action === "removed") {
      const what = action === "rescheduled" ? `rescheduled from ${parts[0][1]} to ${parts[0][2]}`
        : action === "modified" ? "modified: " + parts.map((part) => part[0]).join(", ") : action;
      remark = [from ? `${what}${action === "modified" ? " · moved" : ""} from %${from}` : what, !inst.ofOperand && inst.source].filter(Boolean);
    }
    return el("td", { class: original ? "dim" : action }, !original && el("span", { class: "sign", "aria-hidden": "true" }, actionSigns[action]),
      statement(inst, sides[side].m, sides[side].at, parts.map((part) => [part[0], part[1 + side]])),
      remark.length > 0 && el("span", { class: "remark" }, remark.join(" · ")));
  };
  return el("tr", null, cell(0), cell(1));
}

// diffTables draws a screenful of rows at first, and more on request.
function diffTables(diff, sides) {
  const box = el("div");
  const pending = diff.computations.flatMap((c) => c.changes.map((row, k) => ({ c, row, first: k === 0, last: k === c.changes.length - 1 })));
  const more = el("button", { class: "more", type: "button", click: () => extend() });
  let body;
  function extend() {
    for (const { c, row, first, last } of pending.splice(0, 250)) {
      if (first) {
        body = el("tbody");
        box.append(el("table", { class: "diff" },
          el("caption", null, el("b", null, (c.entry ? "ENTRY %" : "%") + c.name), " ", c.action !== "modified" && chip(c.action)), body));
      }
      body.append(changeRow(row, sides));
      if (last && c.omitted > 0) body.append(el("tr", null, el("td", { colspan: 2, class: "dim" }, `${count(c.omitted)} more left out`)));
    }
    more.textContent = `Show more (${count(pending.length)})`;
    more.hidden = pending.length === 0;
  }
  extend();
  return [box, more];
}

function headerTable(parts) {
  const cell = (what, text) => el("td", { class: "modified" }, el("span", { class: "sign" }, "~"), text ? `${what}=${text}` : dim("no " + what));
  return parts.length > 0 && el("table", { class: "diff" }, el("caption", null, el("b", null, "HloModule")),
    el("tbody", null, parts.map((part) => el("tr", null, cell(part.what, part.before), cell(part.what, part.after)))));
}

const opcodeChips = (changes) =>
  el("div", { class: "chips" }, changes.slice(0, 20).map((c) => chip("", [code(c.opcode), " ", signed(c.after - c.before)])),
    changes.length > 20 && dim(`and ${changes.length - 20} more opcodes`));

// diffView shows a diff. sides say which module and step each column comes from; command lists what was left out.
function diffView(diff, sides, command) {
  const caveats = diff.caveats.map((caveat) => el("p", { class: "dim" }, `Note: ${caveat}.`));
  if (diff.reprint) {
    const lines = diff.reprint.lines;
    return [el("p", null, `${plural(lines, "line")} differ${lines === 1 ? "s" : ""}, the program does not: ${diff.reprint.what.join(" and ")} only.`), caveats];
  }
  return [
    el("div", { class: "chips", id: "counts" }, ["added", "removed", "modified", "moved", "rescheduled"].map((action) =>
      diff[action] > 0 && chip(action, `${actionSigns[action]} ${count(diff[action])} ${action}`)),
      diff.fusion_parameters > 0 && dim(`${plural(diff.fusion_parameters, "fusion parameter")} among the added, not listed`)),
    opcodeChips(diff.opcodes), caveats, headerTable(diff.header), diffTables(diff, sides), leftOut(diff.omitted, "changes", command),
  ];
}

const toggle = (field, text) => el("label", null,
  el("input", { type: "checkbox", id: "toggle-" + field, checked: Boolean(view[field]), change: (e) => go({ [field]: e.target.checked ? 1 : undefined }) }), text);

// listing prints a snapshot, for a step that has no diff to show.
function listing(m, at) {
  const step = data.modules[m].steps[at], [first] = computations(step), most = 200;
  return first && [
    el("table", { class: "diff" }, el("caption", null, el("b", null, "%" + first.name)),
      el("tbody", null, first.instructions.slice(0, most).map((index) => el("tr", null, el("td", null, statement(instruction(index), m, at)))))),
    leftOut(step.instructions - Math.min(first.instructions.length, most), "instructions", `show ${step.number} -m ${data.modules[m].selector}`),
  ];
}

// stepView is all about one step.
function stepView(m, at) {
  const module = data.modules[m], step = module.steps[at], base = module.steps[step.base];
  const explanation = {
    identical: base && `The same bytes as ${stepName(base)}.`,
    unknown: `This dump cannot tell what changed here: ${step.reason}.`,
  }[step.verdict];
  return [
    el("div", { class: "title" }, el("h1", null, stepName(step)), step.verdict && chip(step.verdict, [step.verdict, step.kinds.join(", ")].filter(Boolean).join(": ")),
      el("span", null, base && `${count(step.instructions_before)} → `, count(step.instructions), " instructions"), toggle("meta", "metadata")),
    el("p", { class: "dim" }, [step.where, base && `compared with ${stepName(base)}`].filter(Boolean).join(" · ")),
    step.outside && el("p", null, `No dumped pass did this: it happened ${step.outside}.`),
    step.repeats && el("p", null, "This is the whole effect of the pipeline, whose own steps come before it."),
    explanation && el("p", null, explanation),
    step.diff && diffView(step.diff, [{ m, at: step.base }, { m, at }], `diff ${step.number} -m ${module.selector} --all`),
    step.verdict !== "changed" && listing(m, at),
  ];
}
