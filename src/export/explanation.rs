//! The evidence for one pair.

use super::verdict;
use crate::links::direct::Follower;
use crate::links::{Answer, Link, Model, Scorer, Scores, Status, conditional};
use crate::numeric::stats;
use crate::paths::judge::Judge;
use crate::paths::network::{Network, Node};
use crate::paths::search::Search;
use crate::reading::lookup::Directory;
use crate::run::{NamedLink, Run, covariate_names, link_column_names};
use crate::study::Study;
use crate::table::row;
use crate::table::{Cell, Section};
use anyhow::{Result, ensure};
use itertools::Itertools;
use std::collections::HashSet;
use std::path::Path;

const PAIRS_SHOWN: usize = 20;
const NEIGHBOURS_SHOWN: usize = 15;
const PATHS_SHOWN: usize = 5;
const LEAST_PROBABILITY_SHOWN: f64 = 0.01;

/// A pair that was asked about.
#[derive(Clone, Copy, PartialEq)]
struct Asked {
    block: usize,
    /// The source and the target.
    pair: (usize, usize),
}

/// The rows of each section.
#[derive(Default)]
struct Rows<'a> {
    verdicts: Vec<Vec<Cell<'a>>>,
    pairs: Vec<Vec<Cell<'a>>>,
    conditionals: Vec<Vec<Cell<'a>>>,
    rivals: Vec<Vec<Cell<'a>>>,
    support: Vec<Vec<Cell<'a>>>,
    neighbours: Vec<Vec<Cell<'a>>>,
    databases: Vec<Vec<Cell<'a>>>,
    paths: Vec<Vec<Cell<'a>>>,
}

fn matching_pairs(study: &Study, model: &Model, [first, second]: [&str; 2]) -> Result<Vec<Asked>> {
    let directory = Directory::new(study);
    let mut matching = Vec::new();
    for (a, b) in directory.find(first)?.into_iter().cartesian_product(directory.find(second)?) {
        let (source_view, source) = a.min(b);
        let (target_view, target) = a.max(b);
        let Some(block) = model.blocks.iter().position(|block| block.views == [source_view, target_view]) else {
            continue;
        };
        let asked = Asked { block, pair: (source, target) };
        if !matching.contains(&asked) {
            matching.push(asked);
        }
        if matching.len() == PAIRS_SHOWN {
            break;
        }
    }
    ensure!(!matching.is_empty(), "`{first}` and `{second}` are not in two views that the run linked");
    Ok(matching)
}

/// The two features may be named in either order. Where a name covers several, every such pair is explained.
/// `given` names further features, or sample columns, to hold fixed.
pub fn sections<'a>(run: &'a Run, named: [&str; 2], given: &[String]) -> Result<Vec<Section<'a>>> {
    let model = run.bayrel()?;
    let study = &run.study;
    let matching = matching_pairs(study, model, named)?;
    let given = covariate_names(study, given)?;
    let network = Network::new(study, model);
    let labels = &network.labels;
    // It is slow to make, and not needed where the run kept the pairs.
    let mut scorer: Option<Scorer> = None;
    let mut rows = Rows::default();
    let mut explained = Vec::new();
    for Asked { block, pair } in matching {
        let nearby = with_a_neighbour(study, model.blocks[block].views, pair);
        let mut supporting = kept_links(model, block, pair, &nearby);
        if supporting.is_empty() {
            let scorer = match &mut scorer {
                Some(scorer) => scorer,
                none => none.insert(run.scorer()?),
            };
            supporting = scorer.pairs(block, &[&[pair], &nearby[..]].concat());
        }
        let own = supporting.iter().position(|link| features(link) == pair).expect("it was asked for");
        let link = supporting.remove(own);
        supporting.retain(|near| near.status == Status::Inferred);

        let named = NamedLink { study, model, link };
        let verdict = Judge::new(study, model, block)?.of_link(&link);
        let mut words = verdict::paragraph(&named, verdict, labels, supporting.len(), nearby.len());
        if !given.is_empty() {
            words += &rows.add_conditionals(&named, labels, &given)?;
        }
        rows.verdicts.push(row![words, verdict.name()]);
        rows.add_evidence(&named, labels, &supporting);
        rows.add_paths(&network, &link);
        explained.push(link);
    }
    let mut sections = rows.into_sections(model);
    sections.extend(super::cohorts::section(run, model, &explained)?);
    Ok(sections)
}

impl<'a> Rows<'a> {
    /// Tests the pair with and without what is `given`, and returns the outcome in words.
    fn add_conditionals(&mut self, named: &NamedLink, labels: &[Vec<String>], given: &[String]) -> Result<String> {
        let NamedLink { study, model, link } = named;
        // The same test without them, since a direct link's own was one of several.
        let before = conditional::test(study, model, link, &[])?;
        let after = conditional::test(study, model, link, given)?;
        self.conditionals.push(conditional_row(named, labels, "", before));
        self.conditionals.push(conditional_row(named, labels, &given.join(";"), after));
        Ok(verdict::given(named, &given.join(", "), &before, &after))
    }

    /// `supporting` are the inferred links of the pair's prior neighbours.
    fn add_evidence(&mut self, named: &NamedLink<'a>, labels: &[Vec<String>], supporting: &[Link]) {
        let &NamedLink { study, model, link } = named;
        self.pairs.push([named.row(), row![link.scores.module_probability]].concat());
        self.rivals.extend(other_partners(named, labels));
        self.rivals.extend(followed_modules(named, labels));
        for reason in named.reasons(labels) {
            self.support.push(row![&reason.support.source, reason.support.factor, reason.words]);
        }
        for near in supporting.iter().take(NEIGHBOURS_SHOWN) {
            self.neighbours.push(neighbour_row(named, labels, near));
        }
        for (set, known) in study.known_of(model.ends(&link)) {
            self.databases.push(row![&set.name, &known.evidence, &known.cited, link.taught]);
        }
    }

    /// A contrast's links are differences, which no path continues.
    fn add_paths(&mut self, network: &Network, link: &Link) {
        if network.model.covariates.contrast.is_some() {
            return;
        }
        let [from, to] = network.model.ends(link).map(|end| network.index(Node::Feature(end)));
        for path in Search::new(network, vec![from], |_| false).paths_to(to).iter().take(PATHS_SHOWN) {
            self.paths.push(row![path.weight, path.chance, path.sentence(network)]);
        }
    }

    fn into_sections(self, model: &Model) -> Vec<Section<'a>> {
        let pair_columns = [link_column_names(model), vec!["module_probability"]].concat();
        vec![
            Section::new("verdict", "In short", &["verdict", "kind"], self.verdicts),
            Section::new("pair", "The pair", &pair_columns, self.pairs),
            Section::new(
                "given",
                "With more held fixed",
                &["source", "target", "given", "correlation", "specific_correlation", "low", "high", "p_value"],
                self.conditionals,
            ),
            Section::new(
                "rivals",
                "Other partners (those in the same signal are rivals; resemblance is the rank correlation with this partner)",
                &["partner", "of", "probability", "specific_correlation", "signal", "resemblance"],
                self.rivals,
            ),
            Section::new(
                "neighbours",
                "Prior neighbours that are linked too",
                &["neighbour", "of", "prior", "linked_to", "probability", "correlation"],
                self.neighbours,
            ),
            Section::new(
                "known",
                "Databases that know it",
                &["known", "evidence", "cited", "learned_from"],
                self.databases,
            ),
            Section::new("support", "What raised its prior odds", &["source", "factor", "reason"], self.support),
            Section::new("paths", "The best paths between them", &["weight", "chance", "sentence"], self.paths),
        ]
    }
}

fn features(link: &Link) -> (usize, usize) {
    (link.source as usize, link.target as usize)
}

/// The pairs in which a prior neighbour takes the place of one end.
fn with_a_neighbour(study: &Study, views: [usize; 2], (source, target): (usize, usize)) -> Vec<(usize, usize)> {
    let [sources, targets] = views.map(|v| study.views[v].network());
    let other_sources = sources.neighbours(source).map(|(other, _)| (other, target));
    other_sources.chain(targets.neighbours(target).map(|(other, _)| (source, other))).collect()
}

/// The pair and its inferred neighbours, without scoring anything. Empty unless the run kept them all.
fn kept_links(model: &Model, block: usize, pair: (usize, usize), nearby: &[(usize, usize)]) -> Vec<Link> {
    let wanted: HashSet<&(usize, usize)> = nearby.iter().chain([&pair]).collect();
    let of_block = model.selection.links.iter().filter(|link| link.block as usize == block);
    let kept = of_block.filter(|link| wanted.contains(&features(link))).copied().collect_vec();
    let keeps_all_inferred = model.selection.count(Status::Inferred) as u64 == model.selection.passing;
    if keeps_all_inferred && kept.iter().any(|link| features(link) == pair) { kept } else { Vec::new() }
}

fn neighbour_row<'a>(
    &NamedLink { study, model, link }: &NamedLink,
    labels: &[Vec<String>],
    near: &Link,
) -> Vec<Cell<'a>> {
    // The end that the neighbour takes the place of.
    let side = if near.source == link.source { 1 } else { 0 };
    let (view, neighbour) = model.ends(near)[side];
    let (_, own) = model.ends(&link)[side];
    let (partner_view, partner) = model.ends(&link)[1 - side];
    let priors = study.views[view].priors.iter().filter(|prior| prior.relates(neighbour, own));
    // The folders of a file mean nothing to whoever reads this.
    let names = priors.map(|prior| Path::new(&prior.source).file_name().unwrap_or_default().to_string_lossy());
    row![
        labels[view][neighbour].clone(),
        labels[view][own].clone(),
        names.format(", ").to_string(),
        labels[partner_view][partner].clone(),
        near.scores.probability,
        near.scores.correlation
    ]
}

fn conditional_row<'a>(named: &NamedLink, labels: &[Vec<String>], given: &str, scores: Scores) -> Vec<Cell<'a>> {
    let [source, target] = named.model.ends(&named.link).map(|(view, feature)| labels[view][feature].clone());
    let [low, high] = [0, 1].map(|end| scores.interval().map(|interval| interval[end]));
    row![source, target, given.to_owned(), scores.correlation, scores.specific_correlation, low, high, scores.p_value()]
}

/// As rows of [`other_partners`].
fn followed_modules<'a>(&NamedLink { model, link, .. }: &NamedLink, labels: &[Vec<String>]) -> Vec<Vec<Cell<'a>>> {
    let ends = model.ends(&link);
    let own = model.followers().filter(|follower| ends.contains(&(follower.view, follower.feature)));
    let row = |follower: &Follower| {
        let feature = labels[follower.view][follower.feature].clone();
        row![
            format!("module {}", follower.module + 1),
            feature,
            follower.probability,
            follower.specific_correlation,
            None::<u32>,
            None::<f32>
        ]
    };
    own.map(row).collect()
}

/// Of a direct link: the response's other likely partners, and how much each resembles this one.
fn other_partners<'a>(&NamedLink { study, model, link }: &NamedLink<'a>, labels: &[Vec<String>]) -> Vec<Vec<Cell<'a>>> {
    let Answer::Direct(links) = &model.blocks[link.block as usize].answer else { return Vec::new() };
    let (response, own) = links.roles.turn(link.source as usize, link.target as usize);
    let predictors = &study.views[links.roles.predictors];
    let values = predictors.normalised();
    let own_ranks = stats::ranks(values.row(own));
    let mut rows = Vec::new();
    for pair in links.of_response(response) {
        let (_, predictor) = links.roles.turn(pair.source, pair.target);
        let scores = pair.scores;
        if predictor != own && scores.probability >= LEAST_PROBABILITY_SHOWN {
            rows.push(row![
                labels[links.roles.predictors][predictor].clone(),
                labels[links.roles.responses][response].clone(),
                scores.probability,
                scores.specific_correlation,
                scores.signal.map(|signal| signal.number),
                stats::correlation(&own_ranks, &stats::ranks(values.row(predictor))),
            ]);
        }
        if rows.len() == NEIGHBOURS_SHOWN {
            break;
        }
    }
    rows
}
