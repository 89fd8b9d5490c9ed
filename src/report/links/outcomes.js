
// The figures of features against an outcome, and of mediators.

// The rows of the figure of indirect effects.
const MEDIATORS_DRAWN = 12;
const LEVEL_COLOURS = { direct: POSITIVE, specific: POSITIVE, associated: NEGATIVE, shared: NEGATIVE, none: GREY };
const LEVEL_NAMES = {
  direct: "direct", associated: "associated", specific: "beyond the other features", shared: "only if tested alone", none: "does not pass",
};

function volcanoFigure({ outcome, kind, classes, dots }, all) {
  const ofLevel = (level) => ({
    name: LEVEL_NAMES[level], colour: LEVEL_COLOURS[level], dots: true, line: false, points: dots.filter((dot) => dot[2] === level),
  });
  const ofClasses = classes.length === 2 ? classes[1] : "the class that stands out most";
  const effects = { classes: `difference in ${ofClasses}`, number: `slope on ${outcome}`, survival: "log hazard ratio for one standard deviation" };
  return plot({
    title: `All features against ${outcome}`,
    note: `A dot is a feature, given the covariates.${dots.length < all ? " Of the weaker ones, only some are drawn." : ""}`,
    x: effects[kind],
    y: "−log10 p",
    series: ["none", "associated", "direct"].map(ofLevel).filter((one) => one.points.length > 0),
  });
}

// A cloud of dots for each class, with a bar at its mean.
function classSeries(classes, points) {
  return classes.flatMap((name, k) => {
    const values = points.filter((point) => point[0] === k).map((point) => point[1]);
    if (values.length === 0) return [];
    // Multiples of the golden ratio spread the dots evenly, and alike every time.
    const spread = (value, s) => [k + 1 + 0.6 * (((s * 0.618034) % 1) - 0.5), value];
    const mean = values.reduce((sum, value) => sum + value) / values.length;
    return [
      { name: `${k + 1}: ${name}`, points: values.map(spread), colour: colour(k), dots: true, line: false },
      { points: [[k + 0.65, mean], [k + 1.35, mean]], colour: INK },
    ];
  });
}

function featureFigure({ outcome, isLogged, kind, classes }, { label: name, q, samples, series }) {
  const title = `${name} against ${outcome}`;
  const note = `q = ${format(q)} in ${counted(samples, "sample")}. Drawn before any adjustment.`;
  if (kind === "survival") {
    const curves = series.map((curve, k) => ({ name: curve.name, points: [[0, 1], ...curve.points], colour: colour(k), steps: true }));
    return plot({ title, note, x: outcome, y: "share free of the event", series: curves, yRange: [0, 1.02] });
  }
  if (kind === "classes") {
    return plot({ title, note: `${note} A bar is a mean.`, x: outcome, y: name, wholeX: true, series: classSeries(classes, series) });
  }
  return plot({ title, note, x: isLogged ? `ln ${outcome}` : outcome, y: name, series: [{ points: series, colour: COLOURS[0], dots: true, line: false }] });
}

function indirectFigure(rows) {
  const [low, high] = extent([0, ...rows.flatMap((row) => [row.indirect_low, row.indirect_high])]);
  const across = (value) => 16 + ((value - low) / (high - low)) * (CHART_WIDTH - 40);
  const shapes = [];
  let bottom = 0;
  for (const row of rows) {
    for (const line of wrap(`${row.exposure_name} → ${row.mediator_name}${row.class ? ` → ${row.class}` : ""}`, CHART_WIDTH - 24)) {
      bottom += LINE_HEIGHT;
      shapes.push(label(line, 6, bottom, "start"));
    }
    bottom += 10;
    const stroke = LEVEL_COLOURS[row.level];
    shapes.push(
      shape("path", { d: `M${across(0)} ${bottom - 6}v12`, stroke: INK }),
      shape("path", { d: `M${across(row.indirect_low)} ${bottom}H${across(row.indirect_high)}`, stroke, "stroke-width": 2 }),
      shape("circle", { cx: across(row.indirect), cy: bottom, r: 3.5, fill: stroke }),
    );
    bottom += 4;
  }
  bottom += 8;
  shapes.push(shape("path", { d: `M${across(low)} ${bottom}H${across(high)}`, stroke: INK }));
  for (const tick of ticks(low, high, false, 4)) {
    shapes.push(shape("path", { d: `M${across(tick)} ${bottom}v4`, stroke: INK }), label(String(tick), across(tick), bottom + 17));
  }
  return framed({
    title: `Indirect effects on ${rows[0].outcome}`,
    note: "For each unit of the exposure, with 95% intervals. The upright marks are at 0.",
    legend: distinct(rows.map((row) => row.level)).map((level) => ({ name: LEVEL_NAMES[level], colour: LEVEL_COLOURS[level] })),
    width: CHART_WIDTH, height: bottom + 22, shapes,
  });
}

// The two steps down the left, and the direct effect round the right.
function tripleFigure(row) {
  const names = [row.exposure_name, row.mediator_name, row.class ? `${row.outcome}: ${row.class}` : row.outcome];
  const [left, right, gap] = [6, 246, 44];
  const middle = (left + right) / 2;
  const shapes = [];
  const boxes = [];
  for (const name of names) {
    const lines = wrap(name, right - left - 12);
    const top = boxes.length > 0 ? boxes.at(-1).bottom + gap : 4;
    const height = 12 + LINE_HEIGHT * lines.length;
    boxes.push({ top, bottom: top + height, centre: top + height / 2 });
    shapes.push(shape("rect", { x: left, y: top, width: right - left, height, rx: 6, fill: "#f2f6f9", stroke: INK }));
    shapes.push(...lines.map((line, k) => label(line, middle, top + 2 + LINE_HEIGHT * (k + 1))));
  }
  const arrow = (d, effect) => shape("path", { d, fill: "none", stroke: signColour({ effect }), "stroke-width": 2 });
  [row.first_step, row.second_step].forEach((slope, k) => {
    shapes.push(arrow(`M${middle} ${boxes[k].bottom}V${boxes[k + 1].top - 1}m-5 -8l5 8l5 -8`, slope));
    shapes.push(label(format(slope), middle + 10, boxes[k].bottom + gap / 2 + 2, "start"));
  });
  shapes.push(arrow(`M${right} ${boxes[0].centre}h24V${boxes[2].centre}h-23m8 -5l-8 5l8 5`, row.direct));
  shapes.push(...["direct", format(row.direct)].map((text, k) => label(text, right + 32, boxes[1].centre - 4 + LINE_HEIGHT * k, "start")));
  return framed({
    title: `${row.exposure_name} by way of ${row.mediator_name}`,
    note: `The numbers are slopes, and the arrows' direction is assumed. The indirect effect, ${format(row.indirect)}, passes ${LEVEL_NAMES[row.level]}.`,
    width: CHART_WIDTH, height: boxes[2].bottom + 6, shapes,
  });
}

function findingFigures({ kind, figures, columns, rows, all }) {
  if (kind === "outcome") return [volcanoFigure(figures, all), ...figures.features.map((feature) => featureFigure(figures, feature))];
  if (kind !== "mediation") return [];
  const named = rows.map((row) => Object.fromEntries(columns.map((name, j) => [name, row[j]])));
  const atLevel = (level) => named.filter((row) => row.level === level);
  const passing = [...atLevel("specific"), ...atLevel("shared")];
  const drawn = [...passing, ...atLevel("none")].slice(0, MEDIATORS_DRAWN);
  return drawn.length > 0 ? [indirectFigure(drawn), ...passing.slice(0, 2).map(tripleFigure)] : [];
}
