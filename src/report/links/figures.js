
// The plots of a BayReL run.

const POSITIVE = "#D55E00";
const NEGATIVE = "#0072B2";
const signColour = (link) => (link.effect < 0 ? NEGATIVE : POSITIVE);
// `report --figures` draws this many of the best links.
const LINKS_WRITTEN = 10;

const canPlot = (link) => link.a.values !== null && link.b.values !== null;

function linkFigure(link) {
  const xs = unpack(link.a.values);
  const ys = unpack(link.b.values);
  const pointsOf = (side) => xs.map((x, s) => [x, ys[s]]).filter((point, s) => !point.some(Number.isNaN) && (!groups || sides[s] === side));
  const withinGroups = [link.correlation_a, link.correlation_b];
  const clouds = groups
    ? groups.map((group, side) => ({ name: `${group}: ${formatCorrelation(withinGroups[side])}`, points: pointsOf(side), colour: colour(side) }))
    : [{ points: pointsOf(), colour: signColour(link) }];
  const { plottedSamples, sampleCount } = data.results;
  const dots = counted(clouds.flatMap((cloud) => cloud.points).length, "sample");
  const subset = plottedSamples < sampleCount ? ` from a random ${plottedSamples} of the ${sampleCount}` : "";
  // It can have the other sign, and then explains the colour.
  const specific = isDirect && !groups ? `, specific correlation ${formatCorrelation(link.specific_correlation)}` : "";
  const axis = ({ label, view }) => `${label} (${view.name}${view.transform === "none" ? "" : `, ${view.transform}`})`;
  return plot({
    title: `${link.a.label} and ${link.b.label}`,
    note: `Probability ${format(link.probability)}, correlation ${formatCorrelation(link.correlation)}${specific}. The dots are ${dots}${subset}, before any adjustment.`,
    x: axis(link.a),
    y: axis(link.b),
    series: clouds.map((cloud) => ({ ...cloud, dots: true, line: false })),
  });
}

function shuffleFigure(block) {
  const points = (counts) => counts.map((count, k) => [(k + 0.5) * block.width, count]).filter((point) => point[1] > 0);
  const series = [
    { name: "real samples", points: points(block.real), colour: COLOURS[0] },
    { name: "shuffled samples", points: points(block.shuffled), colour: GREY },
  ];
  const title = `Real and shuffled pairs of ${block.views.map((view) => views[view].name).join(" and ")}`;
  return plot({ title, note: "The last bin holds all beyond it.", x: "strength of the pair, as |z|", y: "pairs", series, logY: true });
}

function recoveryFigure(known) {
  const shares = tableOf("recovery").columns.filter((name) => name.startsWith("sens@"));
  const curve = (row, k) => {
    const points = shares.map((name) => [100 * name.split("@")[1], row[name]]);
    const style = row.ranking === "chance" ? { colour: GREY, dashed: true } : { colour: colour(k), dots: true };
    return { name: words(row.ranking), points, ...style };
  };
  const series = records("recovery").filter((row) => row.known === known).map(curve);
  return plot({ title: `Recovery of the known links of ${known}`, x: "% of all pairs called", y: "% of known links found", series });
}

const recoveryFigures = () => distinct(records("recovery").map((row) => row.known)).map(recoveryFigure);
const lossFigure = () => trainingFigure("The loss of each fit on the nodes and edges that it sampled.");

function allFigures() {
  return [
    ...links.slice(0, LINKS_WRITTEN).filter(canPlot).map(linkFigure),
    ...links.slice(0, 1).map((best) => networkFigure(best.a)),
    ...cohortFigures(),
    ...pathFigures(),
    ...data.results.findings.flatMap(findingFigures),
    ...data.results.shuffles.map(shuffleFigure),
    ...recoveryFigures(),
    lossFigure(),
  ];
}
