//! Where the known links lie in the whole ranking of all pairs.

use super::all_pairs::{AllPairs, Pair};
use crate::numeric::random;
use itertools::Itertools;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use std::sync::Mutex;

/// The share of all pairs that is called, which BayReL's authors give as an average degree.
pub const DENSITIES: [f64; 8] = [0.01, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5];
/// Shares of (first group, second group, partner) triples that must not share a link.
pub const NEGATIVE_ACCURACIES: [f64; 4] = [0.99, 0.97, 0.95, 0.9];
/// Enough for the second decimal of the matched AUROC.
const REWIRED_LINKS: usize = 200_000;

pub struct Figures {
    pub ranking: &'static str,
    /// Percent of the known links found at each of [`DENSITIES`].
    pub sensitivity: Vec<f64>,
    pub auroc: f64,
    pub average_precision: f64,
    /// AUROC against the same links with their targets shuffled. Popularity alone gives 0.5.
    pub matched_auroc: f64,
    /// Percent found at each of [`NEGATIVE_ACCURACIES`], where the study has two exclusive groups.
    pub positive_accuracy: Vec<f64>,
}

#[derive(Clone, Copy)]
enum Ranking {
    Probability,
    Affinity,
    Spearman,
    Degree,
}

impl Ranking {
    const ALL: [Self; 4] = [Self::Probability, Self::Affinity, Self::Spearman, Self::Degree];

    fn name(self) -> &'static str {
        match self {
            Self::Probability => "probability",
            Self::Affinity => "affinity",
            Self::Spearman => "|Spearman|",
            Self::Degree => "prior degree only",
        }
    }
}

/// A score and a tie-break that is as good as random; higher is better. A taught pair has 0.
type Key = u128;

/// A pair with its place in the block.
#[derive(Clone, Copy)]
struct Placed {
    source: usize,
    target: usize,
    pair: Pair,
}

/// Each feature's neighbours in its prior, plus one.
struct Degrees {
    sources: Vec<f64>,
    targets: Vec<f64>,
}

impl Degrees {
    fn new(all: &AllPairs) -> Self {
        let [sources, targets] = all.scorer.model.blocks[all.block].views.map(|v| {
            let network = all.scorer.study.views[v].given_network();
            (0..network.0.node_count()).map(|node| network.neighbours(node).count() as f64 + 1.0).collect_vec()
        });
        Self { sources, targets }
    }

    fn key(&self, ranking: Ranking, Placed { source, target, pair }: Placed) -> Key {
        let score = match ranking {
            Ranking::Probability => pair.merit,
            Ranking::Affinity => pair.affinity.into(),
            Ranking::Spearman => pair.correlation.into(),
            Ranking::Degree => self.sources[source] * self.targets[target],
        };
        // Two rounds of SplitMix's mixing.
        let mixed = (source as u64 * 0x1_0000_0001 + target as u64 * 0x9e37_79b9).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let tie_break = (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        if pair.is_fair { u128::from(score.abs().to_bits()) << 64 | u128::from(tie_break) } else { 0 }
    }

    fn keys_best_first(&self, ranking: Ranking, pairs: &[Placed]) -> Vec<Key> {
        let mut keys = pairs.iter().map(|&pair| self.key(ranking, pair)).collect_vec();
        keys.par_sort_unstable_by(|a, b| b.cmp(a));
        keys
    }
}

/// The same sources, with the targets dealt out again, many times over.
fn rewired(all: &AllPairs, links: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let rng = &mut random::stream(0, "rewiring", 0);
    let mut targets = links.iter().map(|&(_, target)| target).collect_vec();
    let mut pairs = Vec::new();
    for _ in 0..(REWIRED_LINKS / links.len()).max(1) {
        targets.shuffle(rng);
        pairs.extend(links.iter().zip(&targets).map(|(&(source, _), &target)| (source, target)));
    }
    pairs.retain(|&(source, target)| all.is_fair(source, target));
    pairs
}

/// The pairs of each list of (source, target), by source; in one pass.
fn look_up<const N: usize>(all: &AllPairs, lists: [Vec<(usize, usize)>; N]) -> [Vec<Placed>; N] {
    let by_source = lists.map(|list| list.into_iter().into_group_map());
    let rows = all.scan(|source, row| {
        let placed = |&target: &usize| Placed { source, target, pair: row[target] };
        by_source.each_ref().map(|targets| targets.get(&source).into_iter().flatten().map(placed).collect_vec())
    });
    std::array::from_fn(|list| rows.iter().flat_map(|row| &row[list]).copied().collect())
}

/// The known links under one ranking.
struct Hits {
    ranking: Ranking,
    /// Best first.
    keys: Vec<Key>,
    /// For each, the pairs that come after the hit before it, and no later than itself; then all the rest.
    gaps: Mutex<Vec<u64>>,
}

impl Hits {
    fn count(&self, keys: impl Iterator<Item = Key>) {
        let places = keys.map(|key| self.keys.partition_point(|&hit| hit > key)).collect_vec();
        let mut gaps = self.gaps.lock().expect("counting cannot panic");
        places.into_iter().for_each(|place| gaps[place] += 1);
    }

    /// Among all pairs, from 1.
    fn ranks(&self) -> Vec<f64> {
        let mut rank = 0;
        let gaps = self.gaps.lock().expect("counting cannot panic");
        let next = |gap: &u64| {
            rank += gap;
            rank as f64
        };
        gaps[..self.keys.len()].iter().map(next).collect()
    }

    fn percent(&self, found: usize) -> f64 {
        100.0 * found as f64 / self.keys.len() as f64
    }

    /// `decoys` is best first.
    fn auroc_against(&self, decoys: &[Key]) -> f64 {
        let better = |hit: &Key| decoys.partition_point(|decoy| decoy > hit);
        let no_worse = |hit: &Key| decoys.partition_point(|decoy| decoy >= hit);
        let beaten: f64 = self.keys.iter().map(|hit| (better(hit) + no_worse(hit)) as f64 / 2.0).sum();
        1.0 - beaten / self.keys.len() as f64 / decoys.len().max(1) as f64
    }

    /// Each group has a row of `targets` keys for each of its features.
    fn positive_accuracy(&self, [first, second]: [Vec<Key>; 2], targets: usize) -> Vec<f64> {
        // Two features share a partner once the threshold has fallen to the lower of their keys.
        let rows = first.chunks(targets).cartesian_product(second.chunks(targets));
        let shared_at = rows.flat_map(|(a, b)| a.iter().zip(b).map(|(a, b)| a.min(b))).sorted().rev().collect_vec();
        let at_level = |level: f64| {
            let threshold = shared_at[((1.0 - level) * shared_at.len() as f64) as usize];
            self.percent(self.keys.partition_point(|hit| hit > threshold))
        };
        NEGATIVE_ACCURACIES.map(at_level).to_vec()
    }
}

/// Of each ranking, and then of chance. `links` are fair, and there is one at least. `groups` are exclusive sources.
pub fn figures(all: &AllPairs, links: &[(usize, usize)], groups: Option<[Vec<usize>; 2]>) -> Vec<Figures> {
    let [_, targets] = all.scorer.features(all.block);
    let degrees = Degrees::new(all);
    let has_groups = groups.is_some();
    let whole_rows = |sources: Vec<usize>| sources.into_iter().cartesian_product(0..targets).collect_vec();
    let [first_group, second_group] = groups.unwrap_or_default().map(whole_rows);
    let [known, decoys, first_group, second_group] =
        look_up(all, [links.to_vec(), rewired(all, links), first_group, second_group]);

    let hits = Ranking::ALL.map(|ranking| Hits {
        ranking,
        keys: degrees.keys_best_first(ranking, &known),
        gaps: Mutex::new(vec![0; links.len() + 1]),
    });
    let fair_pairs = all.scan(|source, row| {
        let placed = row.iter().enumerate().map(|(target, &pair)| Placed { source, target, pair });
        let fair = placed.filter(|placed| placed.pair.is_fair);
        hits.iter().for_each(|hits| hits.count(fair.clone().map(|pair| degrees.key(hits.ranking, pair))));
        fair.count()
    });
    let pairs = fair_pairs.iter().sum::<usize>() as f64;
    let links = links.len() as f64;

    let of_ranking = |hits: &Hits| {
        let ranks = hits.ranks();
        let mean_rank = ranks.iter().sum::<f64>() / links;
        let precisions = ranks.iter().zip(1..).map(|(rank, found)| f64::from(found) / rank);
        let keys = |group: &Vec<Placed>| group.iter().map(|&pair| degrees.key(hits.ranking, pair)).collect_vec();
        Figures {
            ranking: hits.ranking.name(),
            sensitivity: DENSITIES
                .map(|density| hits.percent(ranks.partition_point(|&rank| rank <= density * pairs)))
                .to_vec(),
            auroc: 1.0 - (mean_rank - (links + 1.0) / 2.0) / (pairs - links).max(1.0),
            average_precision: precisions.sum::<f64>() / links,
            matched_auroc: hits.auroc_against(&degrees.keys_best_first(hits.ranking, &decoys)),
            positive_accuracy: match has_groups {
                true => hits.positive_accuracy([&first_group, &second_group].map(keys), targets),
                false => Vec::new(),
            },
        }
    };
    let by_chance = NEGATIVE_ACCURACIES.iter().filter(|_| has_groups).map(|level| 100.0 * (1.0 - level).sqrt());
    let mut figures: Vec<Figures> = hits.par_iter().map(of_ranking).collect();
    figures.push(Figures {
        ranking: "chance",
        sensitivity: DENSITIES.map(|density| 100.0 * density).to_vec(),
        auroc: 0.5,
        average_precision: links / pairs,
        matched_auroc: 0.5,
        positive_accuracy: by_chance.collect(),
    });
    figures
}
