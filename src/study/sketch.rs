//! A bounded part of a view, on which samples can be compared quickly whatever the view's size.

use super::View;
use crate::numeric::components::{principal_axes, remove_span};
use crate::numeric::{Matrix, random, stats};
use itertools::Itertools;
use rayon::prelude::*;

/// A feature that most samples lack, or have one value of, would make those samples look alike.
const LEAST_MEASURED_SHARE: f64 = 0.5;
const MOST_TIED_SHARE: f64 = 0.8;
/// Tissues and batches mostly lie in the first few principal components.
const MOST_BROAD_AXES: usize = 5;
/// With fewer samples for each, a component would follow single samples.
const SAMPLES_PER_AXIS: usize = 15;

/// Features by samples. Each row holds normal scores, centred and of length 1, and 0 where a value is missing.
pub struct Sketch {
    pub scores: Matrix,
}

fn tells_samples_apart(values: &[f32]) -> bool {
    let mut present = stats::OrderStatistics::of(values.iter().copied());
    // A value that most samples have is their median.
    let median = present.quantile(0.5);
    let tied = values.iter().filter(|&&x| x == median).count() as f64;
    let measured = present.count() as f64;
    measured >= LEAST_MEASURED_SHARE * values.len() as f64 && tied <= MOST_TIED_SHARE * measured
}

impl Sketch {
    /// Of at most so many features, evenly spread over the view.
    pub fn of(view: &View, most: usize, columns: &[usize]) -> Self {
        let count = most.min(view.features.len());
        let spread = (0..count).map(|place| place * view.features.len() / count);
        let usable: Vec<usize> =
            spread.collect_vec().into_par_iter().filter(|&i| tells_samples_apart(view.values.row(i))).collect();
        Self::of_features(view, &usable, columns)
    }

    pub fn of_features(view: &View, features: &[usize], columns: &[usize]) -> Self {
        let depths = view.depths();
        let values = Matrix::build(features.len(), columns.len(), |i, row| {
            for (x, &j) in row.iter_mut().zip(columns) {
                *x = view.values[(features[i], j)] / depths.as_ref().map_or(1.0, |depths| depths[j]);
            }
        });
        let mut scores = stats::into_normal_scores(values);
        scores.update(|_, row| stats::standardise(row));
        Self { scores }
    }

    /// The leading principal components, as rows over the samples.
    pub fn axes(&self, most: usize) -> Matrix {
        principal_axes(&self.scores, most, &mut random::stream(0, "sketch", 0))
    }

    /// Without what whole groups of samples share. What is left is each sample's own.
    pub fn without_broad_axes(&self) -> Matrix {
        let count = MOST_BROAD_AXES.min(self.scores.width().min(self.scores.height()) / SAMPLES_PER_AXIS);
        let mut rest = self.scores.clone();
        if count > 0 {
            remove_span(&mut rest, &self.axes(count));
        }
        rest
    }
}
