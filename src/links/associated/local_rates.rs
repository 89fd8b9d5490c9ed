//! The chance that a pair is null, given its own statistic and that no module explains it.
//!
//! This is the local false discovery rate: null pairs expected at |z| over pairs seen there, made
//! monotone (Grenander's estimator, whose running mean is the Benjamini-Hochberg q-value).

use crate::numeric::Matrix;
use crate::numeric::stats::two_sided_tail;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub const BIN_WIDTH: f32 = 0.01;
const BINS: usize = 1200;
/// Weights are summed as whole numbers, so that the order of the tiles cannot change the sum.
const WEIGHT_UNIT: f32 = 65536.0;
/// The shuffles speak for a tail in which they hold at least this many pairs.
const ENOUGH_SHUFFLED: f64 = 10.0;
/// Where at least this many null pairs are expected, they rise and fall together with chance
/// correlations between whole modules, and an excess counts only beyond that spread.
const BULK: f64 = 20.0;

/// A statistic whose rate among all pairs is this low speaks for itself, even where modules explain
/// every pair that has it.
const SURE: f64 = 1e-3;
const MOSTLY_NULL: f64 = 0.7;

pub(super) fn bin(z: f32) -> usize {
    ((z.abs() / BIN_WIDTH) as usize).min(BINS - 1)
}

fn normal_tail(bin: usize) -> f64 {
    if bin == BINS { 0.0 } else { two_sided_tail(bin as f64 * f64::from(BIN_WIDTH)) }
}

/// Pairs by |z|.
#[derive(Clone, Serialize, Deserialize)]
pub struct Histogram(pub Vec<u64>);

impl Default for Histogram {
    fn default() -> Self {
        Self(vec![0; BINS])
    }
}

impl Histogram {
    pub(super) fn of(statistics: &Matrix) -> Self {
        let mut counts = Self::default();
        statistics.data().iter().filter(|z| !z.is_nan()).for_each(|&z| counts.0[bin(z)] += 1);
        counts
    }

    fn add(mut self, other: &Self) -> Self {
        self.0.iter_mut().zip(&other.0).for_each(|(sum, count)| *sum += count);
        self
    }

    /// The number of pairs in each bin or beyond.
    fn tails(&self) -> Vec<f64> {
        let mut tails = self
            .0
            .iter()
            .rev()
            .scan(0, |sum, count| {
                *sum += count;
                Some(*sum as f64)
            })
            .collect_vec();
        tails.reverse();
        tails
    }
}

#[derive(Default)]
pub struct Counts {
    all: Histogram,
    /// Each pair weighted by the chance that no module explains it.
    unexplained: Histogram,
}

impl Counts {
    pub fn of(statistics: &Matrix, through_modules: &Matrix) -> Self {
        let mut unexplained = Histogram::default();
        for (&z, explained) in statistics.data().iter().zip(through_modules.data()).filter(|(z, _)| !z.is_nan()) {
            unexplained.0[bin(z)] += u64::from(((1.0 - explained) * WEIGHT_UNIT) as u32);
        }
        Self { all: Histogram::of(statistics), unexplained }
    }

    pub fn merge(self, other: Self) -> Self {
        Self { all: self.all.add(&other.all), unexplained: self.unexplained.add(&other.unexplained) }
    }
}

#[derive(Serialize, Deserialize)]
pub struct LocalRates {
    /// By bin of |z|.
    pub(in crate::links) null_probabilities: Vec<f64>,
    pub real: Histogram,
    /// Summed over the shuffles.
    pub shuffled: Histogram,
}

impl LocalRates {
    pub(super) fn fit(counts: &Counts, shuffles: &[Histogram], blocks: usize) -> Self {
        let rates = |seen: &Histogram, unit: f32| {
            let seen = seen.0.iter().map(|&weight| weight as f64 / f64::from(unit)).collect_vec();
            let pairs = seen.iter().sum::<f64>().max(1.0);
            let excess = excess_over_normal(shuffles, pairs);
            let expected = (0..BINS).map(|b| pairs * excess[b] * (normal_tail(b) - normal_tail(b + 1))).collect_vec();
            let rates = monotone_ratio(&expected, &seen);
            // The least rate is Simes' p-value for "any link here". Several view pairs multiply that risk.
            let floor = rates[BINS - 1] * blocks as f64;
            rates.iter().map(|rate| rate.max(floor).min(1.0)).collect_vec()
        };
        let both = rates(&counts.unexplained, WEIGHT_UNIT).into_iter().zip(rates(&counts.all, 1.0));
        Self {
            null_probabilities: both
                .map(|(unexplained, all)| if all <= SURE { all.min(unexplained) } else { unexplained })
                .collect(),
            real: counts.all.clone(),
            shuffled: shuffles.iter().fold(Histogram::default(), |sum, shuffle| sum.add(shuffle)),
        }
    }

    pub fn null_probability(&self, z: f32) -> f64 {
        if z.is_nan() { 1.0 } else { self.null_probabilities[bin(z)] }
    }
}

/// For each bin, how many times heavier than the normal's to take the null's tail. Never below 1.
fn excess_over_normal(shuffles: &[Histogram], pairs: f64) -> Vec<f64> {
    let tails = shuffles.iter().map(|shuffle| shuffle.tails()).collect_vec();
    let repeats = tails.len() as f64;
    let shuffled_pairs = tails[0][0];
    let mut heavier = 1.0;
    let at = |b: usize| {
        let mean = tails.iter().map(|tail| tail[b]).sum::<f64>() / repeats;
        if mean * repeats < ENOUGH_SHUFFLED {
            return heavier;
        }
        let variance = tails.iter().map(|tail| (tail[b] - mean).powi(2)).sum::<f64>() / (repeats - 1.0);
        // Less the shuffles' own noise, or the normal tail would be inflated by chance alone.
        heavier = ((mean - (variance / repeats).sqrt()) / (shuffled_pairs * normal_tail(b))).max(1.0);
        let spread = if pairs * normal_tail(b) >= BULK { (variance - mean).max(0.0).sqrt() / mean } else { 0.0 };
        heavier * (1.0 + (2.0 * spread).min(1.0))
    };
    (0..BINS).map(at).collect()
}

/// `expected / seen`, pooled until it falls with the bin, then interpolated between the pools.
fn monotone_ratio(expected: &[f64], seen: &[f64]) -> Vec<f64> {
    struct Pool {
        bins: [f64; 2],
        expected: f64,
        seen: f64,
        /// The sum of the bins of what was seen.
        moment: f64,
    }
    let mut pools: Vec<Pool> = Vec::new();
    for (b, (&expected, &seen)) in expected.iter().zip(seen).enumerate() {
        let mut pool = Pool { bins: [b as f64; 2], expected, seen, moment: seen * b as f64 };
        while let Some(last) = pools.pop_if(|last| last.seen * pool.expected >= pool.seen * last.expected) {
            pool.bins[0] = last.bins[0];
            (pool.expected, pool.seen, pool.moment) =
                (pool.expected + last.expected, pool.seen + last.seen, pool.moment + last.moment);
        }
        pools.push(pool);
    }
    let knots = pools.iter().filter(|pool| pool.seen > 0.0).flat_map(|pool| {
        // A pool of nulls can span most of the scale, and must not slope towards the next.
        let places = if pool.expected > MOSTLY_NULL * pool.seen { pool.bins } else { [pool.moment / pool.seen; 2] };
        places.map(|place| (place, (pool.expected / pool.seen).ln().min(0.0)))
    });
    let knots = knots.collect_vec();
    let at = |b: f64| match knots.partition_point(|knot| knot.0 <= b + 1e-9) {
        0 => 0.0,
        next if next == knots.len() => knots[next - 1].1,
        next => {
            let (x0, y0) = knots[next - 1];
            let (x1, y1) = knots[next];
            y0 + (y1 - y0) * (b - x0) / (x1 - x0)
        }
    };
    (0..expected.len()).map(|b| at(b as f64).exp()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn violators_are_pooled_and_gaps_count_against_the_pairs_below_them() {
        let ratio = monotone_ratio(&[90.0, 8.0, 1.5, 0.5, 0.01], &[90.0, 6.0, 4.0, 0.0, 1.0]);
        assert_eq!(ratio[0], 1.0);
        assert!((ratio[2] - 0.5).abs() < 1e-12 && (ratio[4] - 0.01).abs() < 1e-12, "{ratio:?}");
    }
}
