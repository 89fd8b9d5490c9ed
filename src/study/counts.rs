//! Counts and proportions, which tell only how much there is of one feature beside the others.
//!
//! A sample's size factor is the level of its typical feature. The mean log count would not do: it
//! follows any strong module, and dividing by it passes that module on to every other feature.
//! In a sparse view, such as most microbiomes, the size factor is the total.

use super::Entity;
use crate::numeric::components::principal_axes;
use crate::numeric::{Matrix, random, stats};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// Fewer features give no level to compare with.
const LEAST_FEATURES: usize = 8;
/// Logarithms, scores and genotypes stay below this; counts do not.
const LEAST_TOP_COUNT: f32 = 20.0;
/// Log totals that vary less than this do not tell how deeply each sample was read.
const LEAST_DEPTH_SPREAD: f32 = 0.05;
/// What proportions add up to: one, percentages, and parts per million such as TPM.
const WHOLES: [f32; 3] = [1.0, 100.0, 1e6];
/// Rounding moves a total by no more than this share.
const ROUNDING: f32 = 0.01;
/// A table of proportions without its rarest features still holds this much of most samples.
const LEAST_SHARE_OF_WHOLE: f32 = 0.8;
/// The mean of abundances is at least this many times their median; that of logarithms is not.
const LEAST_MEAN_OVER_MEDIAN: f32 = 1.2;
/// Where the entity does not say that the values are abundances, this share of whole numbers does.
const LEAST_WHOLE_SHARE: f32 = 0.05;
/// Measurements in unrelated units rise and fall together less than this, as a mean correlation.
const LEAST_COMMON_SCALE: f32 = 0.15;

/// Size factors rest on the features that this share of the samples have: a zero does not move with the size.
const LEAST_PREVALENCE: f32 = 0.9;
/// A view with fewer of them, unless they are half of it, is too sparse to have a typical feature.
const LEAST_REFERENCE_FEATURES: usize = 20;
/// More would cost time and add nothing.
const MOST_REFERENCE_FEATURES: usize = 2000;
/// Modules that are strong enough to move the mean lie among this many principal components.
const COMPONENTS: usize = 5;
/// The offset of the logarithms damps each correction, so one falls short.
const ROUNDS: usize = 3;

/// What a view of counts is divided by.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Centring {
    #[default]
    SizeFactors,
    /// The geometric mean, as the runs of folder format 1 were trained.
    Mean,
}

/// One value of each kind for each sample.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LibrarySizes {
    pub totals: Vec<f32>,
    pub size_factors: Vec<f32>,
}

pub fn totals(values: &Matrix) -> Vec<f32> {
    let mut totals = vec![0.0; values.width()];
    for row in values.rows() {
        for (total, x) in totals.iter_mut().zip(row) {
            if !x.is_nan() {
                *total += x;
            }
        }
    }
    totals
}

impl LibrarySizes {
    pub fn of(counts: &Matrix) -> Self {
        let totals = totals(counts);
        let size_factors = totals.iter().map(|&total| if total > 0.0 { total } else { 1.0 }).collect();
        let mut sizes = Self { totals, size_factors };
        let common = counts.rows().filter(|row| prevalence(row) >= LEAST_PREVALENCE).count();
        if common < LEAST_REFERENCE_FEATURES.min(counts.height().div_ceil(2)) {
            return sizes;
        }
        let reference = commonest(counts, common);
        for _ in 0..ROUNDS {
            let levels = typical_levels(sizes.log_ratios(&reference));
            for (size, level) in sizes.size_factors.iter_mut().zip(levels) {
                *size *= level.exp();
            }
        }
        sizes
    }

    pub fn log_ratios(&self, counts: &Matrix) -> Matrix {
        let mut ratios = counts.clone();
        ratios.update(|_, row| {
            for (count, size) in row.iter_mut().zip(&self.size_factors) {
                *count /= size;
            }
            stats::take_logs(row);
        });
        ratios
    }
}

fn prevalence(counts: &[f32]) -> f32 {
    counts.iter().filter(|x| **x > 0.0).count() as f32 / counts.len() as f32
}

/// The `count` features that the most samples have, thinned evenly where they are very many.
fn commonest(counts: &Matrix, count: usize) -> Matrix {
    let prevalences = counts.rows().map(prevalence).collect_vec();
    let commonest_first = (0..counts.height()).sorted_by(|&a, &b| prevalences[b].total_cmp(&prevalences[a]));
    let step = count.div_ceil(MOST_REFERENCE_FEATURES).max(1);
    counts.select_rows(&commonest_first.take(count).step_by(step).collect_vec())
}

/// How far each sample's typical feature lies above its mean over the samples. The median is taken
/// of the principal components' fit: among noisy values, a module would pull even the median along.
fn typical_levels(mut logs: Matrix) -> Vec<f32> {
    logs.update(|_, row| {
        let centre = stats::mean(row.iter().copied());
        for x in row {
            *x = if x.is_nan() { 0.0 } else { *x - centre };
        }
    });
    let means = (0..logs.width()).map(|s| stats::mean(logs.column(s))).collect_vec();
    logs.update(|_, row| {
        for (x, mean) in row.iter_mut().zip(&means) {
            *x -= mean;
        }
    });
    let axes = principal_axes(&logs, COMPONENTS, &mut random::stream(0, "size factors", 0));
    let fitted = logs.dots(&axes).times(&axes);
    (0..logs.width()).map(|s| means[s] + stats::quantile(fitted.column(s), 0.5)).collect()
}

/// Whether the values are counts, estimated counts or proportions.
pub fn are_relative(values: &Matrix, entity: Entity) -> bool {
    let present = || values.data().iter().copied().filter(|x| !x.is_nan());
    if values.height() < LEAST_FEATURES || present().any(|x| x < 0.0) {
        return false;
    }
    let totals = totals(values);
    let depth_spread = stats::deviation(totals.iter().map(|total| total.ln_1p()));
    let are_large = present().any(|x| x > LEAST_TOP_COUNT);
    let are_whole_numbers = present().all(|x| x.fract() == 0.0);
    let are_skewed = || stats::mean(present()) > LEAST_MEAN_OVER_MEDIAN * stats::quantile(present(), 0.5);
    let are_often_whole = || stats::mean(present().map(|x| f32::from(x.fract() == 0.0))) >= LEAST_WHOLE_SHARE;
    let is_abundance = !matches!(entity, Entity::Drug | Entity::Feature);
    let are_estimated_counts = || (is_abundance || are_often_whole()) && are_skewed() && share_a_scale(values);

    if are_large && depth_spread > LEAST_DEPTH_SPREAD && (are_whole_numbers || are_estimated_counts()) {
        return true;
    }
    let highest_total = stats::quantile(totals.iter().copied(), 1.0);
    let median_total = stats::quantile(totals.iter().copied(), 0.5);
    let is_closed = median_total >= (1.0 - ROUNDING) * highest_total;
    let are_rarefied = are_large && are_whole_numbers && is_closed && are_skewed();
    let are_parts_of = |whole: f32| {
        let are_most_of_it = median_total >= LEAST_SHARE_OF_WHOLE * whole;
        (highest_total / whole - 1.0).abs() <= ROUNDING && (is_closed || are_most_of_it && are_skewed())
    };
    are_rarefied || WHOLES.into_iter().any(are_parts_of)
}

/// Whether the features rise and fall together from sample to sample, as they do with depth.
fn share_a_scale(values: &Matrix) -> bool {
    let mut logs = commonest(values, LEAST_REFERENCE_FEATURES.max(values.height() / 4));
    logs.update(|_, row| {
        stats::take_logs(row);
        stats::standardise(row);
    });
    let sums = totals(&logs);
    let with_the_others = |row: &[f32]| {
        let others = sums.iter().zip(row).map(|(sum, own)| sum - own).collect_vec();
        stats::correlation(row, &others)
    };
    stats::mean(logs.rows().map(with_the_others)) > LEAST_COMMON_SCALE
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 300 features in 100 samples, of which the first 20 follow one signal.
    fn abundances(signal: &[f32], depths: &[f32]) -> Matrix {
        let rng = &mut random::stream(1, "test", 1);
        let module = |i: usize, s: usize| if i < 20 { 2.0 * signal[s] } else { 0.0 };
        Matrix::from_fn(300, 100, |i, s| depths[s] * (3.0 + module(i, s) + 0.4 * random::normal(rng)).exp())
    }

    #[test]
    fn size_factors_follow_the_depth_and_not_a_module() {
        let drawn = random::normal_matrix(2, 100, &mut random::stream(1, "test", 0));
        let depths = drawn.row(1).iter().map(|x| (0.5 * x).exp()).collect_vec();
        let sizes = LibrarySizes::of(&abundances(drawn.row(0), &depths));
        let errors = sizes.size_factors.iter().zip(&depths).map(|(size, depth)| (size / depth).ln());
        // The mean log count would be off by 2 × 20 / 300 = 0.13, and the noise of a mean is 0.023.
        assert!(stats::deviation(errors) < 0.035);
    }

    #[test]
    fn estimated_counts_and_proportions_are_relative_and_their_logarithms_are_not() {
        let drawn = random::normal_matrix(2, 100, &mut random::stream(1, "test", 0));
        let counts = abundances(drawn.row(0), &drawn.row(1).iter().map(|x| (0.5 * x).exp()).collect_vec());
        let totals = totals(&counts);
        let percentages = Matrix::from_fn(300, 100, |i, s| 100.0 * counts[(i, s)] / totals[s]);
        assert!(!are_relative(&counts, Entity::Feature));
        let are_relative = |values: &Matrix| are_relative(values, Entity::Gene);
        assert!(are_relative(&counts) && are_relative(&counts.map(f32::round)) && are_relative(&percentages));
        assert!(!are_relative(&counts.map(f32::ln_1p)) && !are_relative(&percentages.map(f32::sqrt)));
    }
}
