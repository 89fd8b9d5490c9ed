
// The page of a DeepIMV run.

function shownTable(key) {
  const found = tableOf(key);
  if (!found) return [];
  const rows = key === "intervals" ? found.rows.map(([name, ...figures]) => [words(name), ...figures]) : found.rows;
  return table({ title: found.title.replaceAll(metric, words(metric)), columns: found.columns.map(words), rows });
}

// A box in which one of the `ids` is typed or picked. `show` gives what appears below it, from the id's position.
function chooser(name, ids, show, first = 0) {
  const shown = element("div", { id: `${name}-shown` });
  const options = element("datalist", { id: `${name}-ids` }, ids.map((value) => element("option", { value })));
  const box = element("input", { id: name, type: "search", value: ids[first] });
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

function oneSample(place) {
  const { cells, observed, votes, features } = samples[place];
  const fields = data.results.columns.map((name, j) => [words(name), format(cells[j])]);
  const voteRows = votes.map(([view, ...figures]) => [views[view], ...figures]);
  const tables = element(
    "div",
    {},
    table({ columns: fields[0], rows: [...fields.slice(1), ["observed", format(observed)]] }),
    table({ title: "Each view", columns: ["view", "its prediction alone", "contribution"], rows: voteRows }),
  );
  return sideBySide(tables, features.length > 0 ? figure(sampleFigure(samples[place])) : []);
}

function singlePage() {
  if (data.results.methods.length > 0) {
    const note = "On samples that the model did not see, beside linear models on the same inputs.";
    section("Performance", note, figureRow(performanceFigures()), ["methods", "intervals", "classes", "coverage"].flatMap(shownTable));
  }
  const note = "Its prediction, each view's vote, and the features that moved it most.";
  section("One sample", sampleNote(note), chooser("sample", samples.map(({ cells }) => cells[0]), oneSample));
  if (data.results.methods.length > 0) {
    section("Which views matter", "An assay whose loss is near zero could be skipped.", figureRow(viewFigures()), ["by_view_count", "views"].flatMap(shownTable));
    const latent = "Up to 600 held-out samples of the first fold, on the first two principal components of one network's posterior means.";
    section("The latent space", latent, figureRow(projectionFigures()));
  }
  if (tableOf("drivers")) section("Top features", "By their mean contribution (integrated gradients).", figureRow(driverFigures()));
}

function oneTarget(place) {
  const { id } = data.results.targets[place];
  const figures = targetFigures(id);
  return figures.length > 0 ? figureRow(figures) : `The page has no held-out sample with a value of ${id}.`;
}

function oneProfile(place) {
  const { id, role, unusual, values, observed } = samples[place];
  const scored = data.results.targets.map((one, t) => ({ ...one, t, score: (modelled(one, values[t]) - one.mean) / one.deviation }));
  const ranked = scored.filter((one) => one.predictable && one.deviation > 0).sort((a, b) => a.score - b.score);
  const rows = ranked.map((one) => [one.id, values[one.t], one.score, observed[one.t]]);
  const title = `${id} (${role})` + (unusual.length > 0 ? `, which lies far from the training data in ${unusual.join(", ")}` : "");
  return element("div", { className: "tall", tabIndex: 0 }, table({ title, columns: ["target", "prediction", "standard score", "observed"], rows }));
}

function screenPage() {
  if (scoredTargets.length > 0) {
    section("Performance", "On samples that the model did not see.", figure(screenFigure()), ["methods", "intervals", "coverage"].flatMap(shownTable));
    const ids = data.results.targets.map(({ id }) => id);
    const all = element("div", { className: "tall", tabIndex: 0 }, shownTable("targets"));
    section("Each target", sampleNote("A sign says whether a driver raises or lowers the target."), all, chooser("target", ids, oneTarget, ids.indexOf(scoredTargets[0].target)));
  }
  const note = "The predictable targets, lowest first, in standard deviations from their training mean. A low AUC or IC50 means a sensitive sample.";
  section("One sample", sampleNote(note), chooser("sample", samples.map(({ id }) => id), oneProfile));
}

// Priors, known links and the study's other views play no part in a prediction.
function isUsed({ role }) {
  const view = role.match(/^view (.*)$/s)?.[1];
  return view === undefined ? !/^(prior of|known links) /.test(role) : data.results.usedViews.includes(view);
}

if (task === "screen") screenPage();
else singlePage();
section("Training", "The weights at the lowest validation loss are kept.", figure(lossFigure()));
provenanceSections(data.run.inputs.filter(isUsed));
