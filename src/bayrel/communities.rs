//! Groups of features that the inferred links join closely, by the Louvain method (Blondel et al. 2008).

use super::{Model, Status};
use crate::study::Network;
use indexmap::IndexSet;
use itertools::Itertools;
use petgraph::visit::EdgeRef;
use std::collections::BTreeMap;

/// Members are ordered by their number of links.
pub struct Community {
    pub members: Vec<Member>,
}

pub struct Member {
    pub view: usize,
    pub feature: usize,
    /// Its inferred links, within the community or not.
    pub links: usize,
}

impl Model {
    /// Largest first.
    pub fn communities(&self) -> Vec<Community> {
        let mut features = IndexSet::new();
        let inferred = self.selection.links.iter().filter(|link| link.status == Status::Inferred);
        let edges = inferred
            .map(|link| (self.ends(link).map(|end| features.insert_full(end).0), link.scores.correlation.abs() + 1e-3))
            .collect_vec();
        let network = Network::new(features.len(), edges.into_iter().map(|([a, b], weight)| (a, b, weight)));
        let mut groups = BTreeMap::<usize, Vec<Member>>::new();
        for (node, (group, (view, feature))) in louvain(&network).into_iter().zip(features).enumerate() {
            groups.entry(group).or_default().push(Member { view, feature, links: network.neighbours(node).count() });
        }
        let community = |members: Vec<Member>| Community {
            members: members.into_iter().sorted_by_key(|member| std::cmp::Reverse(member.links)).collect(),
        };
        groups.into_values().sorted_by_key(|members| std::cmp::Reverse(members.len())).map(community).collect()
    }
}

fn louvain(network: &Network) -> Vec<usize> {
    let strengths = (0..network.0.node_count())
        .map(|node| network.neighbours(node).map(|(_, weight)| f64::from(weight)).sum())
        .collect_vec();
    merge_levels(network, &strengths)
}

/// `strengths` also counts the edges inside a node that stands for a group.
fn merge_levels(network: &Network, strengths: &[f64]) -> Vec<usize> {
    let (nodes, total) = (strengths.len(), strengths.iter().sum::<f64>());
    let (mut groups, mut weights) = ((0..nodes).collect_vec(), strengths.to_vec());
    for _ in 0..20 {
        let before = groups.clone();
        for node in 0..nodes {
            let mut ties = BTreeMap::from([(groups[node], 1e-9)]);
            network
                .neighbours(node)
                .for_each(|(other, weight)| *ties.entry(groups[other]).or_default() += f64::from(weight));
            weights[groups[node]] -= strengths[node];
            let gain = |(&group, tie): (&usize, &f64)| tie - strengths[node] * weights[group] / total;
            groups[node] = ties.iter().max_by(|a, b| gain(*a).total_cmp(&gain(*b))).map_or(node, |(&group, _)| group);
            weights[groups[node]] += strengths[node];
        }
        if groups == before {
            break;
        }
    }
    let mut used = IndexSet::new();
    let groups = groups.into_iter().map(|group| used.insert_full(group).0).collect_vec();
    if used.len() == nodes {
        return groups;
    }
    let mut between = BTreeMap::<(usize, usize), f32>::new();
    for edge in network.0.edge_references() {
        let (a, b) = (groups[edge.source().index()], groups[edge.target().index()]);
        *between.entry((a.min(b), a.max(b))).or_default() += edge.weight();
    }
    let coarse = Network::new(used.len(), between.into_iter().map(|((a, b), weight)| (a, b, weight)));
    let merged = merge_levels(&coarse, &used.iter().map(|&group| weights[group]).collect_vec());
    groups.into_iter().map(|group| merged[group]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_bicliques_joined_by_one_edge_come_apart() {
        let biclique =
            |start: usize| (start..start + 3).cartesian_product(start + 3..start + 7).map(|(a, b)| (a, b, 1.0));
        let groups = louvain(&Network::new(14, biclique(0).chain(biclique(7)).chain([(0, 13, 1.0)])));
        assert!(
            groups[..7].iter().all_equal() && groups[7..].iter().all_equal() && groups[0] != groups[7],
            "{groups:?}"
        );
    }
}
