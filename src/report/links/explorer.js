
// One choice of feature, with the filters, drives the table, the plot and the network.

const MOST_SUGGESTIONS = 12;
const MOST_LINKED_MODULES = 3;

// A feature's name, which chooses it when pressed and can be copied.
function featureLink(feature, choose) {
  const onclick = (event) => {
    event.preventDefault();
    choose(feature);
  };
  return element("a", { href: "#search", title: feature.id, draggable: false, onclick }, feature.label);
}

const withCommas = (nodes) => nodes.flatMap((node, k) => (k > 0 ? [", ", node] : [node]));

function aboutFeature(feature) {
  const held = feature.links.length;
  const inferred = feature.links.filter((link) => link.status === "inferred").length;
  const sentences = [`${feature.label} (${feature.view.name}) has ${counted(feature.kept, "kept link")}.`];
  if (held < feature.kept) sentences.push(`This page holds only the best ${held}; links.tsv has them all.`);
  const candidates = feature.links.filter((link) => link.status === "candidate").length;
  if (held > 0) sentences.push(`Inferred: ${inferred}. Candidates: ${candidates}.`);
  sentences.push(...feature.follows);
  if (data.run.metrics.passing > data.run.metrics.inferred) sentences.push("The run kept only each feature's best links, so more may pass.");
  if (held === 0 || data.run.metrics.passing > data.run.metrics.inferred) sentences.push("“omilink export pairs RUN --all --feature ID” ranks all of its pairs.");
  if (feature.module) sentences.push(aboutModule(feature.module));
  return sentences.join(" ");
}

function aboutModule(module) {
  const named = ({ number, members }) => `module ${number} (${members.slice(0, 3).map((member) => member.feature.label).join(", ")}${members.length > 3 ? ", ..." : ""})`;
  const pairs = data.results.moduleLinks.map(({ source, target }) => [modules[source], modules[target]]);
  const linked = pairs.filter((pair) => pair.includes(module)).slice(0, MOST_LINKED_MODULES).map((pair) => named(pair.find((one) => one !== module)));
  return `It is in ${named(module)}${linked.length > 0 ? `, which is linked to ${linked.join("; ")}` : ""}.`;
}

// What became of each known partner, the most correlated first.
function knownPartners(feature) {
  if (!feature?.known.length) return [];
  const pairs = [...feature.known].sort((a, b) => Math.abs(b.correlation) - Math.abs(a.correlation));
  const cells = (pair) => [cell("td", partnerOf(feature, pair).label), cell("td", formatCorrelation(pair.correlation), true), cell("td", `They ${pair.verdict.words}.`)];
  const heads = element("tr", {}, [`known partner of ${feature.label}`, "correlation", "what became of it"].map((title) => cell("th", title)));
  return [element("div", { className: "scroll tall" }, element("table", {}, heads, pairs.map((pair) => element("tr", {}, cells(pair)))))];
}

function whyLikely(link) {
  if (link.reasons.length === 0) return [];
  const alone = link.own_probability === null ? "" : `The measurements alone give a probability of ${format(link.own_probability)}. `;
  const reasons = element("ul", {}, link.reasons.map((reason) => element("li", {}, reason)));
  return [element("div", { id: "support", className: "note" }, `${alone}Its prior odds were raised:`, reasons)];
}

class Explorer {
  // The texts of the box that Back returns to, and the one that it holds now.
  earlier = [];
  settled = "";
  box = element("input", { type: "search", id: "search", placeholder: "a name or an id", oninput: () => this.show(), onchange: () => this.settle() });
  back = element("button", { id: "back", onclick: () => this.goBack() }, "Back");
  about = element("p", { id: "about", ariaLive: "polite" });
  plotted = element("div", { id: "plot" });
  network = element("div", { id: "network", tabIndex: -1 });
  known = element("div", { id: "known-partners" });
  table = new LinkTable((link) => this.showLink(link));
  filters = LINK_FILTERS.map(([name, choices]) => {
    const tests = choices.map(([, test]) => test);
    const options = ["any", ...choices.map(([choice]) => choice)].map((choice) => element("option", {}, choice));
    const select = element("select", { id: name, onchange: () => this.show() }, options);
    const passes = (link) => select.selectedIndex === 0 || tests[select.selectedIndex - 1](link);
    return { node: element("label", {}, `${name} `, select), select, passes };
  });

  constructor() {
    this.table.node.append(this.known);
  }

  controls() {
    const showAll = () => {
      this.filters.forEach(({ select }) => (select.selectedIndex = 0));
      this.type("");
    };
    const all = element("button", { id: "all", onclick: showAll }, "All links");
    return element("div", { className: "controls" }, element("label", {}, "Feature ", this.box), this.back, all, this.filters.map(({ node }) => node));
  }

  settle() {
    if (this.box.value !== this.settled) this.earlier.push(this.settled);
    this.settled = this.box.value;
  }

  type(text) {
    this.box.value = text;
    this.settle();
    this.show();
  }

  goBack() {
    this.settle();
    this.settled = this.earlier.pop() ?? "";
    this.box.value = this.settled;
    this.show();
  }

  // From a name anywhere on the page.
  choose = (feature) => {
    this.type(feature.label);
    this.box.focus();
  };

  passes = (link) => this.filters.every((filter) => filter.passes(link));

  show() {
    const text = this.box.value.trim();
    const { exact, alike } = lookUp(text);
    const meant = exact.length > 0 ? exact : alike;
    const own = text ? distinct(meant.flatMap((feature) => feature.links)).sort((a, b) => a.rank - b.rank) : links;
    const shown = own.filter(this.passes);
    this.feature = exact.length === 1 ? exact[0] : undefined;
    this.back.disabled = this.earlier.length === 0 && text === "";
    const filtered = shown.length < own.length ? ` The filters leave ${shown.length} of ${own.length}.` : "";
    this.about.replaceChildren(...this.describe(text, exact, alike), filtered);
    this.table.show(shown);
    this.known.replaceChildren(...knownPartners(this.feature));
    // Nothing is drawn for a name that is only like the one that was typed, until its row is pressed.
    this.showLink(text && exact.length === 0 ? undefined : shown[0]);
  }

  describe(text, exact, alike) {
    const { kept } = data.results.links;
    const listed = (some) => [...withCommas(some.slice(0, MOST_SUGGESTIONS).map((one) => featureLink(one, this.choose))), some.length > MOST_SUGGESTIONS ? " and more." : "."];
    if (!text) return [links.length < kept ? `The best ${links.length} of the ${kept} kept links; links.tsv has them all.` : `All ${kept} kept links.`];
    if (exact.length > 1) return [`${exact.length} features are called “${text}”: `, ...listed(exact)];
    if (exact.length === 1) return [aboutFeature(exact[0]), ...(alike.length > 0 ? [" Similar names: ", ...listed(alike)] : [])];
    const none = `No feature of this run is called “${text}”.`;
    return alike.length > 0 ? [`${none} The table has the links of those that contain it: `, ...listed(alike)] : [none];
  }

  showLink(link) {
    this.table.mark(link);
    this.plotted.replaceChildren(...(link ? this.linkDetails(link) : []));
    if (!link) return this.network.replaceChildren("Choose a feature that has links, or a row.");
    const centre = this.feature ?? link.a;
    const recentre = (feature) => {
      this.type(feature.label);
      this.network.focus();
    };
    this.network.replaceChildren(figure(networkFigure(centre, centre.links.filter(this.passes), recentre)));
  }

  linkDetails(link) {
    const end = (feature) => {
      const id = feature.id === feature.label ? [] : [", id ", element("code", {}, feature.id)];
      return element("p", { className: "note" }, "Links of ", featureLink(feature, this.choose), id);
    };
    const unplotted = "The page has no room for this pair's measurements. “omilink explain RUN A B” gives its evidence.";
    const verdict = element("p", {}, `${link.a.label} and ${link.b.label} ${link.verdict.words}.`);
    return [canPlot(link) ? figure(linkFigure(link)) : element("p", {}, unplotted), verdict, ...(link.effects ? [figure(forestFigure(link))] : []), ...whyLikely(link), end(link.a), end(link.b)];
  }
}
