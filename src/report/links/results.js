
// The features, links and modules of a BayReL run, as objects that refer to each other.

const { views, sides } = data.results;
const isDirect = data.results.question !== "associated";
// The names of the two groups of a contrast.
const groups = data.run.settings.by?.slice(1);

views.forEach((view, place) => {
  view.colour = ["#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#6A51A3", "#8C564B"][place % 6];
  for (const feature of view.features) Object.assign(feature, { view, links: [], follows: [] });
});
const comparedViews = views.filter((view) => view.features.length > 0);
const features = views.flatMap((view) => view.features);

const links = data.results.links.rows.map(([first, second, ...values], place) => {
  const [a, b] = [first, second].map(([view, feature]) => views[view].features[feature]);
  const link = { rank: place + 1, a, b, reasons: data.results.reasons[place + 1] ?? [] };
  data.results.links.columns.forEach((name, j) => (link[name] = values[j]));
  // A direct link has the sign of what is left beyond the hidden factors.
  link.effect = isDirect ? link.specific_correlation : link.correlation;
  a.links.push(link);
  b.links.push(link);
  return link;
});

const modules = data.results.modules.map(({ view, members, tracks, isOfPartners }, place) => {
  const module = { number: place + 1, view: views[view], tracks, isOfPartners };
  module.members = members.map(([feature, falls]) => ({ feature: views[view].features[feature], falls }));
  // The partners of one feature may each belong to a module of their own view too.
  if (!isOfPartners) module.members.forEach(({ feature }) => (feature.module = module));
  return module;
});

for (const { view, feature, words } of data.results.followers) views[view].features[feature].follows.push(words);

const partnerOf = (feature, link) => (link.a === feature ? link.b : link.a);

// Undoes `pack` of features.rs.
function unpack({ low, high, digits }) {
  const digit = (place) => "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/".indexOf(digits[place]);
  const value = (s) => (digit(2 * s) < 0 ? NaN : low + ((64 * digit(2 * s) + digit(2 * s + 1)) / 4095) * (high - low));
  return Array.from({ length: digits.length / 2 }, (_, s) => value(s));
}

// The features that are called exactly `text`, and those that only contain it, shortest first.
function lookUp(text) {
  const wanted = text.trim().toLowerCase();
  const spellings = (feature) => [feature.label, feature.name, feature.id, `${feature.view.name}:${feature.name}`].map((one) => one.toLowerCase());
  const alike = features.filter((feature) => wanted && [feature.label, feature.id].some((one) => one.toLowerCase().includes(wanted)));
  // Two features may differ only in case.
  const labelled = features.filter((feature) => feature.label === text);
  const exact = labelled.length > 0 ? labelled : features.filter((feature) => spellings(feature).includes(wanted));
  return { exact, alike: alike.filter((feature) => !exact.includes(feature)).sort((a, b) => a.label.length - b.label.length) };
}
