//! How well a run ranks known links, always beside rankings that need no model.

use super::{Scorer, Scores};
use crate::numeric::random;
use crate::study::{KnownSet, examples};
use anyhow::{Result, ensure};
use itertools::Itertools;
use rand::seq::SliceRandom;
use serde::Serialize;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The poster's "average degrees": the share of all pairs that is called.
pub const DENSITIES: [f64; 8] = [0.01, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5];
/// Shares of (first group, second group, partner) triples that must not share a link.
pub const NEGATIVE_ACCURACIES: [f64; 4] = [0.99, 0.97, 0.95, 0.9];
const RANKINGS: [&str; 4] = ["probability", "affinity", "|Spearman|", "prior degree only"];
const REWIRED_LINKS: usize = 200_000;

#[derive(Serialize)]
pub struct Recovery {
    pub known: String,
    pub links: usize,
    /// Left out because the run learnt from them.
    pub taught: usize,
    pub rankings: Vec<Figures>,
}

#[derive(Serialize)]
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

/// A score and a tie-break that is as good as random; higher is better.
type Key = u128;

fn key(score: f64, source: usize, target: usize) -> Key {
    let mixed = (source as u64 * 0x1_0000_0001 + target as u64 * 0x9e37_79b9).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    u128::from(score.abs().to_bits()) << 64 | u128::from((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9))
}

/// Calls `visit` with each source's keys under every ranking. Taught pairs get the lowest key, 0.
fn scan_keys<T: Send>(scorer: &Scorer, block: usize, visit: impl Fn(usize, Vec<[Key; 4]>) -> T + Sync) -> Vec<T> {
    let degrees = scorer.model.blocks[block].views.map(|v| {
        let network = scorer.study.views[v].given_network();
        (0..network.0.node_count()).map(|node| network.neighbours(node).count() as f64 + 1.0).collect_vec()
    });
    scorer.scan(block, |source, row: &[Scores]| {
        let affinities = scorer.affinities(block, source, 0..row.len());
        let keys = |target: usize| {
            let degree = degrees[0][source] * degrees[1][target];
            let scores = [row[target].merit(), affinities[target].mean.into(), row[target].correlation.into(), degree];
            if scorer.model.was_taught(block, source, target) {
                [0; 4]
            } else {
                scores.map(|score| key(score, source, target))
            }
        };
        visit(source, (0..row.len()).map(keys).collect())
    })
}

/// The features of the block's first view in each of two exclusive groups, if they lie there.
fn exclusive_groups(scorer: &Scorer, block: usize, named: &[(String, String)]) -> Result<Option<[Vec<usize>; 2]>> {
    let (view, mut groups) = (&scorer.study.views[scorer.model.blocks[block].views[0]], BTreeMap::<_, Vec<_>>::new());
    for (id, group) in named {
        view.feature_position(id)
            .into_iter()
            .for_each(|feature| groups.entry(group.to_lowercase()).or_default().push(feature));
    }
    ensure!(
        matches!(groups.len(), 0 | 2),
        "the exclusive groups must be two, not {}: {}",
        groups.len(),
        examples(groups.keys())
    );
    Ok(groups.into_values().collect_array())
}

/// One result for each known set that the run covers.
pub fn recover(scorer: &Scorer, groups: &[(String, String)]) -> Result<Vec<Recovery>> {
    let block_of = |known: &KnownSet| scorer.model.blocks.iter().position(|block| block.views == known.views);
    let covered = scorer.study.known.iter().filter_map(|known| Some((known, block_of(known)?)));
    covered
        .map(|(known, block)| Ok(recover_set(scorer, block, known, exclusive_groups(scorer, block, groups)?)))
        .collect()
}

fn recover_set(scorer: &Scorer, block: usize, known: &KnownSet, groups: Option<[Vec<usize>; 2]>) -> Recovery {
    let is_fair = |&(source, target): &(usize, usize)| !scorer.model.was_taught(block, source, target);
    let truth = known.links.iter().map(|link| (link.source, link.target)).filter(is_fair).collect_vec();
    let mut recovery = Recovery {
        known: known.name.clone(),
        links: truth.len(),
        taught: known.links.len() - truth.len(),
        rankings: Vec::new(),
    };
    if truth.is_empty() {
        return recovery;
    }
    let (rng, (sources, mut targets)) =
        (&mut random::stream(0, "rewiring", 0), truth.iter().copied().unzip::<_, _, Vec<_>, Vec<_>>());
    let mut rewired = Vec::new();
    for _ in 0..(REWIRED_LINKS / truth.len()).max(1) {
        targets.shuffle(rng);
        rewired.extend(sources.iter().copied().zip(targets.iter().copied()).filter(is_fair));
    }
    let wanted = [&truth, &rewired].map(|pairs| pairs.iter().copied().into_group_map());
    let gathered = scan_keys(scorer, block, |source, keys| {
        let picked = wanted
            .each_ref()
            .map(|targets| targets.get(&source).into_iter().flatten().map(|&target| keys[target]).collect_vec());
        (picked, groups.iter().flatten().any(|group| group.contains(&source)).then_some(keys))
    });
    let [hits, decoys] = [0, 1].map(|kind| {
        [0, 1, 2, 3].map(|ranking| {
            gathered.iter().flat_map(|row| &row.0[kind]).map(|keys| keys[ranking]).sorted().rev().collect_vec()
        })
    });

    // `before[h]` counts the pairs that come after hit h - 1 and no later than hit h.
    let before = hits.each_ref().map(|hits| (0..=hits.len()).map(|_| AtomicU64::new(0)).collect_vec());
    let candidates = scan_keys(scorer, block, |_, row| {
        let fair = row.iter().filter(|keys| keys[0] > 0);
        let place = |keys: &&[Key; 4]| {
            (0..4).for_each(|r| _ = before[r][hits[r].partition_point(|&hit| hit > keys[r])].fetch_add(1, Relaxed))
        };
        fair.inspect(place).count()
    });
    let (candidates, links) = (candidates.iter().sum::<usize>() as f64, truth.len() as f64);
    let percent = |found: usize| 100.0 * found as f64 / links;
    for (r, ranking) in RANKINGS.into_iter().enumerate() {
        let ranks = before[r][..truth.len()]
            .iter()
            .scan(0, |rank, count| {
                *rank += count.load(Relaxed);
                Some(*rank as f64)
            })
            .collect_vec();
        let beaten = |hit: &Key| {
            (decoys[r].partition_point(|decoy| decoy > hit) + decoys[r].partition_point(|decoy| decoy >= hit)) as f64
                / 2.0
        };
        let positive_accuracy = groups.iter().flat_map(|[first, second]| {
            let row = |source: &usize| gathered[*source].1.as_ref().expect("kept for groups");
            let triples = first
                .iter()
                .cartesian_product(second)
                .flat_map(|(a, b)| row(a).iter().zip(row(b)).map(|(a, b)| a[r].min(b[r])));
            let shared_at = triples.sorted().rev().collect_vec();
            NEGATIVE_ACCURACIES.map(|level| {
                percent(
                    hits[r].partition_point(|&hit| hit > shared_at[((1.0 - level) * shared_at.len() as f64) as usize]),
                )
            })
        });
        recovery.rankings.push(Figures {
            ranking,
            sensitivity: DENSITIES
                .map(|density| percent(ranks.partition_point(|&rank| rank <= density * candidates)))
                .to_vec(),
            auroc: 1.0 - (ranks.iter().sum::<f64>() / links - (links + 1.0) / 2.0) / (candidates - links).max(1.0),
            average_precision: ranks.iter().zip(1..).map(|(rank, found)| f64::from(found) / rank).sum::<f64>() / links,
            matched_auroc: 1.0 - hits[r].iter().map(beaten).sum::<f64>() / links / decoys[r].len().max(1) as f64,
            positive_accuracy: positive_accuracy.collect(),
        });
    }
    recovery.rankings.push(Figures {
        ranking: "chance",
        sensitivity: DENSITIES.map(|density| 100.0 * density).to_vec(),
        auroc: 0.5,
        average_precision: links / candidates,
        matched_auroc: 0.5,
        positive_accuracy: groups
            .iter()
            .flat_map(|_| NEGATIVE_ACCURACIES.map(|level| 100.0 * (1.0 - level).sqrt()))
            .collect(),
    });
    recovery
}
