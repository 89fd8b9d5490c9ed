//! The affinity of a pair: E σ(u_i·u_j + b) over draws of both embeddings, by MacKay's probit approximation.
//!
//! With means m and n, and variances v and w, the logit has the mean m·n + b and the variance
//! Σ m² w + v (n² + w). The expectation is then about σ(mean / √(1 + π variance / 8)).

use super::Fit;
use crate::numeric::Matrix;
use crate::numeric::elementary::exp;
use crate::numeric::sparse::add_weighted_rows;
use itertools::{Itertools, izip};
use multiversion::multiversion;
use std::f32::consts::FRAC_PI_8;

/// Over the fits.
#[derive(Clone, Copy)]
pub struct Affinity {
    pub mean: f32,
    pub deviation: f32,
}

/// Of any source with some targets. A pair's value does not depend on which others are among them.
pub struct Affinities {
    source_view: usize,
    /// One for each fit.
    targets: Vec<Targets>,
}

/// Dimensions by targets, so that every sum runs along the targets.
struct Targets {
    means: Matrix,
    variances: Matrix,
    second_moments: Matrix,
}

impl Affinities {
    pub fn new(fits: &[Fit], [source_view, target_view]: [usize; 2], targets: &[usize]) -> Self {
        let of_fit = |fit: &Fit| {
            let embedding = &fit.embeddings[target_view];
            let dimensions = embedding.mean.width();
            let means = Matrix::from_fn(dimensions, targets.len(), |k, j| embedding.mean[(targets[j], k)]);
            let variances = Matrix::from_fn(dimensions, targets.len(), |k, j| embedding.variance[(targets[j], k)]);
            let second_moments =
                Matrix::from_fn(dimensions, targets.len(), |k, j| means[(k, j)].powi(2) + variances[(k, j)]);
            Targets { means, variances, second_moments }
        };
        Self { source_view, targets: fits.iter().map(of_fit).collect() }
    }

    /// One for each target. The `fits` are those that it was made from.
    pub fn of(&self, fits: &[Fit], source: usize) -> Vec<Affinity> {
        let by_fit = fits.iter().zip(&self.targets).map(|(fit, targets)| self.in_one_fit(fit, targets, source));
        over_fits(&by_fit.collect_vec())
    }

    fn in_one_fit(&self, fit: &Fit, targets: &Targets, source: usize) -> Vec<f32> {
        let embedding = &fit.embeddings[self.source_view];
        let means = embedding.mean.row(source).iter().copied();
        let squared_means = means.clone().map(|mean| mean * mean);
        let variances = embedding.variance.row(source).iter().copied();

        let mut logits = vec![fit.link_bias; targets.means.width()];
        add_weighted_rows(&means.enumerate().collect_vec(), &targets.means, &mut logits);
        let mut logit_variances = vec![0.0; logits.len()];
        add_weighted_rows(&squared_means.enumerate().collect_vec(), &targets.variances, &mut logit_variances);
        add_weighted_rows(&variances.enumerate().collect_vec(), &targets.second_moments, &mut logit_variances);
        expected_sigmoids(logits, &logit_variances)
    }
}

#[multiversion(targets = "simd")]
fn expected_sigmoids(mut logits: Vec<f32>, variances: &[f32]) -> Vec<f32> {
    for (logit, variance) in logits.iter_mut().zip(variances) {
        let moderated = *logit / (1.0 + FRAC_PI_8 * variance).sqrt();
        *logit = 1.0 / (1.0 + exp(-moderated));
    }
    logits
}

/// `by_fit` has a row for each fit.
#[multiversion(targets = "simd")]
fn over_fits(by_fit: &[Vec<f32>]) -> Vec<Affinity> {
    let fits = by_fit.len() as f32;
    let mut means = vec![0.0; by_fit[0].len()];
    for row in by_fit {
        for (mean, affinity) in means.iter_mut().zip(row) {
            *mean += affinity / fits;
        }
    }
    let mut variances = vec![0.0; means.len()];
    for row in by_fit {
        for (variance, mean, affinity) in izip!(&mut variances, &means, row) {
            *variance += (affinity - mean) * (affinity - mean) / fits;
        }
    }
    means.iter().zip(&variances).map(|(&mean, variance)| Affinity { mean, deviation: variance.sqrt() }).collect()
}
