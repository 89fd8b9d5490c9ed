//! How well each target of a screen is predicted.
//!
//! A fold's predictions start from the mean of its training samples, which is low exactly where the held-out samples
//! are high. Pooled over folds, a model that knows nothing would so correlate below zero. Correlations are therefore
//! those of each prediction's departure from its own training mean.

use crate::deepimv::Interval;
use crate::deepimv::metrics::Metrics;
use crate::numeric::{Matrix, stats};
use serde::{Deserialize, Serialize};

/// A target is predictable where its correlation is surely above this. Among hundreds of samples, far
/// smaller ones are significant, and of no use.
pub const USEFUL_CORRELATION: f64 = 0.2;
/// Fisher's interval needs more than three.
const FEWEST_SAMPLES: usize = 4;
/// A centred sum of squares below this share of the raw one is rounding error: the values are constant.
const ROUNDING_SHARE: f64 = 1e-12;
/// The upper end of a 95% interval.
const UPPER_QUANTILE: f64 = 0.975;

/// Sums over the samples for which one target is known.
#[derive(Clone, Copy, Default)]
pub struct Agreement {
    count: f64,
    observed: f64,
    /// Less its training mean, as in the squares and products.
    predicted: f64,
    observed_squares: f64,
    predicted_squares: f64,
    products: f64,
    squared_errors: f64,
}

impl Agreement {
    /// Of each column, over some `rows`. `means` has the training means behind each row of predictions.
    pub fn of(observed: &Matrix, predicted: &Matrix, means: &[&[f32]], rows: &[usize]) -> Vec<Self> {
        let mut all = vec![Self::default(); observed.width()];
        for &row in rows {
            for (sums, &y, &x, &mean) in itertools::izip!(&mut all, observed.row(row), predicted.row(row), means[row]) {
                if !y.is_nan() {
                    sums.add(y.into(), x.into(), mean.into());
                }
            }
        }
        all
    }

    fn add(&mut self, observed: f64, predicted: f64, training_mean: f64) {
        let departure = predicted - training_mean;
        self.count += 1.0;
        self.observed += observed;
        self.predicted += departure;
        self.observed_squares += observed * observed;
        self.predicted_squares += departure * departure;
        self.products += observed * departure;
        self.squared_errors += (observed - predicted).powi(2);
    }

    /// `None` where the observed values are too few, or do not vary.
    fn total_squares(&self) -> Option<f64> {
        let total = self.observed_squares - self.observed.powi(2) / self.count;
        let varies = total > ROUNDING_SHARE * self.observed_squares;
        (self.count as usize >= FEWEST_SAMPLES && varies).then_some(total)
    }

    /// Pearson's; 0 for a constant prediction.
    pub fn correlation(&self) -> Option<f64> {
        let total = self.total_squares()?;
        let predicted_total = self.predicted_squares - self.predicted.powi(2) / self.count;
        let cross_products = self.products - self.observed * self.predicted / self.count;
        let varies = predicted_total > ROUNDING_SHARE * self.predicted_squares;
        Some(if varies { cross_products / (total * predicted_total).sqrt() } else { 0.0 })
    }

    fn r_squared(&self) -> Option<f64> {
        Some(1.0 - self.squared_errors / self.total_squares()?)
    }
}

/// Means over the targets.
pub fn measure(targets: &[Agreement]) -> Metrics {
    let mean = |figure: fn(&Agreement) -> Option<f64>| {
        let defined: Vec<f64> = targets.iter().filter_map(figure).collect();
        (!defined.is_empty()).then(|| defined.iter().sum::<f64>() / defined.len() as f64)
    };
    Metrics::from([
        ("mean_correlation".to_owned(), mean(Agreement::correlation)),
        ("mean_r_squared".to_owned(), mean(Agreement::r_squared)),
    ])
}

/// Of a correlation among so many independent samples, by Fisher's z-transformation.
fn fisher_interval(correlation: f64, samples: usize) -> Option<Interval> {
    if samples < FEWEST_SAMPLES {
        return None;
    }
    let centre = correlation.clamp(-1.0, 1.0).atanh();
    let half_width = stats::normal_quantile(UPPER_QUANTILE) / ((samples - 3) as f64).sqrt();
    Some(Interval { low: (centre - half_width).tanh(), high: (centre + half_width).tanh() })
}

/// Of one target, on held-out samples.
#[derive(Clone, Serialize, Deserialize)]
pub struct Quality {
    pub samples: usize,
    pub correlation: Option<f64>,
    /// Of the correlation, at 95%.
    pub interval: Option<Interval>,
    pub r_squared: Option<f64>,
    /// The correlation of each baseline.
    pub baselines: Vec<Option<f64>>,
}

impl Quality {
    /// The `samples` come from so many independent `groups`.
    pub fn new(agreement: &Agreement, groups: usize, baselines: Vec<Option<f64>>) -> Self {
        let correlation = agreement.correlation();
        let interval = correlation.and_then(|correlation| fisher_interval(correlation, groups));
        Self { samples: agreement.count as usize, correlation, interval, r_squared: agreement.r_squared(), baselines }
    }

    pub fn is_predictable(&self) -> bool {
        self.interval.is_some_and(|interval| interval.low > USEFUL_CORRELATION)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_skip_missing_values_and_match_their_formulas() {
        let observed = Matrix::new(6, 1, vec![1.0, 2.0, f32::NAN, 3.0, 4.0, 5.0]);
        let predicted = Matrix::new(6, 1, vec![2.0, 1.0, 99.0, 4.0, 3.0, 5.0]);
        let quality = Quality::new(
            &Agreement::of(&observed, &predicted, &[&[3.0][..]; 6], &[0, 1, 2, 3, 4, 5])[0],
            5,
            Vec::new(),
        );
        // Both vary by 10, they covary by 8, and the errors are 4. The lower end is tanh(ln 3 - 1.96 / √2).
        let found = [quality.correlation, quality.r_squared, quality.interval.map(|interval| interval.low)];
        for (found, expected) in found.into_iter().zip([0.8, 0.6, -0.279_64]) {
            assert!((found.unwrap() - expected).abs() < 1e-4, "{found:?}");
        }
    }
}
