//! Counts pairs in fine bins of their log odds. That orders any number of pairs in constant memory.

use itertools::Itertools;
use std::ops::Range;
use std::sync::Mutex;

/// The bins run from log odds of `REACH` down to -`REACH`.
const REACH: f64 = 22.0;
const BINS_PER_UNIT: f64 = 256.0;
pub const BINS: usize = (2.0 * REACH * BINS_PER_UNIT) as usize;

/// The most probable pairs lie in bin 0.
pub fn bin(probability: f64) -> usize {
    let log_odds = ((probability / (1.0 - probability)) as f32).ln();
    let below_the_top = REACH - f64::from(log_odds);
    ((below_the_top * BINS_PER_UNIT) as usize).min(BINS - 1)
}

/// The highest chance of being null that a pair in this bin has.
pub fn null_probability(bin: usize) -> f64 {
    let least_log_odds = REACH - (bin + 1) as f64 / BINS_PER_UNIT;
    (1.0 + least_log_odds.exp()).recip()
}

/// Threads may count at once.
pub struct Tally {
    counts: Mutex<Vec<u64>>,
}

impl Default for Tally {
    fn default() -> Self {
        Self { counts: Mutex::new(vec![0; BINS]) }
    }
}

impl Tally {
    pub fn count(&self, probabilities: impl Iterator<Item = f64>) {
        let bins = probabilities.map(bin).collect_vec();
        let mut counts = self.counts.lock().expect("counting cannot panic");
        for bin in bins {
            counts[bin] += 1;
        }
    }

    pub fn count_many(&self, probability: f64, pairs: u64) {
        self.counts.lock().expect("counting cannot panic")[bin(probability)] += pairs;
    }

    pub fn into_counts(self) -> Vec<u64> {
        self.counts.into_inner().expect("counting cannot panic")
    }

    /// Consecutive runs of bins that cover all of them. Only a single bin makes a run hold more than `most_pairs`.
    pub fn bands(self, most_pairs: u64) -> Vec<Range<usize>> {
        let mut bands = Vec::new();
        let mut start = 0;
        let mut held = 0;
        for (bin, count) in self.into_counts().into_iter().enumerate() {
            if held > 0 && held + count > most_pairs {
                bands.push(start..bin);
                start = bin;
                held = 0;
            }
            held += count;
        }
        bands.push(start..BINS);
        bands
    }
}
