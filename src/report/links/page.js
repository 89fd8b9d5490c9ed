
// The page of a BayReL run.

const explorer = new Explorer();

function linkSections() {
  const meanings = LINK_COLUMNS.flatMap(({ name, meaning }) => [element("dt", {}, name), element("dd", {}, meaning)]);
  section(
    "Links",
    "Choose a feature for its links and network, a row for its measurements, or a heading to sort.",
    explorer.controls(),
    explorer.about,
    sideBySide(explorer.table.node, explorer.plotted),
    element("details", {}, element("summary", {}, "What the columns mean"), element("dl", {}, meanings)),
  );
  section("Network", "The chosen feature, or that of the chosen row, under the same filters. Press a node to choose it.", explorer.network);
  explorer.show();
}

// Its members are listed when it is first opened, since a page may name thousands of modules.
function moduleCell({ number, view, members, tracks, isOfPartners }) {
  const sign = (member) => (member.falls ? "−" : "");
  const closest = members.slice(0, 5).map((member) => sign(member) + member.feature.label).join(", ");
  const heading = `${number}: ${members.length} ${view.name}${tracks ? `, tracking ${tracks}` : ""}${isOfPartners ? ", the partners of one feature" : ""}`;
  const list = element("p", { className: "members" });
  const member = (own) => element("span", {}, sign(own), links.length > 0 ? featureLink(own.feature, explorer.choose) : own.feature.label);
  const fill = () => list.hasChildNodes() || list.append(...withCommas(members.map(member)));
  return element("td", {}, element("details", { className: "module" }, element("summary", { onclick: fill }, heading, element("br"), closest), list));
}

function moduleSection() {
  const grid = (titles, rows) => element("div", { className: "scroll tall" }, element("table", {}, element("tr", {}, titles.map((title) => cell("th", title))), rows));
  const linkRow = ({ source, target, correlation, probability }) =>
    element("tr", {}, moduleCell(modules[source]), moduleCell(modules[target]), cell("td", formatCorrelation(correlation), true), cell("td", probability));
  const { moduleLinks } = data.results;
  section(
    "Modules",
    "A module is a group of one view's features that vary together. A member marked − falls as the others rise. Open a module for all of its members.",
    moduleLinks.length > 0 ? grid(["module", "linked module", "correlation", "probability"], moduleLinks.map(linkRow)) : [],
    grid(["all modules, largest first"], modules.map((module) => element("tr", {}, moduleCell(module)))),
  );
}

// The answer to a later question, such as a replication.
function findingSection(finding) {
  const { title, summary, columns, rows, all } = finding;
  const heading = (name) => words(name.replace(/^(exposure|mediator)_name$/, "$1"));
  const cut = rows.length < all ? ` The first ${rows.length} of ${all} rows follow.` : "";
  const listed = element("div", { className: "tall finding", tabIndex: 0 }, table({ columns: columns.map(heading), rows }));
  section(title, summary.join(" ") + cut, figureRow(findingFigures(finding)), rows.length > 0 ? listed : []);
}

function recoverySection() {
  const titles = {
    shortlist: "How often the top of each ranking is known",
    recovery: "How many of the known links each ranking finds among all pairs",
    exclusive_groups: "The same, while two groups that exclude each other are kept apart",
  };
  const tables = Object.keys(titles).map(tableOf).filter(Boolean);
  section(
    "Recovery of known links",
    "Databases favour well-studied features, so a ranking by popularity alone can look good. The AUROC at equal popularity takes that away.",
    figureRow(recoveryFigures()),
    tables.map(({ key, columns, rows }) => table({ title: titles[key], columns: columns.map(words), rows })),
  );
}

if (links.length > 0) linkSections();
storySections();
cohortSection();
data.results.findings.forEach(findingSection);
if (modules.length > 0 && !groups) moduleSection();
if (data.results.shuffles.length > 0) {
  const note = "Where the real curve lies above the shuffled one, there are more strong pairs than chance gives.";
  section("Real against shuffled", note, figureRow(data.results.shuffles.map(shuffleFigure)));
}
if (tableOf("recovery")) recoverySection();
const notes = element("ul", {}, data.run.summary.map((line) => element("li", {}, line)));
section("Training", "With the notes that the command printed.", sideBySide(figure(lossFigure()), element("div", { className: "grow" }, notes)));
provenanceSections(data.run.inputs);
