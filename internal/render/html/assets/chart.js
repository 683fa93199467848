// chart draws values over their indices as steps, and redraws when its width changes.
// options: height, format (a value), marks (indices to dot), describe (an index), pick (called with an index).
function chart(title, values, options) {
  const picture = svg("svg", { class: "chart", height: options.height, role: "img", "aria-label": title });
  const reading = el("span");
  const figure = el("figure", null, el("figcaption", null, el("span", null, title), reading), picture);
  const left = 62, top = 10, bottom = options.height - 10;
  const most = values.reduce((a, b) => Math.max(a, b ?? 0), 1);
  const least = values.reduce((a, b) => Math.min(a, b || a), most);
  // One pass can multiply the count by twenty, which would flatten all before it.
  const logarithmic = options.mayBeLogarithmic && most > 8 * least;
  const floor = logarithmic ? least / 1.5 : 0;
  const height = (v) => (logarithmic ? Math.log(Math.max(v, floor) / floor) / Math.log(most / floor) : v / most);
  const y = (v) => bottom - (bottom - top) * height(v);
  let width = 0, selected = -1;
  const x = (i) => left + ((width - left - 8) * i) / values.length;
  const cursor = svg("g");

  function drawCursor() {
    if (selected < 0 || !width) return;
    const at = x(selected + 0.5);
    replace(cursor, svg("line", { class: "cursor", x1: at, x2: at, y1: top - 6, y2: bottom }),
      values[selected] !== null && svg("circle", { class: "here", cx: at, cy: y(values[selected]), r: 4 }));
  }

  function draw() {
    width = picture.clientWidth;
    if (!width) return;
    let curve = "", area = "";
    // A value that is not known leaves a gap.
    for (let i = 0; i < values.length; i++) {
      if (values[i] === null) continue;
      const begins = i === 0 || values[i - 1] === null, ends = i + 1 === values.length || values[i + 1] === null;
      const level = `V${y(values[i]).toFixed(1)}H${x(i + 1).toFixed(1)}`;
      curve += (begins ? `M${x(i)} ${y(values[i])}` : "") + level;
      area += (begins ? `M${x(i)} ${bottom}` : "") + level + (ends ? `V${bottom}Z` : "");
    }
    const ticks = logarithmic ? [least, Math.sqrt(least * most), most] : [0, most / 2, most];
    replace(picture, svg("path", { class: "area", d: area }),
      ticks.map((v) => [svg("line", { class: "grid", x1: left, x2: width - 8, y1: y(v), y2: y(v) }),
        svg("text", { x: left - 6, y: y(v) + 3.5, "text-anchor": "end" }, options.format(Math.round(v)))]),
      svg("path", { class: "curve", d: curve }),
      (options.marks || []).map((i) => svg("circle", { class: "dot", cx: x(i + 0.5), cy: y(values[i]), r: 3.2 })), cursor);
    drawCursor();
  }

  function indexAt(event) {
    const at = event.clientX - picture.getBoundingClientRect().left;
    const near = (options.marks || []).filter((i) => Math.abs(x(i + 0.5) - at) < 5).sort((a, b) => Math.abs(x(a + 0.5) - at) - Math.abs(x(b + 0.5) - at));
    return near[0] ?? Math.min(Math.max(Math.floor(((at - left) / (width - left - 8)) * values.length), 0), values.length - 1);
  }
  picture.addEventListener("pointerdown", (event) => options.pick?.(indexAt(event)));
  picture.addEventListener("pointermove", (event) => {
    reading.textContent = options.describe(indexAt(event));
    if (event.buttons && indexAt(event) !== selected) options.pick?.(indexAt(event));
  });
  picture.addEventListener("pointerleave", () => figure.select(selected));
  new ResizeObserver(draw).observe(picture);
  if (logarithmic) figure.firstChild.firstChild.append(" (logarithmic)");

  figure.select = (i) => {
    selected = i;
    reading.textContent = i < 0 ? "" : options.describe(i);
    drawCursor();
  };
  return figure;
}
