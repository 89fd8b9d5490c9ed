// The section of a combined run.

function cohortSection() {
  const first = links.find((link) => link.effects);
  if (!first) return;
  const forest = element("div", { id: "forest" }, figure(forestFigure(first)));
  const choose = (link) => forest.replaceChildren(figure(forestFigure(link)));
  const matching = element("ul", {}, (data.run.matching ?? []).map((line) => element("li", {}, line)));
  section(
    "Cohorts",
    "Press a row for its forest plot. The table of links draws one for any other pair.",
    sideBySide(element("div", { id: "grid" }, figure(gridFigure(choose))), forest),
    element("details", {}, element("summary", {}, "How features and samples were matched"), matching),
  );
}
