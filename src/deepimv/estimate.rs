//! What is predicted of one sample, and how the predictions of several folds are pooled.

use super::logarithm::Logarithm;
use super::{Target, metrics};
use crate::numeric::stats;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Estimate {
    /// A probability for each class; or the number; or the log hazard ratio.
    pub values: Vec<f32>,
    /// The standard deviation of the headline value over members and draws; of a number, with the residual.
    pub uncertainty: f32,
    /// The values from each view alone, where the sample has it.
    pub by_view: Vec<Option<Vec<f32>>>,
}

impl Estimate {
    pub fn likeliest(&self) -> usize {
        metrics::likeliest(&self.values)
    }

    /// Which of `values` to show: the positive class of two, the likeliest of more, or the only one.
    pub fn headline(&self, target: &Target) -> usize {
        if target.outputs() == 2 { 1 } else { self.likeliest() }
    }

    /// The positions of the views that the sample has.
    pub fn views(&self) -> Vec<usize> {
        self.by_view.iter().positions(Option::is_some).collect()
    }

    /// Into the target's own units. The uncertainty follows by the delta method.
    pub(super) fn undo(&mut self, logarithm: Logarithm) {
        self.uncertainty *= self.values[0].exp();
        for value in self.values.iter_mut().chain(self.by_view.iter_mut().flatten().flatten()) {
            *value = logarithm.undo(*value);
        }
    }

    /// Its variance is that within the estimates plus that between them.
    pub fn mean(estimates: &[&Self], target: &Target) -> Self {
        let values = mean_values(&estimates.iter().map(|one| &one.values).collect_vec());
        let mut by_view = Vec::new();
        for view in 0..estimates[0].by_view.len() {
            let of_view: Option<Vec<_>> = estimates.iter().map(|one| one.by_view[view].as_ref()).collect();
            by_view.push(of_view.as_deref().map(mean_values));
        }
        let mut pooled = Self { values, uncertainty: 0.0, by_view };
        let headline = pooled.headline(target);
        let within = stats::mean(estimates.iter().map(|one| one.uncertainty.powi(2))).sqrt();
        let between = stats::deviation(estimates.iter().map(|one| one.values[headline]));
        pooled.uncertainty = within.hypot(between);
        pooled
    }
}

/// For each output, the mean over some predictions.
fn mean_values(predictions: &[&Vec<f32>]) -> Vec<f32> {
    let mean = |output: usize| stats::mean(predictions.iter().map(|values| values[output]));
    (0..predictions[0].len()).map(mean).collect()
}
