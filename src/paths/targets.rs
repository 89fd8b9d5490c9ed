//! From a drug's markers to its known targets. cypher/parts/drug-search.cypher asks the same of Neo4j.
//!
//! The search spreads from all of the targets at once, and a marker is compared with features of its degree. So its
//! `chance` allows for how many targets the drug has. No path goes through a drug: one that shares both the marker and the
//! target would make every marker look close.

use super::Feature;
use super::network::{Network, Node, Relation};
use super::search::{Path, Search};
use itertools::Itertools;
use petgraph::graph::NodeIndex;
use petgraph::visit::EdgeRef;
use rayon::prelude::*;

/// A run of associations gives a drug dozens, which say much the same.
const MOST_MARKERS: usize = 10;
/// Of one marker. Beyond the closest, a target is named only if it is closer than chance.
const MOST_TARGETS: usize = 3;

/// One marker of one drug, with one target. A marker is a feature that it is linked to, or a module that it follows.
pub struct Story {
    pub drug: Feature,
    pub marker: NodeIndex,
    pub probability: f64,
    /// How the drug goes with the marker.
    pub verb: &'static str,
    pub has_targets: bool,
    /// The heaviest from the marker to the target.
    pub path: Option<Path>,
}

impl Story {
    pub fn sentence(&self, network: &Network) -> String {
        let (view, drug) = self.drug;
        let link = format!("{} {} {}", network.labels[view][drug], self.verb, network.name(self.marker));
        match &self.path {
            None if !self.has_targets => format!("{link}. The drug has no known target."),
            None => format!("{link}. No path of up to four steps leads from there to a known target."),
            Some(path) if path.nodes.len() == 1 => format!("{link}, which is itself a known target."),
            Some(path) if path.is_better_than_chance() => format!(
                "{link}, which {}, a known target. Closer than chance: {}.",
                path.clauses(network),
                path.how_common()
            ),
            Some(path) => format!(
                "{link}. No path from there to a known target is better than chance: {}. The best: it {}.",
                path.how_common(),
                path.clauses(network)
            ),
        }
    }

    /// The paths that chance gives least often come first.
    fn order(&self, other: &Self) -> std::cmp::Ordering {
        let chance = |story: &Self| story.path.as_ref().map_or(f64::INFINITY, |path| path.chance);
        let weight = |story: &Self| story.path.as_ref().map_or(0.0, |path| path.weight);
        let by_path = chance(self).total_cmp(&chance(other)).then(weight(other).total_cmp(&weight(self)));
        by_path.then(other.probability.total_cmp(&self.probability))
    }
}

/// Of every drug, the most telling first.
pub fn stories(network: &Network) -> Vec<Story> {
    let views = network.study.views.iter().enumerate();
    let features = views.flat_map(|(place, view)| (0..view.features.len()).map(move |feature| (place, feature)));
    let drugs = features.filter(|&feature| network.is_drug(network.index(Node::Feature(feature)))).collect_vec();
    let mut stories: Vec<Story> = drugs.par_iter().flat_map_iter(|&drug| of_drug(network, drug)).collect();
    stories.sort_by(Story::order);
    stories
}

fn of_drug(network: &Network, drug: Feature) -> Vec<Story> {
    let edges = || network.edges(network.index(Node::Feature(drug))).filter(|edge| !network.is_drug(edge.target()));
    let links = edges().filter(|edge| matches!(edge.weight().relation, Relation::Linked { .. }));
    let links =
        links.sorted_by(|a, b| b.weight().confidence.total_cmp(&a.weight().confidence).then(a.id().cmp(&b.id())));
    let links = links.take(MOST_MARKERS).collect_vec();
    if links.is_empty() {
        return Vec::new();
    }
    let known = edges().filter(|edge| matches!(edge.weight().relation, Relation::Known));
    let targets = known.map(|edge| edge.target()).unique().collect_vec();
    let has_targets = !targets.is_empty();
    let search = Search::new(network, targets, |node| network.is_drug(node));
    let mut stories = Vec::new();
    for link in links {
        let story = |path: Option<Path>| Story {
            drug,
            marker: link.target(),
            probability: link.weight().confidence,
            verb: link.weight().relation.words(true),
            has_targets,
            path,
        };
        let mut by_target =
            search.paths_to(link.target()).into_iter().unique_by(|path| path.nodes[0]).map(Path::reversed);
        stories.push(story(by_target.next()));
        stories.extend(by_target.take(MOST_TARGETS - 1).filter(Path::is_better_than_chance).map(Some).map(story));
    }
    stories
}
