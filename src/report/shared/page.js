
// The parts of the page that both models share.

const main = document.querySelector("main");

// Strings among the children become text nodes, never markup.
function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat());
  return node;
}

function svgNode({ tag, attributes, children, action }) {
  const node = document.createElementNS(SVG, tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  children.forEach((child) => node.append(typeof child === "object" ? svgNode(child) : child));
  return action ? pressable(node, action, "button") : node;
}

// Lets the mouse, Enter and the space bar all do `action`.
function pressable(node, action, role) {
  node.tabIndex = 0;
  if (role) node.setAttribute("role", role);
  node.addEventListener("click", action);
  node.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    action();
  });
  return node;
}

function figure({ title, svg }) {
  const save = () => {
    const href = URL.createObjectURL(new Blob([svgText(svg)], { type: "image/svg+xml" }));
    element("a", { href, download: `${fileStem(title)}.svg` }).click();
  };
  const button = element("button", { onclick: save, className: "plain", ariaLabel: `Save as SVG: ${title}` }, "Save as SVG");
  return element("figure", {}, element("div", { className: "scroll" }, svgNode(svg)), button);
}

function cell(tag, value, isNumber = typeof value === "number") {
  return element(tag, { className: isNumber ? "number" : "" }, format(value));
}

function table({ title, columns, rows }) {
  const head = element("tr", {}, columns.map((name, j) => cell("th", name, rows.some((row) => typeof row[j] === "number"))));
  const body = rows.map((row) => element("tr", {}, row.map((value) => cell("td", value))));
  const scrolled = element("div", { className: "scroll" }, element("table", {}, head, body));
  return element("div", { className: "table" }, title ? element("p", { className: "note" }, title) : [], scrolled);
}

function section(title, note, ...children) {
  main.append(element("h2", {}, title), element("p", { className: "note" }, note), ...children.flat());
}

function sideBySide(...children) {
  return element("div", { className: "row" }, children.flat());
}

const figureRow = (figures) => sideBySide(figures.map(figure));

function provenanceSections(usedInputs) {
  const { run } = data;
  const inputs = usedInputs.map((input) => [input.file, input.role, [input.summary, ...input.notes].join("\n")]);
  section("What was read", "Every row of each file is used, or counted here with its reason.", table({ columns: ["file", "role", "read and left out"], rows: inputs }));
  const settings = Object.entries(run.settings).filter(([, value]) => value !== null);
  const transforms = Object.entries(run.transforms).map(([view, transform]) => [`transform of ${view}`, transform]);
  section(
    "Settings and inputs",
    `Run ${run.id}, made ${run.created.slice(0, 10)} by omilink ${run.version}.`,
    table({ columns: ["setting", "value"], rows: [...settings, ...transforms].map(([key, value]) => [key, typeof value === "number" ? String(value) : value]) }),
    table({ title: "SHA-256 of each input", columns: ["file", "hash"], rows: usedInputs.map((input) => [input.file, input.sha256]) }),
  );
  section("Methods", "For a manuscript.", element("p", {}, data.methods));
}
