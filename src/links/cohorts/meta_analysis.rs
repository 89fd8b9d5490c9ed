//! Associations across cohorts: each cohort's Spearman correlation, given its covariates, pooled with random effects.
//!
//! The statistics of all pairs are taken to be a mixture of centred normal distributions, of which the narrowest is the
//! null (Stephens 2017). A pair's probability is that of the others.

use super::{CohortEffect, Pooled};
use crate::links::correlations::Correlations;
use crate::links::design::Design;
use crate::links::scores::HIGHEST_PROBABILITY;
use crate::links::{Covariates, Scores};
use crate::numeric::stats;
use crate::study::Study;
use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Of the mixture's parts, the null first. A part much nearer to the null could not be told from it.
const DEVIATIONS: [f64; 5] = [1.0, 2.0, 3.0, 5.0, 10.0];
/// The histogram of |z|. Its last bin holds all beyond.
const BINS_PER_UNIT: f64 = 50.0;
const BINS: usize = 600;
/// The weights have settled by then.
const ROUNDS: usize = 300;
/// So many null pairs are imagined beside the real ones, which keeps a few pairs from deciding alone.
const NULL_PAIRS: f64 = 10.0;

#[derive(Serialize, Deserialize)]
pub struct MetaAnalysis {
    weights: [f64; DEVIATIONS.len()],
}

/// The cohorts of one pair of views, ready to be scored in tiles.
pub struct Cohorts {
    /// Of all samples together.
    pub correlations: Correlations,
    members: Vec<Member>,
}

/// One cohort, with only the features that it measures.
struct Member {
    cohort: usize,
    correlations: Correlations,
    /// Their positions in the combined views.
    sources: Vec<usize>,
    targets: Vec<usize>,
}

impl Member {
    /// Calls `visit` with the source, the target and the effect of each pair that it can test.
    fn visit(&self, sources: &Range<usize>, mut visit: impl FnMut(usize, usize, &CohortEffect)) {
        let [start, end] = [sources.start, sources.end].map(|end| self.sources.partition_point(|&own| own < end));
        if start == end {
            return;
        }
        let tile = self.correlations.of_sources(start..end);
        for (row, column) in (0..end - start).cartesian_product(0..self.targets.len()) {
            let cell = (row, column);
            if let Some(effect) = self.effect((start + row, column), tile.correlations[cell], tile.samples[cell]) {
                visit(self.sources[start + row], self.targets[column], &effect);
            }
        }
    }

    fn effect(&self, pair: (usize, usize), correlation: f32, samples: f32) -> Option<CohortEffect> {
        let standard_error = self.correlations.standard_error(pair, samples, 0)?;
        Some(CohortEffect { cohort: self.cohort as u32, samples: samples as u32, correlation, standard_error })
    }
}

impl Cohorts {
    pub fn new(study: &Study, views: [usize; 2], covariates: &Covariates) -> Result<Self> {
        let mut design = Design::new(study, views, covariates)?;
        let values = views.map(|v| design.values_of(&study.views[v]));
        let mut members = Vec::new();
        for (cohort, part) in std::mem::take(&mut design.parts).into_iter().enumerate() {
            let [sources, targets] = values.each_ref().map(|values| {
                values.rows().positions(|row| !stats::is_constant(&row[part.samples.clone()])).collect_vec()
            });
            if !sources.is_empty() && !targets.is_empty() {
                let columns = part.samples.collect_vec();
                let own = [(&values[0], &sources), (&values[1], &targets)];
                let own = own.map(|(values, rows)| values.select_columns(&columns).select_rows(rows));
                members.push(Member { cohort, correlations: Correlations::new(part.design, own), sources, targets });
            }
        }
        Ok(Self { correlations: Correlations::new(Design::new(study, views, covariates)?, values), members })
    }

    pub fn effects(&self, source: usize, target: usize) -> Vec<CohortEffect> {
        let effect = |member: &Member| {
            let pair = (member.sources.binary_search(&source).ok()?, member.targets.binary_search(&target).ok()?);
            let (correlation, samples) = member.correlations.with_samples(pair.0, pair.1);
            member.effect(pair, correlation, samples)
        };
        self.members.iter().filter_map(effect).collect()
    }

    /// Sources by targets. Each cohort's correlations are computed twice, so that none needs to be held.
    fn pool(&self, sources: &Range<usize>) -> Vec<Vec<(Pooled, u32)>> {
        let [_, targets] = self.correlations.features();
        let mut rows = vec![vec![(Pooled::default(), 0); targets]; sources.len()];
        for member in &self.members {
            member.visit(sources, |source, target, effect| {
                let (pooled, samples) = &mut rows[source - sources.start][target];
                pooled.fixed.add(effect, 0.0);
                *samples += effect.samples;
            });
        }
        for member in &self.members {
            member.visit(sources, |source, target, effect| {
                let (pooled, _) = &mut rows[source - sources.start][target];
                pooled.random.add(effect, pooled.fixed.between());
            });
        }
        rows
    }
}

/// Each part's weight times its density.
fn weighted_densities(weights: &[f64; DEVIATIONS.len()], z: f64) -> [f64; DEVIATIONS.len()] {
    let z = z.abs().min(BINS as f64 / BINS_PER_UNIT);
    std::array::from_fn(|k| weights[k] * (-0.5 * (z / DEVIATIONS[k]).powi(2)).exp() / DEVIATIONS[k])
}

impl MetaAnalysis {
    pub fn fit(cohorts: &Cohorts) -> Self {
        let count_tile = |sources: Range<usize>| {
            let mut counts = vec![0u64; BINS];
            for (pooled, _) in cohorts.pool(&sources).iter().flatten().filter(|(pooled, _)| pooled.is_measured()) {
                counts[((pooled.random.z().abs() * BINS_PER_UNIT) as usize).min(BINS - 1)] += 1;
            }
            counts
        };
        let add = |first: Vec<u64>, second: Vec<u64>| first.iter().zip(second).map(|(a, b)| a + b).collect();
        let counts = cohorts.correlations.tiles().into_par_iter().map(count_tile).reduce(|| vec![0; BINS], add);

        let mut weights = [1.0; DEVIATIONS.len()];
        for _ in 0..ROUNDS {
            let mut pairs = [0.0; DEVIATIONS.len()];
            pairs[0] = NULL_PAIRS;
            for (bin, &count) in counts.iter().enumerate() {
                let densities = weighted_densities(&weights, (bin as f64 + 0.5) / BINS_PER_UNIT);
                let total: f64 = densities.iter().sum();
                pairs.iter_mut().zip(densities).for_each(|(sum, density)| *sum += count as f64 * density / total);
            }
            weights = pairs;
        }
        Self { weights }
    }

    /// One row for each source, with every target.
    pub fn score(&self, cohorts: &Cohorts, sources: Range<usize>) -> Vec<Vec<Scores>> {
        let scores = |(pooled, samples): (Pooled, u32)| {
            let mut scores = Scores { samples, correlation: pooled.correlation(), ..Scores::default() };
            pooled.describe(&mut scores);
            if pooled.is_measured() {
                let z = pooled.random.z();
                let densities = weighted_densities(&self.weights, z);
                scores.probability = (1.0 - densities[0] / densities.iter().sum::<f64>()).min(HIGHEST_PROBABILITY);
                scores.own_probability = Some(scores.probability as f32);
                scores.z = Some(z as f32);
                scores.strength = z.abs() as f32;
            }
            scores
        };
        cohorts.pool(&sources).into_iter().map(|row| row.into_iter().map(scores).collect()).collect()
    }
}
