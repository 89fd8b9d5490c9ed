
// The page of a DeepIMV run.

const { task, target, metric, views, samples, sampleCount } = data.results;
const UNIT = { xRange: [0, 1], yRange: [0, 1.02], height: 380 };
const diagonal = (low, high) => ({ points: [[low, low], [high, high]], colour: GREY, dashed: true });

// What the columns of the tables and exports are called on the page.
const HEADINGS = {
  auroc: "AUROC", brier: "Brier score", r_squared: "R²", mean_r_squared: "mean R²", rmse: "RMSE",
  with_exactly: "those with exactly so many", with_at_most: "all, cut down to so many", loss_without: "lost without it",
  low: "from", high: "to", difference_low: "from", difference_high: "to", size: "mean size",
};

function words(key) {
  if (Object.hasOwn(HEADINGS, key)) return HEADINGS[key];
  if (key.startsWith("p_")) return `probability of ${key.slice(2)}`;
  if (key.startsWith("called_")) return `called ${key.slice(7)}`;
  if (key.startsWith("survival_")) return `free of the event at ${key.slice(9)}`;
  if (key === `${metric}_low`) return `${words(metric)} from`;
  if (key === `${metric}_high`) return "to";
  return key.replaceAll("_", " ");
}

function shownTable(key) {
  const found = tableOf(key);
  if (!found) return [];
  const rows = key === "intervals" ? found.rows.map(([name, ...figures]) => [words(name), ...figures]) : found.rows;
  return table({ title: found.title.replaceAll(metric, words(metric)), columns: found.columns.map(words), rows });
}

// The rows of a table as objects, by column.
function records(key) {
  const { columns = [], rows = [] } = tableOf(key) ?? {};
  return rows.map((row) => Object.fromEntries(columns.map((name, j) => [name, row[j]])));
}

// A figure whose file is named after the target and its own title.
function titled(draw, options) {
  return figure(`${target} ${options.title}`.replace(/[^\p{L}\p{N}]+/gu, "-"), draw(options));
}

// A box in which one of the `ids` is typed or picked. `show` gives what appears below it, from the id's position.
function chooser(name, ids, show, first = 0) {
  const shown = element("div", { id: `${name}-shown` });
  const options = element("datalist", { id: `${name}-ids` }, ids.map((value) => element("option", { value })));
  const box = element("input", { id: name, type: "search", value: ids[first], size: 32 });
  box.setAttribute("list", options.id);
  box.oninput = () => {
    const typed = box.value.trim().toLowerCase();
    const places = [ids.indexOf(box.value), ids.findIndex((id) => id.toLowerCase() === typed), ids.findIndex((id) => id.toLowerCase().includes(typed))];
    const place = places.find((found) => found >= 0);
    shown.replaceChildren(...(place === undefined ? [`No ${name} on this page matches.`] : [show(place)].flat()));
  };
  box.oninput();
  return [element("label", { className: "controls" }, `Look up a ${name}:`, box, options), shown];
}

function sampleNote(text) {
  if (samples.length === sampleCount) return text;
  return `${text} The page holds ${samples.length} of the ${sampleCount} samples; omilink export predictions has all.`;
}

function survivalFigure({ name, survival }) {
  const series = survival.map((steps, k) => ({
    name: ["lower half of risk", "higher half of risk"][k],
    colour: colour(k),
    steps: true,
    points: [[0, 1], ...steps.map(([time, share]) => [time, share])],
    marks: steps.filter(([, , , censored]) => censored > 0).map(([time, share]) => [time, share]),
    countAt: (tick) => steps.reduce((sum, [time, , events, censored]) => sum + (time >= tick ? events + censored : 0), 0),
  }));
  const longest = Math.max(1e-9, ...survival.map((steps) => steps.at(-1)?.[0] ?? 0));
  return titled(plot, { title: name, x: target, y: "share without the event", series, xRange: [0, longest], yRange: [0, 1.02], counts: "at risk" });
}

function fitFigure(title, name, points, fill) {
  const series = [diagonal(...extent(points.flat())), { points, colour: fill, dots: true, line: false }];
  return titled(plot, { title, x: `predicted ${name}`, y: `observed ${name}`, series, width: 360 });
}

function performanceFigures() {
  const { methods, classCurves, projections } = data.results;
  if (task === "survival") return methods.map(survivalFigure);
  if (task === "regression") return methods.map(({ name, fit }, k) => fitFigure(name, target, fit, colour(k)));
  const curves = (kind, style) => methods.map((method, k) => ({ name: method.name, points: method[kind], colour: colour(k), ...style })).reverse();
  const roc = (title, series) => titled(plot, { title, x: "false positive rate", y: "true positive rate", series: [diagonal(0, 1), ...series], ...UNIT });
  const pooled = task === "binary" ? "" : ", all classes pooled";
  const byClass = classCurves.map((points, k) => ({ name: projections.groups[k], points, colour: colour(k) }));
  return [
    roc(`ROC${pooled}`, curves("roc")),
    titled(plot, { title: `Calibration${pooled}`, x: "predicted probability", y: "observed share", series: [diagonal(0, 1), ...curves("calibration", { dots: true })], ...UNIT }),
    ...(byClass.length > 0 ? [roc("ROC of each class against the rest", byClass)] : []),
  ];
}

function viewFigures() {
  const points = records("by_view_count").filter((row) => row.with_at_most !== null).map((row) => [row.views, row.with_at_most]);
  const series = [{ name: "all samples, cut down to at most so many", points, colour: COLOURS[0], dots: true }];
  const items = records("views").slice(0, views.length).map((row, k) => ({ name: row.view, value: row.loss_without ?? 0, colour: colour(k) }));
  return [
    titled(plot, { title: "By number of views", x: "views", y: words(metric), series, wholeX: true }),
    titled(bars, { title: "What leaving a view out costs", x: `${words(metric)} lost`, items }),
  ];
}

function projectionFigures() {
  const { groups, patterns } = data.results.projections;
  const [xRange, yRange] = [0, 1].map((axis) => extent(patterns.flat().map((point) => point[axis])));
  return patterns.map((points, pattern) => {
    const series = groups.map((name, k) => ({ name, points: points.filter((point) => point[2] === k), colour: colour(k), dots: true, line: false }));
    const title = pattern === 0 ? "all observed views" : `${views[pattern - 1]} alone`;
    return titled(plot, { title, x: "component 1", y: "component 2", series, xRange, yRange, width: 360, height: 290 });
  });
}

const arrow = (value) => (value > 0 ? " ↑" : value < 0 ? " ↓" : "");
const viewLegend = views.map((name, k) => ({ name, colour: colour(k) }));

function driverFigure(title, drivers) {
  const name = (driver) => shorten(driver.feature, 24) + arrow(driver.slope) + (driver.class && !title.endsWith(driver.class) ? ` ${shorten(driver.class, 10)}` : "");
  const items = drivers.map((driver) => ({ name: name(driver), value: driver.importance, colour: colour(views.indexOf(driver.view)) }));
  return titled(bars, { title, x: "importance", items, legend: viewLegend });
}

function driverSection() {
  const byClass = records("drivers_by_class");
  const classes = [...new Set(byClass.map((driver) => driver.class))];
  const figures = [
    driverFigure("All views", records("drivers")),
    ...(views.length > 1 && classes.length === 0 ? [driverFigure("The best of each view", records("drivers_by_view"))] : []),
    ...classes.map((name) => driverFigure(`Class ${name}`, byClass.filter((driver) => driver.class === name))),
  ];
  const note = `By their mean contribution (integrated gradients). An arrow says whether higher values raise or lower ${data.results.quantity}.`;
  section("Top features", note, sideBySide(figures));
}

function oneSample(place) {
  const { cells, observed, votes, features, unit } = samples[place];
  const fields = data.results.columns.map((name, j) => [words(name), format(cells[j])]);
  const voteRows = votes.map(([view, ...figures]) => [views[view], ...figures]);
  const tables = element(
    "div",
    {},
    table({ columns: fields[0], rows: [...fields.slice(1), ["observed", format(observed)]] }),
    table({ title: "Each view", columns: ["view", "its prediction alone", "contribution"], rows: voteRows }),
  );
  const items = features.map(([view, feature, score, value]) => ({ name: shorten(feature, 24) + arrow(score), value, colour: colour(view) }));
  const moved = items.length > 0 ? titled(bars, { title: `What moved ${cells[0]}`, x: `added to ${unit}`, items, legend: viewLegend }) : [];
  return sideBySide(tables, moved);
}

function singlePage() {
  if (data.results.methods.length > 0) {
    const note = "On samples that the model did not see, beside linear models on the same inputs." + (task === "survival" ? " A tick marks a censored sample." : "");
    section("Performance", note, sideBySide(performanceFigures()), ["methods", "intervals", "classes", "coverage"].flatMap(shownTable));
  }
  const note = "An arrow says whether the sample's value lies above or below the training mean.";
  section("One sample", sampleNote(note), chooser("sample", samples.map(({ cells }) => cells[0]), oneSample));
  if (data.results.methods.length > 0) {
    section("Which views matter", "An assay whose loss is near zero could be skipped.", sideBySide(viewFigures()), ["by_view_count", "views"].flatMap(shownTable));
    const latent = "Up to 600 held-out samples of the first fold, on the first two principal components of one network's posterior means.";
    section("The latent space", latent, sideBySide(projectionFigures()));
  }
  if (tableOf("drivers")) driverSection();
}

function oneTarget(place) {
  const { id } = data.results.targets[place];
  const heldOut = samples.filter(({ role, observed }) => (role === "out-of-fold" || role === "test") && observed[place] !== null);
  const points = heldOut.map(({ values, observed }) => [values[place], observed[place]]);
  return points.length > 0 ? fitFigure(id, id, points, COLOURS[0]) : `The page has no held-out sample with a value of ${id}.`;
}

function oneProfile(place) {
  const { id, role, unusual, values, observed } = samples[place];
  const scored = data.results.targets.map((one, t) => ({ ...one, t, score: (values[t] - one.mean) / one.deviation }));
  const ranked = scored.filter((one) => one.predictable && one.deviation > 0).sort((a, b) => a.score - b.score);
  const rows = ranked.map((one) => [one.id, values[one.t], one.score, observed[one.t]]);
  const title = `${id} (${role})` + (unusual.length > 0 ? `, which lies far from the training data in ${unusual.join(", ")}` : "");
  return element("div", { className: "tall", tabIndex: 0 }, table({ title, columns: ["target", "prediction", "standard score", "observed"], rows }));
}

function screenPage() {
  const ranked = records("targets").filter((row) => row.correlation !== null);
  if (ranked.length > 0) {
    const points = ranked.map((row) => [row.best_baseline, row.correlation]);
    const dots = (name, predictable, fill) => ({ name, points: points.filter((_, k) => ranked[k].predictable === predictable), colour: fill, dots: true, line: false });
    const series = [diagonal(...extent(points.flat())), dots("predictable", true, COLOURS[0]), dots("not clearly", false, COLOURS[1])];
    const overview = titled(plot, { title: "Correlation of each target", x: "best baseline", y: "DeepIMV", series });
    section("Performance", "On samples that the model did not see.", overview, ["methods", "intervals", "coverage"].flatMap(shownTable));
    const ids = data.results.targets.map(({ id }) => id);
    const all = element("div", { className: "tall", tabIndex: 0 }, shownTable("targets"));
    section("Each target", sampleNote("A sign says whether a driver raises or lowers the target."), all, chooser("target", ids, oneTarget, ids.indexOf(ranked[0].target)));
  }
  const note = "The predictable targets, lowest first, in standard deviations from their training mean. A low AUC or IC50 means a sensitive sample.";
  section("One sample", sampleNote(note), chooser("sample", samples.map(({ id }) => id), oneProfile));
}

if (task === "screen") screenPage();
else singlePage();
trainingSection(data.results.curves, "The validation loss of each batch of networks. The weights at its lowest point are kept.");
// Priors and known links play no part in a prediction.
data.run.inputs = data.run.inputs.filter(({ role }) => !/^(prior of|known links) /.test(role));
provenanceSections();
