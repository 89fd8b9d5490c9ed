//! How far two runs agree on the pairs that both scored.

use super::Scorer;
use crate::numeric::stats;
use crate::study::limits;
use anyhow::{Result, bail};
use itertools::Itertools;
use serde::Serialize;
use std::collections::HashSet;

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

pub fn compare(runs: [&Scorer; 2]) -> Result<Comparison> {
    // Per shared pair and run: 1 - probability (which keeps the best apart), affinity, and 1 where inferred.
    let mut pairs: [Vec<[f32; 3]>; 2] = Default::default();
    let ends = |scorer: &'_ Scorer, block: usize| {
        scorer.model.blocks[block].views.map(|v| (scorer.study.views[v].entity, scorer.study.views[v].name.clone()))
    };
    for first in 0..runs[0].evidence.len() {
        let others = || 0..runs[1].evidence.len();
        let by_entity = others()
            .filter(|&b| ends(runs[1], b).map(|end| end.0) == ends(runs[0], first).map(|end| end.0))
            .exactly_one()
            .ok();
        let Some(second) = others().find(|&b| ends(runs[1], b) == ends(runs[0], first)).or(by_entity) else { continue };
        let views = [(runs[0], first), (runs[1], second)]
            .map(|(run, block)| run.model.blocks[block].views.map(|v| &run.study.views[v]));
        for (run, block) in [first, second].into_iter().enumerate() {
            let shared = |side: usize| {
                views[run][side]
                    .features
                    .iter()
                    .positions(move |id| views[1 - run][side].feature_position(id).is_some())
            };
            let (sources, targets): (HashSet<usize>, _) = (shared(0).collect(), shared(1).collect_vec());
            limits::ensure_memory("comparing the runs", 40 * (sources.len() * targets.len()) as u64)?;
            let (scorer, model) = (runs[run], runs[run].model);
            let rows = scorer.scan(block, |source, row| {
                let targets = if sources.contains(&source) { &targets[..] } else { &[] };
                let numbers = |(&target, (affinity, _)): (&usize, (f32, f32))| {
                    let probability = row[target].probability;
                    [
                        (1.0 - probability) as f32,
                        affinity,
                        f32::from(model.selection.q_value(probability) <= model.settings.fdr as f32),
                    ]
                };
                targets.iter().zip(scorer.affinities(block, source, targets.iter().copied())).map(numbers).collect_vec()
            });
            pairs[run].extend(rows.into_iter().flatten());
        }
    }
    if pairs[0].is_empty() {
        bail!("the two runs have no pair in common: their views or feature ids differ");
    }
    let (count, both) = (pairs[0].len(), || pairs[0].iter().zip(&pairs[1]));
    let divergence = |k: usize| {
        let clamp = |p: f32| f64::from(p).clamp(1e-3, 1.0 - 1e-3);
        let terms = both()
            .map(|(a, b)| (clamp(a[k]), clamp(b[k])))
            .map(|(p, q)| p * (p / q).ln() + (1.0 - p) * ((1.0 - p) / (1.0 - q)).ln());
        terms.sum::<f64>() / count as f64
    };
    let jaccard = |chosen: &dyn Fn(usize, &[f32; 3]) -> bool| {
        let either = both().filter(|(a, b)| chosen(0, a) || chosen(1, b)).count();
        (either > 0).then(|| both().filter(|(a, b)| chosen(0, a) && chosen(1, b)).count() as f64 / either as f64)
    };
    let top_overlap = |badness: fn(&[f32; 3]) -> f32| {
        let cut = pairs.each_ref().map(|pairs| stats::quantile(pairs.iter().map(badness), 0.01));
        jaccard(&|run, pair| badness(pair) <= cut[run]).unwrap_or(0.0)
    };
    Ok(Comparison {
        shared_pairs: count,
        kl_probability: divergence(0),
        kl_affinity: divergence(1),
        jaccard_top_1_percent_probability: top_overlap(|pair| pair[0]),
        jaccard_top_1_percent_affinity: top_overlap(|pair| -pair[1]),
        jaccard_inferred: jaccard(&|_, pair| pair[2] > 0.0),
    })
}
