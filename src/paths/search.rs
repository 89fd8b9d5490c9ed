//! The heaviest paths of up to four steps, and how often chance gives one as heavy.
//!
//! ```text
//! weight = Π over the steps u–v of  confidence × (degree(u) × degree(v))^-0.4
//! ```
//!
//! That is one term of Hetionet's degree-weighted path count (Himmelstein and Baranzini 2015), with confidences. The
//! first three steps spread from the sources, keeping the best trail to each node. The last is taken from the far end, and
//! in the same way from the nodes that are nearest to it in degree. Its rank among those is a permutation p-value.
//!
//! Neo4j Browser can run only Cypher, and a report has no database. So cypher/parts/path-*.cypher is the same search,
//! and a test holds the two to the same rows.
//!
//! Time: O([`EDGES_PER_STEP`]) for each step, whatever the size of the graph.

use super::network::Network;
use itertools::Itertools;
use petgraph::graph::NodeIndex;
use petgraph::visit::EdgeRef;
use std::collections::{BTreeMap, HashMap};

/// Hetionet's damping exponent.
const DAMPING: f64 = 0.4;
const STEPS_FROM_SOURCES: usize = 3;
/// The trail in place k, from 0, goes on if k × its degree is within this. Neo4j then answers within a second.
const EDGES_PER_STEP: usize = 10_000;
/// With the end itself, these give p-values down to 0.005.
const MOST_PEERS: usize = 199;
/// A hub has only so many, as [`EDGES_PER_STEP`] allows. They give p-values down to 0.05.
const LEAST_PEERS: usize = 19;
const SIGNIFICANT: f64 = 0.05;
/// Equal products may differ by their rounding.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Copy)]
struct Step {
    /// The trail that it continues.
    after: usize,
    /// Its verb from that trail's end, and back.
    verbs: [&'static str; 2],
}

#[derive(Clone, Copy)]
struct Trail {
    node: NodeIndex,
    /// With the node's degree counted for arriving, and for leaving.
    weight: f64,
    /// `None` at a source.
    step: Option<Step>,
}

pub struct Path {
    /// From a source to the end.
    pub nodes: Vec<NodeIndex>,
    /// Of each step: its verb forwards, and backwards.
    verbs: Vec<[&'static str; 2]>,
    pub weight: f64,
    /// The share of nodes like the end, itself included, that have a path as heavy.
    pub chance: f64,
}

impl Path {
    pub fn verbs(&self) -> impl Iterator<Item = &'static str> {
        self.verbs.iter().map(|[forwards, _]| *forwards)
    }

    pub fn reversed(mut self) -> Self {
        self.nodes.reverse();
        self.verbs.reverse();
        self.verbs.iter_mut().for_each(|verbs| verbs.reverse());
        self
    }

    pub fn is_better_than_chance(&self) -> bool {
        self.chance <= SIGNIFICANT
    }

    /// What follows the first name, as in `is next to GRB10, which is next to IGF1R`.
    pub fn clauses(&self, network: &Network) -> String {
        self.verbs()
            .zip(&self.nodes[1..])
            .map(|(verb, &node)| format!("{verb} {}", network.name(node)))
            .join(", which ")
    }

    pub fn how_common(&self) -> String {
        format!("{:.1}% of others with that degree are as close", (1000.0 * self.chance).round() / 10.0)
    }

    pub fn sentence(&self, network: &Network) -> String {
        let judgement = if self.is_better_than_chance() { "Closer than chance" } else { "No better than chance" };
        format!("{} {}. {judgement}: {}.", network.name(self.nodes[0]), self.clauses(network), self.how_common())
    }
}

/// What lies within three steps of some sources.
pub struct Search<'a> {
    network: &'a Network<'a>,
    sources: Vec<NodeIndex>,
    trails: Vec<Trail>,
    /// The trails to each node: at most one of each length.
    arrivals: HashMap<NodeIndex, Vec<usize>>,
}

impl<'a> Search<'a> {
    /// No path goes through a node that `is_barred`.
    pub fn new(network: &'a Network<'a>, sources: Vec<NodeIndex>, is_barred: impl Fn(NodeIndex) -> bool) -> Self {
        let mut search = Self { network, sources, trails: Vec::new(), arrivals: HashMap::new() };
        let start = |&node: &NodeIndex| Trail { node, weight: search.damping(node), step: None };
        let mut frontier = search.sources.iter().map(start).collect_vec();
        for steps in 0..=STEPS_FROM_SOURCES {
            frontier.sort_by(|a, b| b.weight.total_cmp(&a.weight).then(a.node.cmp(&b.node)));
            let first = search.trails.len();
            for trail in frontier.drain(..) {
                search.arrivals.entry(trail.node).or_default().push(search.trails.len());
                search.trails.push(trail);
            }
            if steps < STEPS_FROM_SOURCES {
                frontier = search.step_from(first, &is_barred);
            }
        }
        search
    }

    fn damping(&self, node: NodeIndex) -> f64 {
        (self.network.degree(node) as f64).powf(-DAMPING)
    }

    /// The best way to continue the trails from `first` on to each node.
    fn step_from(&self, first: usize, is_barred: impl Fn(NodeIndex) -> bool) -> Vec<Trail> {
        let mut best: BTreeMap<NodeIndex, Trail> = BTreeMap::new();
        for (place, trail) in self.trails[first..].iter().enumerate() {
            if place * self.network.degree(trail.node) > EDGES_PER_STEP {
                continue;
            }
            let came_from = trail.step.map(|step| self.trails[step.after].node);
            for edge in self.network.edges(trail.node) {
                let node = edge.target();
                if came_from == Some(node) || self.sources.contains(&node) || is_barred(node) {
                    continue;
                }
                let weight = trail.weight * edge.weight().confidence * self.damping(node).powi(2);
                if best.get(&node).is_none_or(|known| weight > known.weight) {
                    let is_forwards = self.network.is_forwards(edge);
                    let verbs = [is_forwards, !is_forwards].map(|way| edge.weight().relation.words(way));
                    best.insert(node, Trail { node, weight, step: Some(Step { after: first + place, verbs }) });
                }
            }
        }
        best.into_values().collect()
    }

    /// Each trail that one more step brings to `end`, with that step. A source has the path of no steps alone.
    fn finished(&self, end: NodeIndex) -> Vec<Trail> {
        if self.sources.contains(&end) {
            return vec![Trail { node: end, weight: 1.0, step: None }];
        }
        let mut finished = Vec::new();
        for edge in self.network.edges(end) {
            let is_forwards = !self.network.is_forwards(edge);
            let verbs = [is_forwards, !is_forwards].map(|way| edge.weight().relation.words(way));
            for &after in self.arrivals.get(&edge.target()).into_iter().flatten() {
                let weight = self.trails[after].weight * edge.weight().confidence * self.damping(end);
                finished.push(Trail { node: end, weight, step: Some(Step { after, verbs }) });
            }
        }
        finished
    }

    /// Those nearest in degree. Among equals, reversed ids keep a gene family from filling the list.
    fn peers(&self, end: NodeIndex) -> impl Iterator<Item = NodeIndex> {
        let network = self.network;
        let degree = network.degree(end);
        let distance = |peer: NodeIndex| {
            let other = network.degree(peer);
            let ratio = other.max(degree) as f64 / other.min(degree) as f64;
            // The bits of a positive number sort as it does.
            (ratio.to_bits(), network.id(peer).chars().rev().collect::<String>())
        };
        let count = (EDGES_PER_STEP / degree).clamp(LEAST_PEERS, MOST_PEERS);
        network.others_like(end).sorted_by_cached_key(|&peer| distance(peer)).take(count)
    }

    /// Heaviest first: the best path of each length for each last step.
    pub fn paths_to(&self, end: NodeIndex) -> Vec<Path> {
        let closeness = |peer: NodeIndex| self.finished(peer).iter().map(|trail| trail.weight).fold(0.0, f64::max);
        let of_peers = self.peers(end).map(closeness).collect_vec();
        let mut paths = Vec::new();
        for last in self.finished(end) {
            let as_close = of_peers.iter().filter(|&&weight| weight >= last.weight * (1.0 - ROUNDING)).count();
            let chance = (1 + as_close) as f64 / (1 + of_peers.len()) as f64;
            let trails = std::iter::successors(Some(last), |trail| Some(self.trails[trail.step?.after])).collect_vec();
            let nodes = trails.iter().rev().map(|trail| trail.node).collect_vec();
            let verbs = trails.iter().rev().filter_map(|trail| Some(trail.step?.verbs)).collect();
            if nodes.iter().all_unique() {
                paths.push(Path { nodes, verbs, weight: last.weight, chance });
            }
        }
        paths.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        paths
    }
}
