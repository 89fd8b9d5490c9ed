
// The table of links: its columns and filters, and sorting and paging by mouse or keyboard.

const PAGE_ROWS = 15;

const correlationColumn = (name, key, meaning) => ({ name, meaning, value: (link) => link[key], text: formatCorrelation, isNumber: true });
const numberColumn = (name, key, meaning) => ({ name, meaning, value: (link) => link[key], isNumber: true });
const isUsedColumn = (column) => links.some((link) => column.value(link));

function effectColumns() {
  if (groups) {
    return [
      correlationColumn("difference", "specific_correlation", `Positive where the link is more positive in ${groups[0]} than in ${groups[1]}.`),
      ...["correlation_a", "correlation_b"].map((key, side) => correlationColumn(groups[side], key, "The rank correlation within this group.")),
    ];
  }
  const specific = isDirect ? "broad differences between samples and the other partners are allowed for. It gives the sign." : "broad differences between samples are allowed for.";
  return [
    correlationColumn("correlation", "correlation", `Of the two as measured, given any covariates.${isDirect ? "" : " It gives the sign."}`),
    correlationColumn("specific correlation", "specific_correlation", `What is left once ${specific}`),
  ];
}

const LINK_COLUMNS = [
  numberColumn("rank", "rank", "The place among all kept links, best first."),
  { name: "feature", meaning: "One end of the link. The order says nothing of cause.", value: (link) => link.a.label },
  { name: "partner", meaning: "The other end.", value: (link) => link.b.label },
  numberColumn("probability", "probability", "That the link is real: of those at 0.9, nine in ten are. It does not say how strong."),
  ...[numberColumn("alone", "own_probability", "The probability from the pair's own measurements, with the same prior odds for every pair.")].filter(isUsedColumn),
  numberColumn("q-value", "q_value", "The expected share of false links in the whole list down to this one."),
  ...effectColumns(),
  isDirect && !data.run.settings.learn_from
    ? numberColumn("signal", "signal", "Links with the same number are rivals that the data cannot tell apart. One of them is probably the link.")
    : numberColumn("affinity", "affinity", "BayReL's own score, from the two features' places in their networks."),
  { name: "status", meaning: "An inferred link passes the false discovery rate. A candidate does not, and is often chance. The status module is for one of a feature's many partners that are one finding.", value: (link) => link.status },
  ...[
    { name: "support", meaning: "What raised the pair's prior odds most. Choose the row for all of its reasons.", value: (link) => link.support.split(";")[0] },
    { name: "known", meaning: "The study's databases that hold the pair. A given pair was told to the run.", value: (link) => (link.learned_from ? "(given)" : link.known) },
    { name: "same feature", meaning: "The two ends are one feature in two views.", value: (link) => link.same_feature },
  ].filter(isUsedColumn),
];

// For each filter, its choices as [name, test]. Those that could change nothing are left out.
const LINK_FILTERS = Object.entries({
  view: comparedViews.length > 2 ? comparedViews.map((view) => [view.name, (link) => link.a.view === view || link.b.view === view]) : [],
  sign: [["positive", (link) => link.effect > 0], ["negative", (link) => link.effect < 0]],
  status: ["inferred", "candidate", ...(links.some((link) => link.status === "module") ? ["module"] : [])].map((status) => [status, (link) => link.status === status]),
  known: [["in a database", (link) => link.known], ["in none", (link) => !link.known && !link.learned_from]],
  ends: links.some((link) => link.same_feature) ? [["the same feature", (link) => link.same_feature], ["two features", (link) => !link.same_feature]] : [],
}).filter(([, choices]) => choices.length > 0);

class LinkTable {
  links = [];
  sortedBy = LINK_COLUMNS[0];
  direction = 1;
  page = 0;
  body = element("tbody");
  count = element("span", { id: "count" });

  // `onChoice` is given the link of a row that is pressed.
  constructor(onChoice) {
    this.onChoice = onChoice;
    this.heads = LINK_COLUMNS.map((column) => {
      const button = element("button", { className: "plain", title: column.meaning, onclick: () => this.sortBy(column) }, column.name);
      return element("th", { className: column.isNumber ? "number" : "" }, button);
    });
    const turn = (text, step) => element("button", { onclick: () => this.turnTo(this.page + step) }, text);
    const grid = element("table", { className: "links" }, element("thead", {}, element("tr", {}, this.heads)), this.body);
    const pages = element("div", { className: "controls" }, turn("Previous", -1), turn("Next", 1), this.count);
    this.node = element("div", { className: "grow" }, element("div", { className: "scroll" }, grid), pages);
  }

  show(shown) {
    const { value } = this.sortedBy;
    const order = (a, b) => (value(a) < value(b) ? -1 : value(a) > value(b) ? 1 : 0);
    this.links = [...shown].sort((a, b) => this.direction * order(a, b) || a.rank - b.rank);
    const way = this.direction > 0 ? "ascending" : "descending";
    this.heads.forEach((head, j) => head.setAttribute("aria-sort", LINK_COLUMNS[j] === this.sortedBy ? way : "none"));
    this.turnTo(0);
  }

  sortBy(column) {
    this.direction = column === this.sortedBy ? -this.direction : 1;
    this.sortedBy = column;
    this.show(this.links);
  }

  turnTo(page) {
    this.page = Math.max(0, Math.min(page, Math.ceil(this.links.length / PAGE_ROWS) - 1));
    const first = this.page * PAGE_ROWS;
    this.onPage = this.links.slice(first, first + PAGE_ROWS);
    this.body.replaceChildren(...this.onPage.map((link) => this.row(link)));
    this.count.textContent = this.links.length > 0 ? `${first + 1} to ${first + this.onPage.length} of ${this.links.length}` : "No rows";
    this.mark(this.chosen);
  }

  mark(link) {
    this.chosen = link;
    this.onPage.forEach((own, k) => this.body.rows[k].classList.toggle("chosen", own === link));
  }

  row(link) {
    const cells = LINK_COLUMNS.map(({ value, text = format, isNumber = false }) => cell("td", text(value(link)), isNumber));
    const row = pressable(element("tr", {}, cells), () => this.onChoice(link));
    row.addEventListener("keydown", (event) => {
      const neighbour = { ArrowDown: row.nextSibling, ArrowUp: row.previousSibling }[event.key];
      if (!neighbour) return;
      event.preventDefault();
      neighbour.focus();
      neighbour.click();
    });
    return row;
  }
}
