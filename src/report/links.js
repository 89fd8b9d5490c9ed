
// The page of a BayReL run.

const { views, features, blocks, modules, moduleLinks, findings, sides } = data.results;
const isDirect = data.run.settings.links !== "associated";
// The names of the two groups of a contrast.
const groups = data.run.settings.by?.slice(1);
const links = data.results.links.map(([rank, a, b, ...values]) => {
  const link = Object.fromEntries(data.results.columns.map((name, j) => [name, values[j]]));
  // A direct link has the sign of what is left beyond the hidden factors.
  const effect = isDirect ? link.specific_correlation : link.correlation;
  return { ...link, rank, a: features[a], b: features[b], effect, inferred: link.status === "inferred", known: link.learned_from ? "(given)" : link.known };
});
const [POSITIVE, NEGATIVE] = ["#D55E00", "#0072B2"];
const PAGE_ROWS = 14;
const SPOKES = 20;
const viewColour = (feature) => ["#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#6A51A3", "#8C564B"][feature.view % 6];
const isAbout = (feature, text) => feature.id.toLowerCase().includes(text) || feature.name.toLowerCase().includes(text);

function unpack({ values, range: [low, high] }) {
  const digit = (place) => "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/".indexOf(values[place]);
  return Array.from({ length: values.length / 2 }, (_, s) => (digit(2 * s) < 0 ? NaN : low + ((64 * digit(2 * s) + digit(2 * s + 1)) / 4095) * (high - low)));
}

function scatter(link) {
  const [xs, ys] = [unpack(link.a), unpack(link.b)];
  const pointsOf = (side) => xs.map((x, s) => [x, ys[s]]).filter((point, s) => !point.some(Number.isNaN) && (!groups || sides[s] === side));
  const axis = ({ name, view }) => `${shorten(name, 26)} (${views[view].name}${views[view].transform === "none" ? "" : ", " + views[view].transform})`;
  const title = `probability ${format(link.probability)}, correlation ${link.correlation.toFixed(2)}`;
  const clouds = groups
    ? groups.map((group, side) => ({ name: `${group}: ${[link.correlation_a, link.correlation_b][side].toFixed(2)}`, points: pointsOf(side), colour: colour(side) }))
    : [{ points: pointsOf(), colour: link.effect < 0 ? NEGATIVE : POSITIVE }];
  const series = clouds.map((cloud) => ({ ...cloud, dots: true, line: false }));
  return figure("link", plot({ title, x: axis(link.a), y: axis(link.b), series, width: 340, height: 360 }));
}

// The chosen feature in the middle, its partners around it, and beyond them what they share most.
function network(centre, recentre) {
  const partnersOf = (feature) => links.filter((link) => link.a === feature || link.b === feature).map((link) => ({ link, other: link.a === feature ? link.b : link.a }));
  const inner = partnersOf(centre).slice(0, SPOKES);
  const further = new Map();
  inner.forEach(({ other: partner }, place) => {
    for (const { link, other } of partnersOf(partner).filter((next) => next.link.inferred && next.other !== centre && !inner.some((near) => near.other === next.other))) {
      further.set(other, [...(further.get(other) || []), { link, place }]);
    }
  });
  const outer = [...further].filter(([, ties]) => ties.length > 1).sort((a, b) => b[1].length - a[1].length).slice(0, 14);
  const [width, height] = [1000, Math.max(220, 26 * Math.max(inner.length, outer.length) + 30)];
  const column = (x, count) => (place) => [x, 15 + ((place + 0.5) / count) * (height - 30)];
  const [middle, innerPlace, outerPlace] = [[170, height / 2], column(440, inner.length), column(800, outer.length)];
  const svg = canvas(width, height);
  const tie = ([x0, y0], [x1, y1], link, opacity) => {
    const d = `M${x0} ${y0}C${(x0 + x1) / 2} ${y0} ${(x0 + x1) / 2} ${y1} ${x1} ${y1}`;
    const style = { stroke: link.effect < 0 ? NEGATIVE : POSITIVE, "stroke-width": 0.5 + 4 * Math.abs(link.effect), "stroke-dasharray": link.inferred ? "none" : "4 4" };
    svg.append(shape("path", { d, fill: "none", opacity, ...style }, shape("title", {}, `probability ${format(link.probability)}, correlation ${link.correlation}`)));
  };
  const node = (feature, [x, y], radius, isKnown) => {
    const text = shorten(feature.name, 21) + (isKnown ? " (known)" : "");
    const name = feature === centre ? label(text, x - 18, y + 4, "end", { "font-weight": "bold" }) : label(text, x + 12, y + 4, "start", { stroke: "#fff", "stroke-width": 4, "paint-order": "stroke" });
    const group = shape("g", { class: "node" }, shape("title", {}, feature.id), shape("circle", { cx: x, cy: y, r: radius, fill: viewColour(feature), stroke: "#fff" }), name);
    group.onclick = () => recentre(feature);
    svg.append(group);
  };
  outer.forEach(([, ties], k) => ties.forEach(({ link, place }) => tie([innerPlace(place)[0] + 130, innerPlace(place)[1]], outerPlace(k), link, 0.22)));
  inner.forEach(({ link }, place) => tie(middle, innerPlace(place), link, 0.85));
  outer.forEach(([feature], k) => node(feature, outerPlace(k), 7));
  inner.forEach(({ link, other }, place) => node(other, innerPlace(place), 8, link.known && !link.known.startsWith("(")));
  node(centre, middle, 13);
  const legend = [...views.map((view, index) => ({ name: view.name, colour: viewColour({ view: index }) })), { name: "positive link", colour: POSITIVE }, { name: "negative link", colour: NEGATIVE }];
  return figure("network", addLegend(svg, legend, 20));
}

function linkSections() {
  const columns = [
    ["rank", (link) => link.rank], ["source", (link) => link.a.name], ["target", (link) => link.b.name], ["probability", (link) => link.probability],
    ["q-value", (link) => link.q_value], [groups ? "difference" : "specific", (link) => link.specific_correlation],
    ...(groups ? [[groups[0], (link) => link.correlation_a], [groups[1], (link) => link.correlation_b]] : [["correlation", (link) => link.correlation]]),
    isDirect && !data.run.settings.learn_from ? ["signal", (link) => link.signal ?? ""] : ["affinity", (link) => link.affinity],
    ["status", (link) => link.status], ["known", (link) => link.known],
  ];
  const state = { sortBy: 0, direction: 1, page: 0, chosen: links[0] };
  const [head, body, count, plotted, drawn] = ["tr", "tbody", "span", "div", "div"].map((tag) => element(tag));
  const search = element("input", { type: "search", id: "search", placeholder: "Search features", oninput: () => show({ page: 0 }) });
  const filters = { "all links": () => true, inferred: (link) => link.inferred, known: (link) => link.known, "in no database": (link) => !link.known, negative: (link) => link.effect < 0 };
  if (links.some((link) => link.same_feature)) {
    columns.push(["same feature", (link) => (link.same_feature ? "yes" : "")]);
    Object.assign(filters, { "same feature": (link) => link.same_feature, "other features": (link) => !link.same_feature });
  }
  const filter = element("select", { onchange: () => show({ page: 0 }) }, Object.keys(filters).map((name) => element("option", {}, name)));
  const find = element("input", { type: "search", id: "centre", placeholder: "Centre on a feature" });
  const recentre = (feature) => drawn.replaceChildren(network(feature, recentre));
  find.oninput = () => {
    const text = find.value.trim().toLowerCase();
    const found = features.find((feature) => feature.name.toLowerCase() === text) || features.find((feature) => isAbout(feature, text));
    if (found) recentre(found);
  };
  function choose(link) {
    show({ chosen: link });
    plotted.replaceChildren(scatter(link));
    recentre(link.a);
  }
  function show(changes) {
    Object.assign(state, changes);
    const [words, key] = [search.value.toLowerCase().split(/\s+/), columns[state.sortBy][1]];
    const shown = links.filter((link) => filters[filter.value](link) && words.every((word) => isAbout(link.a, word) || isAbout(link.b, word)));
    shown.sort((a, b) => state.direction * (key(a) < key(b) ? -1 : key(a) > key(b) ? 1 : 0));
    state.page = Math.max(0, Math.min(state.page, Math.ceil(shown.length / PAGE_ROWS) - 1));
    const rows = shown.slice(state.page * PAGE_ROWS, (state.page + 1) * PAGE_ROWS);
    head.replaceChildren(...columns.map(([name, value], j) => {
      const title = cell("th", name + (j === state.sortBy ? (state.direction > 0 ? " ▲" : " ▼") : ""), typeof value(links[0]) === "number");
      return Object.assign(title, { onclick: () => show({ sortBy: j, direction: j === state.sortBy ? -state.direction : 1, page: 0 }) });
    }));
    body.replaceChildren(...rows.map((link) => {
      const properties = { className: link === state.chosen ? "chosen" : "", title: `${link.a.id}\n${link.b.id}`, onclick: () => choose(link) };
      return element("tr", properties, columns.map(([, value]) => cell("td", value(link))));
    }));
    count.textContent = shown.length > 0 ? `${state.page * PAGE_ROWS + 1} to ${state.page * PAGE_ROWS + rows.length} of ${shown.length}` : "No link matches";
  }
  const turn = (text, step) => element("button", { onclick: () => show({ page: state.page + step }) }, text);
  const [samples, allSamples] = data.results.plotted;
  section(
    "Links",
    "Click a row for its measurements, or a heading to sort. " +
      (groups ? "Each group's column is the rank correlation within it. Difference is the correlation with the interaction," : "Specific is the correlation") +
      " beyond the hidden factors" +
      (isDirect ? " and the other partners, and gives the link's sign. Rows with one signal are rivals that the data cannot tell apart. " : ". ") +
      (links.length < data.results.kept ? `This page holds ${links.length} of the ${data.results.kept} kept links; links.tsv has them all. ` : "") +
      (samples < allSamples ? `Plots show ${samples} of the ${allSamples} samples. ` : "") +
      (isDirect || data.run.settings.covariates.length > 0 ? "Plots show values before adjustment." : ""),
    sideBySide(
      element("div", { className: "grow" },
        element("div", { className: "controls" }, search, filter, turn("Previous", -1), turn("Next", 1), count),
        element("div", { className: "scroll" }, element("table", { className: "links" }, element("thead", {}, head), body))),
      plotted,
    ),
  );
  section("Network", "A feature, its best partners, and the features that share most of them. Click any to centre on it. Dashed links are candidates.", element("div", { className: "controls" }, find), drawn);
  choose(links[0]);
}

function moduleSection() {
  const signed = ([name, loading], length) => (loading < 0 ? "−" : "") + shorten(name, length);
  const membersOf = (place) => {
    const { members, view, tracks } = modules[place];
    const closest = members.slice(0, 5).map((member) => signed(member, 20)).join(", ");
    const summary = element("summary", {}, `${place + 1}: ${members.length} ${views[view].name}${tracks ? `, tracking ${tracks}` : ""}`, element("br"), closest);
    return element("td", {}, element("details", { className: "module" }, summary, members.map((member) => signed(member, Infinity)).join(", ")));
  };
  const grid = (titles, rows) => element("div", { className: "scroll tall" }, element("table", {}, element("tr", {}, titles.map((title) => cell("th", title))), rows));
  const linked = moduleLinks.map((link) => element("tr", {}, membersOf(link.source), membersOf(link.target), cell("td", link.correlation), cell("td", link.probability)));
  const all = modules.map((_, place) => element("tr", {}, membersOf(place)));
  section(
    "Modules",
    "A module is a group of one view's features that follow one signal. A member marked − falls as the others rise. Click a module for all of its members.",
    linked.length > 0 ? grid(["module", "linked module", "correlation", "probability"], linked) : [],
    grid(["all modules, largest first"], all),
  );
}

// A replication or an enrichment.
function findingSection({ title, summary, columns, rows, all }) {
  const cut = rows.length < all ? ` The first ${rows.length} of ${all} rows follow.` : "";
  section(title, summary.join(" ") + cut, rows.length > 0 ? element("div", { className: "tall finding" }, table({ columns, rows })) : []);
}

function shuffleFigure(block) {
  const points = (counts) => counts.map((count, k) => [(k + 0.5) * block.width, count]).filter((point) => point[1] > 0);
  const series = [{ name: "real samples", points: points(block.real), colour: COLOURS[0] }, { name: "shuffled samples", points: points(block.shuffled), colour: GREY }];
  return figure("shuffles", plot({ title: block.views.map((view) => views[view].name).join(" and "), x: "|z| of the pair (the last bin holds all beyond)", y: "pairs", series, logY: true, width: 360 }));
}

function recoveryFigure({ columns, rows }, known) {
  const densities = columns.map((name, j) => [j, Number(name.split("@")[1])]).filter(([, density]) => density > 0);
  const series = rows.filter((row) => row[0] === known).map((row, k) => ({
    name: row[1], points: densities.map(([j, density]) => [100 * density, row[j]]), colour: row[1] === "chance" ? GREY : colour(k), dashed: row[1] === "chance", dots: row[1] !== "chance",
  }));
  return figure("recovery", plot({ title: known, x: "% of all pairs called", y: "% of known links found", series }));
}

if (links.length > 0) linkSections();
findings.forEach(findingSection);
if (modules.length > 0 && !groups) moduleSection();
if (blocks.length > 0) {
  section("Real against shuffled", "Where the real curve lies above the shuffled one, there are more strong pairs than chance gives.", sideBySide(blocks.map(shuffleFigure)));
}
const recovery = tableOf("recovery");
if (recovery) {
  section(
    "Recovery of known links",
    "Databases favour well-studied features, so prior degree alone can look good. The matched AUROC takes that away.",
    sideBySide([...new Set(recovery.rows.map((row) => row[0]))].map((known) => recoveryFigure(recovery, known))),
    ["shortlist", "recovery", "exclusive_groups"].map(tableOf).filter(Boolean).map(table),
  );
}
trainingSection(data.results.curves, "The loss of each fit on a fixed sample of nodes and edges.");
provenanceSections();
