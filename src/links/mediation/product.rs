//! The distribution of the product of two independent normal estimates, which is skewed. R's `mediation` draws
//! from it. Here one factor is integrated out on a grid, so the interval needs no random numbers.

use crate::links::outcome::Slope;
use crate::links::outcome::slope::INTERVAL_TAIL;
use crate::numeric::stats;
use itertools::Itertools;

/// The grid reaches so many standard errors each way, in so many points.
const REACH: f64 = 5.0;
const POINTS: usize = 100;
/// Each halves the range in which a quantile lies, down to a ten-millionth.
const BISECTIONS: usize = 24;

struct Normal {
    mean: f64,
    deviation: f64,
}

impl Normal {
    /// The one with the same interval, which is wider than the standard error says where the samples are few.
    fn of(slope: &Slope) -> Self {
        Self { mean: slope.estimate, deviation: -slope.margin() / stats::normal_quantile(INTERVAL_TAIL) }
    }

    fn farthest(&self) -> f64 {
        self.mean.abs() + REACH * self.deviation
    }
}

pub fn interval(first: &Slope, second: &Slope) -> [f64; 2] {
    // The surer factor goes on the grid, over which the other's tail then changes slowly.
    let is_first_surer = first.statistic().abs() > second.statistic().abs();
    let [surer, other] = if is_first_surer { [first, second] } else { [second, first] }.map(Normal::of);
    let grid = (0..POINTS).map(|point| REACH * ((2 * point + 1) as f64 / POINTS as f64 - 1.0)).collect_vec();
    let weights = grid.iter().map(|z| (-z * z / 2.0).exp()).collect_vec();
    let total: f64 = weights.iter().sum();
    let share_below = |limit: f64| {
        let given = |z: f64| {
            let factor = surer.mean + z * surer.deviation;
            stats::normal_cdf((limit - factor * other.mean) / (factor.abs() * other.deviation))
        };
        grid.iter().zip(&weights).map(|(&z, weight)| weight * given(z)).sum::<f64>() / total
    };
    [INTERVAL_TAIL, 1.0 - INTERVAL_TAIL].map(|share| {
        let mut high = surer.farthest() * other.farthest();
        let mut low = -high;
        for _ in 0..BISECTIONS {
            let middle = (low + high) / 2.0;
            if share_below(middle) < share { low = middle } else { high = middle }
        }
        (low + high) / 2.0
    })
}
