
// The page of a DeepIMV run.

const { task, target, groups, metric, views, methods, projections } = data.results;
const UNIT = { xRange: [0, 1], yRange: [0, 1.02], height: 380 };
const diagonal = (low, high) => ({ points: [[low, low], [high, high]], colour: GREY, dashed: true });

function performanceFigures() {
  const curves = (kind, style) => methods.map((method, k) => ({ name: method.name, points: method[kind], colour: colour(k), ...style })).reverse();
  if (task === "survival") {
    return methods.map(({ name, survival }) => {
      const series = survival.map((points, k) => ({ name: ["lower half of risk", "higher half of risk"][k], points, colour: colour(k), steps: true }));
      return figure("survival", plot({ title: name, x: target, y: "share without the event", series, yRange: [0, 1.02] }));
    });
  }
  if (task === "regression") {
    const range = extent(methods[0].fit.flat());
    return methods.slice(0, 3).map(({ name, fit }, k) => {
      const series = [diagonal(...range), { points: fit, colour: colour(k), dots: true, line: false }];
      return figure("fit", plot({ title: name, x: `predicted ${target}`, y: `observed ${target}`, series, width: 360 }));
    });
  }
  const pooled = task === "binary" ? "" : ", all classes pooled";
  return [
    figure("roc", plot({ title: `ROC${pooled}`, x: "false positive rate", y: "true positive rate", series: [diagonal(0, 1), ...curves("roc")], ...UNIT })),
    figure("calibration", plot({ title: `Calibration${pooled}`, x: "predicted probability", y: "observed share", series: [diagonal(0, 1), ...curves("calibration", { dots: true })], ...UNIT })),
  ];
}

function viewFigures() {
  const points = (j) => tableOf("by_view_count").rows.filter((row) => row[j] !== null).map((row) => [row[0], row[j]]);
  const series = [{ name: "all samples, cut down to at most so many", points: points(3), colour: COLOURS[0], dots: true }];
  const worth = tableOf("views").rows.slice(0, views.length).map((row, k) => ({ name: row[0], value: row[4] ?? 0, colour: colour(k) }));
  return [
    figure("views", plot({ title: "By number of views", x: "views", y: metric, series, wholeX: true })),
    figure("left-out", bars({ title: "What leaving a view out costs", x: `${metric} lost`, items: worth })),
  ];
}

function projectionFigures() {
  const [xRange, yRange] = [0, 1].map((axis) => extent(projections.flat().map((point) => point[axis])));
  return projections.map((points, pattern) => {
    const series = groups.map((name, k) => ({ name, points: points.filter((point) => point[2] === k), colour: colour(k), dots: true, line: false }));
    const title = pattern === 0 ? "all observed views" : `${views[pattern - 1]} alone`;
    return figure("latent", plot({ title, x: "component 1", y: "component 2", series, xRange, yRange, width: 360, height: 290 }));
  });
}

if (methods.length > 0) {
  section("Performance", "On samples that the model did not see, beside linear models on the same inputs.", sideBySide(performanceFigures()), table(tableOf("methods")));
  section("Which views matter", "An assay whose loss is near zero could be skipped.", sideBySide(viewFigures()), table(tableOf("by_view_count")), table(tableOf("views")));
  section("The latent space", "Held-out samples on the first two principal components of one network's posterior means.", sideBySide(projectionFigures()));
}
const drivers = tableOf("drivers");
if (drivers) {
  const arrow = (slope) => (slope > 0 ? " ↑" : slope < 0 ? " ↓" : "");
  const items = drivers.rows.map(([view, feature, value, slope]) => ({ name: shorten(feature, 21) + arrow(slope), value, colour: colour(views.indexOf(view)) }));
  const legend = views.map((name, k) => ({ name, colour: colour(k) }));
  section("Top features", "By integrated gradients. An arrow says whether higher values raise or lower the prediction.", figure("features", bars({ title: "Mean contribution to the output", x: "importance", items, legend })));
}
trainingSection(data.results.curves, "The validation loss of each batch of networks. The weights at its lowest point are kept.");
provenanceSections();
