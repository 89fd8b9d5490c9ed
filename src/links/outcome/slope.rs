//! One coefficient of a regression, with its test and interval.

use crate::numeric::stats;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// The share that lies beyond each end of a 95% interval.
pub const INTERVAL_TAIL: f64 = 0.025;

#[derive(Clone, Copy, Debug)]
pub struct Slope {
    pub estimate: f64,
    pub standard_error: f64,
    /// Fewer where subjects repeat. `None` for a test that is normal.
    pub degrees_of_freedom: Option<f64>,
    /// The partial correlation of the two.
    pub correlation: f64,
    /// How many times repeated subjects have raised the variance.
    pub design_effect: f64,
    pub samples: usize,
}

impl Slope {
    /// In other units.
    pub fn times(self, factor: f64) -> Self {
        Self { estimate: factor * self.estimate, standard_error: factor * self.standard_error, ..self }
    }

    pub fn statistic(&self) -> f64 {
        self.estimate / self.standard_error
    }

    fn student(&self) -> Option<StudentsT> {
        StudentsT::new(0.0, 1.0, self.degrees_of_freedom?).ok()
    }

    pub fn p_value(&self) -> f64 {
        let size = self.statistic().abs();
        self.student().map_or_else(|| stats::two_sided_tail(size), |student| 2.0 * student.sf(size))
    }

    /// Half of the 95% interval.
    pub fn margin(&self) -> f64 {
        let normal = || stats::normal_quantile(INTERVAL_TAIL);
        -self.standard_error * self.student().map_or_else(normal, |student| student.inverse_cdf(INTERVAL_TAIL))
    }

    pub fn interval(&self) -> [f64; 2] {
        let margin = self.margin();
        [self.estimate - margin, self.estimate + margin]
    }
}
