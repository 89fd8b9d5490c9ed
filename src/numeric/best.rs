//! The best few of a stream of items.

use multiversion::multiversion;
use std::cmp::Ordering;

/// Values that one vector comparison can rule out together.
const RUN: usize = u64::BITS as usize;

#[derive(Clone)]
struct Entry<T> {
    score: f64,
    index: usize,
    item: T,
}

/// Of equal scores, the lower index wins.
#[derive(Clone)]
pub struct Best<T> {
    most: usize,
    /// Up to twice `most`, in no order: weeding now and then is faster than keeping them sorted.
    entries: Vec<Entry<T>>,
    /// Nothing below this can be among the best.
    floor: f64,
}

fn best_first<T>(a: &Entry<T>, b: &Entry<T>) -> Ordering {
    b.score.total_cmp(&a.score).then(a.index.cmp(&b.index))
}

impl<T> Best<T> {
    pub fn new(most: usize) -> Self {
        let floor = if most == 0 { f64::NAN } else { f64::NEG_INFINITY };
        Self { most, entries: Vec::new(), floor }
    }

    #[inline]
    pub fn offer(&mut self, score: f64, index: usize, item: T) {
        if score >= self.floor {
            // Adding zero makes -0 into 0.
            self.entries.push(Entry { score: score + 0.0, index, item });
            if self.entries.len() == self.most.saturating_mul(2) {
                self.weed();
            }
        }
    }

    fn weed(&mut self) {
        let (_, last_kept, _) = self.entries.select_nth_unstable_by(self.most - 1, best_first);
        self.floor = last_kept.score;
        self.entries.truncate(self.most);
    }

    /// Calls `consider` with the place of each value that may be among the best. Most are not, and are
    /// passed over quickly.
    pub fn sift(&mut self, values: &[f32], score: impl Fn(f32) -> f32, consider: impl FnMut(&mut Self, usize)) {
        sift(self, values, score, consider);
    }

    pub fn holds(&self, index: usize) -> bool {
        self.entries.iter().any(|entry| entry.index == index)
    }

    pub fn merge(&mut self, other: Self) {
        other.entries.into_iter().for_each(|entry| self.offer(entry.score, entry.index, entry.item));
    }

    /// Best first, each with its index.
    pub fn into_items(mut self) -> impl Iterator<Item = (usize, T)> {
        self.entries.sort_by(best_first);
        self.entries.into_iter().take(self.most).map(|entry| (entry.index, entry.item))
    }
}

#[multiversion(targets = "simd")]
fn sift<T, S: Fn(f32) -> f32, C: FnMut(&mut Best<T>, usize)>(
    best: &mut Best<T>,
    values: &[f32],
    score: S,
    mut consider: C,
) {
    let (runs, rest) = values.as_chunks::<RUN>();
    for (number, run) in runs.iter().enumerate() {
        let floor = best.floor as f32;
        // One bit for each value.
        let mut passing = 0u64;
        for (place, &value) in run.iter().enumerate() {
            passing |= u64::from(score(value) >= floor) << place;
        }
        while passing != 0 {
            consider(best, number * RUN + passing.trailing_zeros() as usize);
            passing &= passing - 1;
        }
    }
    for (place, &value) in rest.iter().enumerate() {
        if score(value) >= best.floor as f32 {
            consider(best, runs.len() * RUN + place);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use itertools::Itertools;

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn it_keeps_what_a_stable_sort_puts_first(scores in proptest::collection::vec(-20i8..20, 0..200), most in 0usize..12) {
            let values = scores.iter().map(|&score| f32::from(score)).collect_vec();
            let expected = (0..values.len()).sorted_by_key(|&i| -scores[i].abs()).take(most).collect_vec();
            let mut sifted = Best::new(most);
            sifted.sift(&values, f32::abs, |best, i| best.offer(values[i].abs().into(), i, ()));
            let mut backwards = Best::new(most);
            (0..values.len()).rev().for_each(|i| backwards.offer(values[i].abs().into(), i, ()));
            for best in [sifted, backwards] {
                assert_eq!(best.into_items().map(|(i, ())| i).collect_vec(), expected);
            }
        }
    }
}
