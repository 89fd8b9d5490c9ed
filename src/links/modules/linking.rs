//! The probability that two modules' signals are linked, from the statistics of all such pairs.

use crate::numeric::{Matrix, stats};
use itertools::Itertools;

/// Sizes of |z| that a linked pair of signals may have; weaker links cannot be told from none.
const EFFECTS: usize = 20;
const WEAKEST_EFFECT: f64 = 2.5;
/// The prior holds this many null pairs for one linked pair.
const NULL_WEIGHT: f64 = 5.0;
/// Signals of one view are not independent tests, so the odds of a link are divided by this.
const CAUTION: f64 = 5.0;

/// Empirical Bayes over effect sizes, in which each test takes its prior from the others only.
/// `blocks` is the number of view pairs in the run, all of which can yield a chance discovery.
pub fn link_probabilities(statistics: &Matrix, blocks: usize) -> Matrix {
    let effects: [f64; EFFECTS + 1] =
        std::array::from_fn(|e| if e == 0 { 0.0 } else { WEAKEST_EFFECT + 0.5 * (e - 1) as f64 });
    let sizes = statistics
        .data()
        .iter()
        .map(|&z| if z.is_nan() { 0.0 } else { f64::from(z.abs()).min(effects[EFFECTS]) })
        .collect_vec();
    let likelihoods = sizes
        .iter()
        .map(|z| effects.map(|effect| (-0.5 * (z - effect).powi(2)).exp() + (-0.5 * (z + effect).powi(2)).exp()))
        .collect_vec();
    let mut posteriors = vec![effects.map(|effect| f64::from(effect == 0.0)); sizes.len()];
    for _ in 0..50 {
        let mut totals = effects.map(|effect| if effect == 0.0 { NULL_WEIGHT } else { 1.0 / EFFECTS as f64 });
        posteriors.iter().for_each(|posterior| totals.iter_mut().zip(posterior).for_each(|(total, p)| *total += p));
        for (posterior, likelihood) in posteriors.iter_mut().zip(&likelihoods) {
            let weights: [f64; EFFECTS + 1] = std::array::from_fn(|e| (totals[e] - posterior[e]) * likelihood[e]);
            let total: f64 = weights.iter().sum();
            *posterior = weights.map(|weight| weight / total);
        }
    }
    // A local rate is never below the tail rate, whatever the prior has learnt from chance.
    let tail_rates = stats::benjamini_hochberg(&sizes.iter().map(|&z| stats::two_sided_tail(z)).collect_vec());
    let floor = blocks as f64 * tail_rates.iter().copied().fold(1.0, f64::min);
    let probability = |(posterior, tail_rate): (&[f64; EFFECTS + 1], &f64)| {
        let null = posterior[0].max(2.0 * tail_rate.max(floor)).min(1.0);
        ((1.0 - null) / (1.0 - null + CAUTION * null)) as f32
    };
    Matrix::new(statistics.height(), statistics.width(), posteriors.iter().zip(&tail_rates).map(probability).collect())
}
