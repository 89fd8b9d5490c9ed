//! A target that spans orders of magnitude, such as an IC50, is modelled as its logarithm. On its own scale a few
//! large values would decide the squared error, and the bounds would reach below zero.

use crate::numeric::stats;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// Two orders of magnitude.
const WIDE_RATIO: f32 = 100.0;
/// The bulk of the values leaves out this share at each end.
const TAIL: f64 = 0.1;

/// ln(x + offset).
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Logarithm {
    /// Half the least positive training value.
    floor: f32,
    has_zeros: bool,
}

impl Logarithm {
    /// For `known` values that are not negative. Either their bulk is wide, or their range is, with a long upper tail
    /// that the logarithm shortens. `wanted` is the setting `log_target`.
    pub fn suited_to(known: &[f32], wanted: Option<bool>) -> Option<Self> {
        if known.iter().any(|&x| x < 0.0) {
            return None;
        }
        let positive = known.iter().copied().filter(|&x| x > 0.0).collect_vec();
        let (&least, &largest) = positive.iter().minmax().into_option()?;
        let logarithm = Self { floor: least / 2.0, has_zeros: positive.len() < known.len() };

        let quantile = |share: f64| stats::quantile(positive.iter().copied(), share);
        let has_wide_bulk = quantile(1.0 - TAIL) >= WIDE_RATIO * quantile(TAIL);
        let logs = known.iter().map(|&x| logarithm.of(x)).collect_vec();
        let has_long_tail = largest >= WIDE_RATIO * least && skewness(known) > skewness(&logs).abs();
        wanted.unwrap_or(has_wide_bulk || has_long_tail).then_some(logarithm)
    }

    pub fn offset(self) -> f32 {
        if self.has_zeros { self.floor } else { 0.0 }
    }

    /// A held-out value that has no logarithm gets that of the floor. NaN stays NaN.
    pub fn of(self, value: f32) -> f32 {
        if value <= 0.0 { self.floor.ln() } else { (value + self.offset()).ln() }
    }

    /// Never negative. NaN stays NaN.
    pub fn undo(self, log: f32) -> f32 {
        (log.exp() - self.offset()).clamp(0.0, f32::MAX)
    }
}

/// In `f64`, which holds the cube of any `f32`.
fn skewness(values: &[f32]) -> f64 {
    let mean = f64::from(stats::mean(values.iter().copied()));
    let moment = |order: i32| {
        let sum: f64 = values.iter().map(|&x| (f64::from(x) - mean).powi(order)).sum();
        sum / values.len() as f64
    };
    moment(3) / moment(2).powf(1.5)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether a change of 200 normal quantiles is logged.
    fn is_logged(change: fn(f32) -> f32) -> bool {
        let normal = (0..200).map(|i| stats::normal_quantile((f64::from(i) + 0.5) / 200.0) as f32);
        Logarithm::suited_to(&normal.map(change).collect_vec(), None).is_some()
    }

    #[test]
    fn only_values_that_span_orders_of_magnitude_are_logged() {
        assert!(is_logged(|z| z.exp()), "log-normal");
        assert!(is_logged(|z| 1e-9 * (4.0 * z).exp().min(1.0)), "molar, and capped at the highest dose");
        assert!(is_logged(|z| (2.0 * z + 2.0).exp().floor()), "counts with zeros");
        assert!(!is_logged(|z| (0.5 * z).exp()), "skewed, but narrow");
        assert!(!is_logged(|z| stats::normal_cdf(z.into()) as f32), "uniform from 0");
        assert!(!is_logged(|z| z.exp() - 1.0), "negative");
    }
}
