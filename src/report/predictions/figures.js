
// The figures of a DeepIMV run.

const { task, target, metric, views, samples, sampleCount } = data.results;
const UNIT = { xRange: [0, 1], yRange: [0, 1.02] };
const diagonal = (low, high) => ({ points: [[low, low], [high, high]], colour: GREY, dashed: true });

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
  return plot({ title: `Survival by the risk from ${name}`, note: "Kaplan-Meier curves of held-out samples. A tick marks a censored one.", x: target, y: "share without the event", series, xRange: [0, longest], yRange: [0, 1.02], counts: "at risk" });
}

function fitFigure(title, name, points, fill) {
  const series = [diagonal(...extent(points.flat())), { points, colour: fill, dots: true, line: false }];
  return plot({ title, note: `${counted(points.length, "held-out sample")}.`, x: `predicted ${name}`, y: `observed ${name}`, series });
}

function performanceFigures() {
  const { methods, classCurves, projections } = data.results;
  if (task === "survival") return methods.map(survivalFigure);
  if (task === "regression") return methods.map(({ name, fit }, k) => fitFigure(`${name}: predictions of ${target}`, data.results.modelled, fit, colour(k)));
  const curves = (kind, style) => methods.map((method, k) => ({ name: method.name, points: method[kind], colour: colour(k), ...style })).reverse();
  const roc = (title, series) => plot({ title, note: "On held-out samples.", x: "false positive rate", y: "true positive rate", series: [diagonal(0, 1), ...series], ...UNIT });
  const pooled = task === "binary" ? "" : ", all classes pooled";
  const byClass = classCurves.map((points, k) => ({ name: projections.groups[k], points, colour: colour(k) }));
  return [
    roc(`ROC of ${target}${pooled}`, curves("roc")),
    plot({ title: `Calibration of ${target}${pooled}`, x: "predicted probability", y: "observed share", series: [diagonal(0, 1), ...curves("calibration", { dots: true })], ...UNIT }),
    ...(byClass.length > 0 ? [roc(`ROC of each class of ${target} against the rest`, byClass)] : []),
  ];
}

function viewFigures() {
  const points = records("by_view_count").filter((row) => row.with_at_most !== null).map((row) => [row.views, row.with_at_most]);
  const series = [{ name: "all samples, cut down to at most so many", points, colour: COLOURS[0], dots: true }];
  const items = records("views").slice(0, views.length).map((row, k) => ({ name: row.view, value: row.loss_without ?? 0, colour: colour(k) }));
  return [
    plot({ title: `Predicting ${target} by number of views`, x: "views", y: words(metric), series, wholeX: true }),
    bars({ title: `Predicting ${target} without one view`, x: `${words(metric)} lost`, items }),
  ];
}

function projectionFigures() {
  const { groups, patterns } = data.results.projections;
  const [xRange, yRange] = [0, 1].map((axis) => extent(patterns.flat().map((point) => point[axis])));
  return patterns.map((points, pattern) => {
    const series = groups.map((name, k) => ({ name, points: points.filter((point) => point[2] === k), colour: colour(k), dots: true, line: false }));
    const title = `Latent space of ${target}: ${pattern === 0 ? "all observed views" : `${views[pattern - 1]} alone`}`;
    return plot({ title, x: "component 1", y: "component 2", series, xRange, yRange });
  });
}

const arrow = (value) => (value > 0 ? " ↑" : value < 0 ? " ↓" : "");
const viewLegend = views.map((name, k) => ({ name, colour: colour(k) }));

function driverFigure(title, drivers) {
  const name = (driver) => driver.feature + arrow(driver.slope) + (driver.class && !title.endsWith(driver.class) ? ` ${driver.class}` : "");
  const note = `An arrow says whether higher values raise or lower ${data.results.quantity}.`;
  const items = drivers.map((driver) => ({ name: name(driver), value: driver.importance, colour: colour(views.indexOf(driver.view)) }));
  return bars({ title, note, x: "importance", items, legend: viewLegend });
}

function driverFigures() {
  if (!tableOf("drivers")) return [];
  const byClass = records("drivers_by_class");
  const classes = distinct(byClass.map((driver) => driver.class));
  return [
    driverFigure(`Top features for ${target}`, records("drivers")),
    ...(views.length > 1 && classes.length === 0 ? [driverFigure(`Each view's top features for ${target}`, records("drivers_by_view"))] : []),
    ...classes.map((name) => driverFigure(`Top features for ${target} ${name}`, byClass.filter((driver) => driver.class === name))),
  ];
}

function sampleFigure({ cells, features, unit }) {
  const items = features.map(([view, feature, score, value]) => ({ name: feature + arrow(score), value, colour: colour(view) }));
  const note = "An arrow says whether the sample's value lies above or below the training mean.";
  return bars({ title: `What moved ${cells[0]} in ${target}`, note, x: `added to ${unit}`, items, legend: viewLegend });
}

// Of a screen, best first.
const scoredTargets = records("targets").filter((row) => row.correlation !== null);

function screenFigure() {
  const pointOf = (row) => [row.best_baseline, row.correlation];
  const dots = (name, predictable, fill) => {
    const points = scoredTargets.filter((row) => row.predictable === predictable).map(pointOf);
    return { name, points, colour: fill, dots: true, line: false };
  };
  const series = [diagonal(...extent(scoredTargets.flatMap(pointOf))), dots("predictable", true, COLOURS[0]), dots("not clearly", false, COLOURS[1])];
  return plot({ title: `Held-out correlation of each of ${target}`, x: "best baseline", y: "DeepIMV", series });
}

// A value of a screen's target, on the scale of its mean and deviation.
const modelled = ({ logOffset }, value) => (logOffset === null ? value : Math.log(value + logOffset));

// Of a screen's target, where the page has held-out values of it.
function targetFigures(id) {
  const place = data.results.targets.findIndex((one) => one.id === id);
  const heldOut = samples.filter(({ role, observed }) => (role === "out-of-fold" || role === "test") && observed[place] !== null);
  const one = data.results.targets[place];
  const points = heldOut.map(({ values, observed }) => [modelled(one, values[place]), modelled(one, observed[place])]).filter((point) => point.every(Number.isFinite));
  return points.length > 0 ? [fitFigure(`Predictions of ${id}`, one.logOffset === null ? id : `ln ${id}`, points, COLOURS[0])] : [];
}

const lossFigure = () => trainingFigure("The validation loss of each batch of networks.");

function allFigures() {
  if (task === "screen") return scoredTargets.length > 0 ? [screenFigure(), ...targetFigures(scoredTargets[0].target), lossFigure()] : [lossFigure()];
  const assessed = data.results.methods.length > 0 ? [...performanceFigures(), ...viewFigures(), ...projectionFigures()] : [];
  return [...assessed, ...driverFigures(), lossFigure()];
}
