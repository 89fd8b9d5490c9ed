// The parts of the page that both models share.

const data = JSON.parse(document.getElementById("data").textContent);
const main = document.querySelector("main");

// Strings among the children become text nodes, never markup.
function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat());
  return node;
}

function format(value) {
  if (typeof value !== "number") return value === null ? "" : typeof value === "object" ? JSON.stringify(value) : String(value);
  if (Number.isInteger(value)) return String(value);
  if (Math.abs(value) < 1e-3) return value.toExponential(1);
  if (value >= 0.999 && value < 1) return Math.min(value, 0.9999).toFixed(4);
  return value.toFixed(Math.abs(value) >= 10 ? 1 : 3);
}

function shorten(text, length) {
  return text.length > length ? text.slice(0, length - 1) + "…" : text;
}

function cell(tag, value, isNumber = typeof value === "number") {
  return element(tag, { className: isNumber ? "number" : "" }, format(value));
}

function table({ title, columns, rows }) {
  const head = element("tr", {}, columns.map((name, j) => cell("th", name, rows.some((row) => typeof row[j] === "number"))));
  const body = rows.map((row) => element("tr", {}, row.map((value) => cell("td", value))));
  return element("div", { className: "scroll" }, element("table", {}, title ? element("caption", {}, title) : [], head, body));
}

function tableOf(key) {
  return data.tables.find((found) => found.key === key && found.rows.length > 0);
}

function section(title, note, ...children) {
  main.append(element("h2", {}, title), element("p", { className: "note" }, note), ...children.flat());
}

function sideBySide(...children) {
  return element("div", { className: "row" }, children.flat());
}

function trainingSection(curves, note) {
  const series = curves.map((points) => ({ points, colour: COLOURS[0] }));
  section("Training", note, figure("training", plot({ x: "step", y: "loss", series })));
}

function provenanceSections() {
  const { run } = data;
  const inputs = run.inputs.map((input) => [input.file, input.role, [input.summary, ...input.notes].join("\n")]);
  section("What was read", "Every row of each file is used, or counted here with its reason.", table({ columns: ["file", "role", "read and left out"], rows: inputs }));
  const settings = Object.entries(run.settings).filter(([, value]) => value !== null);
  const transforms = Object.entries(run.transforms).map(([view, transform]) => [`transform of ${view}`, transform]);
  section(
    "Settings and inputs",
    `Run ${run.id}, made ${run.created.slice(0, 10)} by omilink ${run.version}.`,
    table({ columns: ["setting", "value"], rows: [...settings, ...transforms].map(([key, value]) => [key, typeof value === "string" ? value : JSON.stringify(value)]) }),
    table({ title: "SHA-256 of each input", columns: ["file", "hash"], rows: run.inputs.map((input) => [input.file, input.sha256]) }),
  );
  section("Methods", "For a manuscript.", element("p", {}, data.methods));
}
