//! The best few of a stream of items.

use std::cmp::Ordering;

/// Values that one vector comparison can rule out together.
const RUN: usize = 32;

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
                let (_, last_kept, _) = self.entries.select_nth_unstable_by(self.most - 1, best_first);
                self.floor = last_kept.score;
                self.entries.truncate(self.most);
            }
        }
    }

    /// Calls `consider` with the place of each value that may be among the best. Most are not, and are
    /// passed over quickly.
    #[inline]
    pub fn sift(&mut self, values: &[f32], score: impl Fn(f32) -> f32, mut consider: impl FnMut(&mut Self, usize)) {
        for (run, values) in values.chunks(RUN).enumerate() {
            let floor = self.floor as f32;
            if values.iter().fold(false, |any, &value| any | (score(value) >= floor)) {
                let places = (0..values.len()).filter(|&place| score(values[place]) >= floor);
                places.for_each(|place| consider(self, run * RUN + place));
            }
        }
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
