
// Figures as SVG that carries its own styling, so that a saved one looks the same.

// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#B8AE22", "#6A51A3", "#8C564B"];
const GREY = "#8a949c";
const colour = (index) => COLOURS[index % COLOURS.length];

function shape(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  node.append(...children.flat());
  return node;
}

function canvas(width, height) {
  const attributes = { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": "Helvetica, Arial, sans-serif", "font-size": 12, fill: "#1d2329" };
  return shape("svg", attributes, shape("rect", { width, height, fill: "#fff" }));
}

function label(text, x, y, anchor = "middle", attributes = {}) {
  return shape("text", { x, y, "text-anchor": anchor, ...attributes }, text);
}

function figure(name, svg) {
  const save = () => {
    const href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" }));
    element("a", { href, download: `${name}.svg` }).click();
  };
  return element("figure", {}, svg, element("button", { onclick: save }, "Save as SVG"));
}

function ticks(low, high, whole) {
  const rough = (high - low) / 6;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(whole ? 1 : 0, [1, 2, 5, 10].find((factor) => factor * power >= rough) * power);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, k) => Number(((first + k) * step).toPrecision(10)));
}

function extent(values) {
  const low = values.reduce((a, b) => Math.min(a, b), Infinity);
  const high = values.reduce((a, b) => Math.max(a, b), -Infinity);
  const margin = (high - low) * 0.04 || 0.5;
  return values.length > 0 ? [low - margin, high + margin] : [0, 1];
}

// Lays the entries out in lines below a figure, and makes the figure taller to hold them.
function addLegend(svg, entries, left) {
  const width = Number(svg.getAttribute("width"));
  let [x, y] = [left, Number(svg.getAttribute("height")) + 8];
  for (const { name, colour: fill } of entries) {
    const length = 30 + 6.2 * shorten(name, 44).length;
    if (x > left && x + length > width) [x, y] = [left, y + 17];
    svg.append(shape("rect", { x, y: y - 9, width: 11, height: 9, fill }), label(shorten(name, 44), x + 16, y, "start"));
    x += length;
  }
  if (entries.length === 0) return svg;
  svg.setAttribute("viewBox", `0 0 ${width} ${y + 8}`);
  [svg, svg.firstChild].forEach((node) => node.setAttribute("height", y + 8));
  return svg;
}

// Each series has points and a colour, and may have a name, dots, `line: false`, `dashed`, `steps` or `marks`.
// With `counts`, a row below the axis gives each series' `countAt` each tick.
function plot({ title = "", x, y, series, width = 440, height = 320, xRange, yRange, logY, wholeX, counts }) {
  const svg = canvas(width, height + (counts ? 16 * series.length + 8 : 0));
  const [left, right, top, bottom] = [60, width - 14, title ? 28 : 10, height - 42];
  const lift = logY ? Math.log10 : (value) => value;
  const all = series.flatMap((one) => one.points);
  const [x0, x1] = xRange || extent(all.map((point) => point[0]));
  const [y0, y1] = yRange || extent(all.map((point) => lift(point[1])));
  const across = (value) => (left + ((value - x0) / (x1 - x0)) * (right - left)).toFixed(1);
  const up = (value) => (bottom - ((value - y0) / (y1 - y0)) * (bottom - top)).toFixed(1);
  const written = (value) => (Math.abs(value) >= 1e5 ? value.toExponential().replace("+", "") : String(value));
  for (const tick of ticks(x0, x1, wholeX)) {
    svg.append(shape("path", { d: `M${across(tick)} ${bottom}v4`, stroke: "#1d2329" }), label(written(tick), across(tick), bottom + 17));
    if (counts) svg.append(...series.map((one, k) => label(one.countAt(tick), across(tick), height + 12 + 16 * k, "middle", { class: "count", fill: one.colour })));
  }
  if (counts) svg.append(label(counts, 6, height + 12, "start"));
  for (const tick of ticks(y0, y1, logY)) {
    const text = written(logY ? Number(`1e${tick}`) : tick);
    svg.append(shape("path", { d: `M${left} ${up(tick)}H${right}`, stroke: "#eceff1" }), label(text, left - 6, Number(up(tick)) + 4, "end"));
  }
  for (const { points, colour: stroke, dots, line = true, dashed, steps, marks } of series) {
    const places = points.map((point) => [across(point[0]), up(lift(point[1]))]);
    const d = places.map(([a, b], k) => (k === 0 ? `M${a} ${b}` : steps ? `H${a}V${b}` : `L${a} ${b}`)).join("");
    if (line) svg.append(shape("path", { d, fill: "none", stroke, "stroke-width": 2, "stroke-dasharray": dashed ? "5 4" : "none" }));
    if (marks) svg.append(shape("path", { class: "marks", d: marks.map(([a, b]) => `M${across(a)} ${up(b)}m0 -4v8`).join(""), stroke, "stroke-opacity": 0.6 }));
    if (dots) svg.append(shape("g", { fill: stroke, "fill-opacity": line ? 1 : 0.5 }, places.map(([cx, cy]) => shape("circle", { cx, cy, r: line ? 3.2 : 2.6 }))));
  }
  svg.append(
    shape("path", { d: `M${left} ${top}V${bottom}H${right}`, fill: "none", stroke: "#1d2329" }),
    label(shorten(title, (width - left) / 6.6), left, 17, "start", { "font-weight": "bold" }),
    label(shorten(x, 52), (left + right) / 2, height - 7),
    label(shorten(y, 42), 0, 0, "middle", { transform: `translate(14 ${(top + bottom) / 2}) rotate(-90)` }),
  );
  return addLegend(svg, series.filter((one) => one.name), left);
}

// Horizontal bars, each with a name, a value and a colour.
function bars({ title, x, items, legend = [] }) {
  const [width, left, top] = [550, 200, 28];
  const bottom = top + 20 * items.length;
  const svg = canvas(width, bottom + 42);
  const values = items.map((item) => item.value);
  const [low, high] = [Math.min(0, ...values), Math.max(1e-9, ...values) * 1.04];
  const across = (value) => left + ((value - low) / (high - low)) * (width - left - 24);
  for (const tick of ticks(low, high)) {
    svg.append(shape("path", { d: `M${across(tick)} ${top}V${bottom}`, stroke: tick ? "#eceff1" : "#1d2329" }), label(String(tick), across(tick), bottom + 15));
  }
  items.forEach(({ name, value, colour: fill }, k) => {
    const bar = { x: across(Math.min(0, value)), y: top + 20 * k + 3, width: Math.abs(across(value) - across(0)), height: 14, fill };
    svg.append(shape("rect", bar), label(shorten(name, 32), left - 8, top + 20 * k + 14, "end"));
  });
  svg.append(label(shorten(title, 50), left, 17, "start", { "font-weight": "bold" }), label(shorten(x, 56), (left + width) / 2, bottom + 34));
  return addLegend(svg, legend, left);
}
