//! Counts of pairs by the size of their statistic.

use crate::numeric::Matrix;
use serde::{Deserialize, Serialize};

pub const BIN_WIDTH: f32 = 0.01;
/// Up to |z| = 12, where the normal tail is below 1e-32. The last bin takes all beyond.
pub(super) const BINS: usize = 1200;

pub(super) fn bin(z: f32) -> usize {
    ((z.abs() / BIN_WIDTH) as usize).min(BINS - 1)
}

/// Pairs by |z|.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Histogram {
    pub counts: Vec<u64>,
}

impl Default for Histogram {
    fn default() -> Self {
        Self { counts: vec![0; BINS] }
    }
}

impl Histogram {
    pub(super) fn of(statistics: &Matrix) -> Self {
        let mut histogram = Self::default();
        for &z in statistics.data() {
            if !z.is_nan() {
                histogram.counts[bin(z)] += 1;
            }
        }
        histogram
    }

    pub(super) fn add(mut self, other: &Self) -> Self {
        for (sum, count) in self.counts.iter_mut().zip(&other.counts) {
            *sum += count;
        }
        self
    }

    pub fn total(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// The number of pairs in each bin or beyond.
    pub(super) fn tails(&self) -> Vec<f64> {
        let mut tails = Vec::with_capacity(self.counts.len());
        let mut left = self.total();
        for count in &self.counts {
            tails.push(left as f64);
            left -= count;
        }
        tails
    }
}
