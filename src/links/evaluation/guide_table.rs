//! Finds a key's place in a long sorted list in about constant time: a guide table (Chen and Asau 1974).

/// More cells than keys leave most cells with one key at most.
const CELLS_PER_KEY: usize = 4;

pub struct GuideTable {
    /// Highest first, and one at least.
    keys: Vec<u128>,
    /// A cell holds the keys whose distances from the highest agree above so many bits.
    cell_bits: u32,
    /// The first key of each cell, and then the end.
    starts: Vec<u32>,
}

impl GuideTable {
    pub fn new(keys: Vec<u128>) -> Self {
        let highest = keys[0];
        let span = highest - keys[keys.len() - 1];
        let span_bits = u128::BITS - span.leading_zeros();
        let cell_bits = span_bits.saturating_sub((CELLS_PER_KEY * keys.len()).ilog2());
        let mut starts = Vec::new();
        for (place, key) in (0..).zip(&keys) {
            let cell = ((highest - key) >> cell_bits) as usize;
            starts.resize(starts.len().max(cell + 1), place);
        }
        starts.push(keys.len() as u32);
        Self { keys, cell_bits, starts }
    }

    pub fn keys(&self) -> &[u128] {
        &self.keys
    }

    pub fn count_above(&self, key: u128) -> usize {
        let last_cell = self.starts.len() - 2;
        let cell = (self.keys[0].saturating_sub(key) >> self.cell_bits).min(last_cell as u128) as usize;
        let start = self.starts[cell] as usize;
        let end = self.starts[cell + 1] as usize;
        start + self.keys[start..end].partition_point(|&other| other > key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn it_counts_as_a_plain_search_does(values in proptest::collection::vec(0u8..=255, 1..100), shift in 0u32..=120) {
            let mut keys: Vec<u128> = values.iter().map(|&value| u128::from(value) << shift).collect();
            keys.sort_by(|a, b| b.cmp(a));
            let table = GuideTable::new(keys.clone());
            for key in (0..=255u128).map(|value| value << shift).chain([u128::MAX]) {
                assert_eq!(table.count_above(key), keys.iter().filter(|&&other| other > key).count());
            }
        }
    }
}
