//! How far two runs agree on the pairs that both scored.

use super::Scorer;
use crate::limits;
use crate::study::View;
use anyhow::{Result, ensure};
use itertools::Itertools;
use serde::Serialize;

/// Probabilities are kept this far from 0 and 1, where a divergence is infinite.
const MARGIN: f64 = 1e-3;
/// The best 1% of the pairs, as the figures' names say.
const TOP_SHARE: f64 = 0.01;
/// A pair is held once for each run, with room for the copies on the way.
const BYTES_PER_PAIR: u64 = 80;

#[derive(Serialize)]
pub struct Comparison {
    pub shared_pairs: usize,
    /// Mean KL divergence per pair, in nats, of the second run's Bernoulli links from the first's.
    pub kl_probability: f64,
    pub kl_affinity: f64,
    pub jaccard_top_1_percent_probability: f64,
    pub jaccard_top_1_percent_affinity: f64,
    /// `None` where neither run inferred any pair.
    pub jaccard_inferred: Option<f64>,
}

/// What one run says of one pair.
struct Pair {
    merit: f64,
    probability: f32,
    affinity: f32,
    is_inferred: bool,
}

pub fn compare([first, second]: [&Scorer; 2]) -> Result<Comparison> {
    let mut ours = Vec::new();
    let mut theirs = Vec::new();
    for block in 0..first.model.blocks.len() {
        let Some(other_block) = matching_block(views(first, block), second) else { continue };
        ours.extend(shared_pairs(first, block, views(second, other_block))?);
        theirs.extend(shared_pairs(second, other_block, views(first, block))?);
    }
    ensure!(!ours.is_empty(), "the two runs have no pair in common: their views or feature ids differ");

    let mean_divergence = |probability: fn(&Pair) -> f32| {
        let terms = ours.iter().zip(&theirs).map(|(a, b)| bernoulli_divergence(probability(a), probability(b)));
        terms.sum::<f64>() / ours.len() as f64
    };
    let top_overlap = |score: fn(&Pair) -> f64| jaccard(&top(&ours, score), &top(&theirs, score)).unwrap_or(0.0);
    let inferred = |pairs: &[Pair]| pairs.iter().map(|pair| pair.is_inferred).collect_vec();
    Ok(Comparison {
        shared_pairs: ours.len(),
        kl_probability: mean_divergence(|pair| pair.probability),
        kl_affinity: mean_divergence(|pair| pair.affinity),
        jaccard_top_1_percent_probability: top_overlap(|pair| pair.merit),
        jaccard_top_1_percent_affinity: top_overlap(|pair| pair.affinity.into()),
        jaccard_inferred: jaccard(&inferred(&ours), &inferred(&theirs)),
    })
}

fn views<'a>(run: &Scorer<'a>, block: usize) -> [&'a View; 2] {
    run.model.blocks[block].views.map(|v| &run.study.views[v])
}

/// The block of `run` whose views have these names; failing that, the only one with these entities.
fn matching_block(wanted: [&View; 2], run: &Scorer) -> Option<usize> {
    let has_entities = |block: &usize| views(run, *block).map(|view| view.entity) == wanted.map(|view| view.entity);
    let has_names = |block: &usize| views(run, *block).map(|view| &view.name) == wanted.map(|view| &view.name);
    let alike = (0..run.model.blocks.len()).filter(has_entities).collect_vec();
    alike.iter().copied().find(has_names).or(alike.iter().copied().exactly_one().ok())
}

/// The pairs of a block whose features `others` have too, in the order of their ids.
fn shared_pairs(run: &Scorer, block: usize, others: [&View; 2]) -> Result<Vec<Pair>> {
    let [sources, targets] = [0, 1].map(|side| {
        let features = views(run, block)[side].features.iter();
        features.positions(|id| others[side].feature_position(id).is_some()).collect_vec()
    });
    limits::ensure_memory("comparing the runs", BYTES_PER_PAIR * (sources.len() * targets.len()) as u64)?;
    let rows = run.scan(block, |source, row| {
        if sources.binary_search(&source).is_err() {
            return Vec::new();
        }
        let affinities = run.affinities(block, source, targets.iter().copied());
        let pairs = targets.iter().map(|&target| row[target]).zip(affinities).map(|(scores, affinity)| Pair {
            merit: scores.merit(),
            probability: scores.probability as f32,
            affinity: affinity.mean,
            is_inferred: run.model.selection.q_value(scores.probability) <= run.model.settings.fdr as f32,
        });
        pairs.collect()
    });
    Ok(rows.into_iter().flatten().collect())
}

fn bernoulli_divergence(p: f32, q: f32) -> f64 {
    let [p, q] = [p, q].map(|probability| f64::from(probability).clamp(MARGIN, 1.0 - MARGIN));
    p * (p / q).ln() + (1.0 - p) * ((1.0 - p) / (1.0 - q)).ln()
}

/// Whether each pair is among the best.
fn top(pairs: &[Pair], score: fn(&Pair) -> f64) -> Vec<bool> {
    let mut scores = pairs.iter().map(score).collect_vec();
    let last_place = (TOP_SHARE * (pairs.len() - 1) as f64).round() as usize;
    let (_, &mut least, _) = scores.select_nth_unstable_by(last_place, |a, b| b.total_cmp(a));
    pairs.iter().map(|pair| score(pair) >= least).collect()
}

fn jaccard(first: &[bool], second: &[bool]) -> Option<f64> {
    let both = first.iter().zip(second).filter(|(a, b)| **a && **b).count();
    let either = first.iter().zip(second).filter(|(a, b)| **a || **b).count();
    (either > 0).then(|| both as f64 / either as f64)
}
