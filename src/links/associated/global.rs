//! Factors, such as tissue or subtype, that much of both views follows. They associate nearly every
//! pair a little, so the best pairs are ordered by what is left without them.

use super::Evidence;
use crate::links::profiles::Scale;
use crate::numeric::components::principal_axes;
use crate::numeric::{Matrix, dot, random, stats};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// Principal components that may be global factors.
const TRIED: usize = 8;
/// The factors are fitted on the features of about this many pairs, which bounds the time.
const SAMPLED_PAIRS: usize = 1 << 20;
/// Each view weighs as much as this many features, so that the larger one does not decide alone.
const VIEW_WEIGHT: f32 = 100.0;
/// A factor is global when this share of each view's features follows it at p < 0.01.
const SHARE: f32 = 1.0 / 3.0;
/// The normal deviate of that p-value.
const SIGNIFICANT: f32 = 2.58;
/// A handful of features always fits a factor that was made from them.
const FEWEST_FOLLOWERS: f32 = 8.0;
/// Below this multiple of chance, the squared correlations leave too little to take a share of.
const LEAST_EXCESS: f32 = 1.5;
/// Factors dominate when they account for most of what the views share.
const DOMINANT_SHARE: f32 = 0.5;
/// Keeps the partial correlations of a feature that the factors explain almost wholly from blowing up.
const LEAST_RESIDUAL_VARIANCE: f32 = 0.01;

#[derive(Serialize, Deserialize)]
pub struct GlobalFactors {
    /// Features by factors: rank correlations.
    loadings: [Matrix; 2],
    /// The share of cross-view squared correlation, beyond chance, that the factors account for.
    pub share: f32,
}

impl GlobalFactors {
    /// A property of the data, so the run's seed has no part in it.
    pub(super) fn fit(evidence: &Evidence) -> Self {
        let chosen = evidence.sample(SAMPLED_PAIRS, 0);
        let ranks = evidence.correlations.ranks();
        let sampled = [0, 1].map(|side| ranks[side].select_rows(&chosen[side]));
        let axes = shared_axes(&sampled);
        let loadings = ranks.each_ref().map(|ranks| ranks.dots(&axes));
        let is_global = |&factor: &usize| loadings.iter().all(|view| is_widely_followed(view, factor, evidence.scale));
        let global = (0..axes.height()).filter(is_global).collect_vec();
        let loadings = loadings.map(|view| view.select_columns(&global));

        let correlations = sampled[0].dots(&sampled[1]);
        let explained = loadings[0].select_rows(&chosen[0]).dots(&loadings[1].select_rows(&chosen[1]));
        Self { loadings, share: explained_share(&correlations, &explained, evidence.scale) }
    }

    pub fn count(&self) -> usize {
        self.loadings[0].width()
    }

    pub fn dominate(&self) -> bool {
        self.share >= DOMINANT_SHARE
    }

    /// Partial correlations given the factors.
    pub(super) fn remove_from(&self, correlations: &Matrix, rows: &[usize]) -> Matrix {
        let [sources, targets] = &self.loadings;
        let sources = sources.select_rows(rows);
        let source_scales = residual_scales(&sources);
        let target_scales = residual_scales(targets);
        let explained = sources.all().dots(targets);
        Matrix::from_fn(rows.len(), targets.height(), |i, j| {
            let residual = correlations[(i, j)] - explained[(i, j)];
            (residual * source_scales[i] * target_scales[j]).clamp(-1.0, 1.0)
        })
    }
}

/// The principal axes of both views' features together.
fn shared_axes(views: &[Matrix; 2]) -> Matrix {
    let balanced = views.each_ref().map(|view| {
        let weight = (VIEW_WEIGHT / view.height() as f32).sqrt();
        view.map(|x| x * weight)
    });
    let stacked = Matrix::from_rows(views[0].width(), balanced.iter().flat_map(Matrix::rows));
    principal_axes(&stacked, TRIED, &mut random::stream(0, "global factors", 0))
}

fn is_widely_followed(loadings: &Matrix, factor: usize, scale: Scale) -> bool {
    let followers = loadings.column(factor).filter(|&r| scale.deviate(r).abs() > SIGNIFICANT).count();
    followers as f32 >= (SHARE * loadings.height() as f32).max(FEWEST_FOLLOWERS)
}

/// Of the mean squared correlation beyond chance.
fn explained_share(correlations: &Matrix, explained: &Matrix, scale: Scale) -> f32 {
    let total = stats::mean(correlations.data().iter().map(|r| r * r));
    let residuals = correlations.data().iter().zip(explained.data()).map(|(r, part)| r - part);
    let left = stats::mean(residuals.map(|r| r * r));
    let chance = scale.degrees_of_freedom.recip();
    if total > LEAST_EXCESS * chance { ((total - left) / (total - chance)).clamp(0.0, 1.0) } else { 0.0 }
}

/// For each feature, 1 over the standard deviation that the factors leave it.
fn residual_scales(loadings: &Matrix) -> Vec<f32> {
    let variances = loadings.rows().map(|row| (1.0 - dot(row, row)).max(LEAST_RESIDUAL_VARIANCE));
    variances.map(|variance| variance.sqrt().recip()).collect()
}
