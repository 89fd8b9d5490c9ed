//! Nearest neighbours by inner product, in tiles: memory is linear in the number of rows.
//!
//! Among more rows than any transcriptome has genes, the search is approximate. Rows are then compared
//! only within the leaves of random projection trees (Dasgupta and Freund 2008), in time O(n log n).

use super::random::{self, Rng};
use super::{Best, Matrix, dot, runs, stats};
use itertools::Itertools;
use rand::RngExt;
use rayon::prelude::*;

/// Queries and keys in one product, which then stays in the cache.
const QUERIES_PER_TILE: usize = 256;
const KEYS_PER_TILE: usize = 512;
/// About here the trees become faster than comparing all pairs.
pub const MOST_EXACT: usize = 32_768;
const LEAF: usize = 2048;
/// Enough to find nine in ten of the neighbours that correlate at 0.9.
const TREES: usize = 12;

/// For each row of `queries`, the `count` rows of `keys` whose inner product with it has the
/// highest `closeness`, with that product. A query is never its own neighbour.
pub fn nearest(
    queries: &Matrix,
    keys: &Matrix,
    count: usize,
    closeness: impl Fn(f32) -> f32 + Sync,
) -> Vec<Vec<(usize, f32)>> {
    let all: Vec<usize> = (0..queries.height()).collect();
    nearest_of(&all, queries, keys, count, closeness)
}

/// The same, for the `chosen` rows of `queries` only.
pub fn nearest_of(
    chosen: &[usize],
    queries: &Matrix,
    keys: &Matrix,
    count: usize,
    closeness: impl Fn(f32) -> f32 + Sync,
) -> Vec<Vec<(usize, f32)>> {
    let search = Search { queries, keys, closeness };
    let mut seekers = chosen.iter().map(|&row| Seeker { row, best: Best::new(count) }).collect_vec();
    let mut everyone = seekers.iter_mut().collect_vec();
    let mut all_keys = (0..keys.height()).collect_vec();
    if chosen.len().min(keys.height()) <= MOST_EXACT {
        search.compare(&mut everyone, &all_keys, keys);
    } else {
        for tree in 0..TREES {
            search.descend(&mut everyone, &mut all_keys, &mut random::stream(0, "neighbours", tree));
        }
    }
    seekers.into_iter().map(|seeker| seeker.best.into_items().collect()).collect()
}

/// A query, with the best keys that it has met.
struct Seeker {
    row: usize,
    best: Best<f32>,
}

struct Search<'a, F> {
    queries: &'a Matrix,
    keys: &'a Matrix,
    closeness: F,
}

impl<F: Fn(f32) -> f32 + Sync> Search<'_, F> {
    /// Every seeker meets each of `keys`, whose rows are `key_rows`.
    fn compare(&self, seekers: &mut [&mut Seeker], keys: &[usize], key_rows: &Matrix) {
        seekers.par_chunks_mut(QUERIES_PER_TILE).for_each(|tile| {
            let rows = tile.iter().map(|seeker| seeker.row).collect_vec();
            let queries = self.queries.select_rows(&rows);
            for run in runs(keys.len(), KEYS_PER_TILE) {
                let products = queries.all().dots(key_rows.slice(run.clone()));
                for (Seeker { row, best }, products) in tile.iter_mut().map(|seeker| &mut **seeker).zip(products.rows())
                {
                    best.sift(products, &self.closeness, |best, place| {
                        let key = keys[run.start + place];
                        if key != *row && !best.holds(key) {
                            best.offer((self.closeness)(products[place]).into(), key, products[place]);
                        }
                    });
                }
            }
        });
    }

    /// Halves the keys by which of two random ones they are closer to, and sends each seeker to its own half.
    fn descend(&self, seekers: &mut [&mut Seeker], keys: &mut [usize], rng: &mut Rng) {
        if keys.len() <= LEAF {
            return self.compare(seekers, keys, &self.keys.select_rows(keys));
        }
        let [first, second] = [(); 2].map(|()| self.keys.row(keys[rng.random_range(0..keys.len())]));
        // The row's number breaks ties, so that even constant rows are halved.
        let leaning = |rows: &Matrix, row: usize| {
            let [to_first, to_second] = [first, second].map(|pivot| (self.closeness)(dot(rows.row(row), pivot)));
            (stats::sortable_bits(to_first - to_second), row)
        };
        keys.par_sort_by_cached_key(|&key| leaning(self.keys, key));
        seekers.par_sort_by_cached_key(|seeker| leaning(self.queries, seeker.row));
        let (low_keys, high_keys) = keys.split_at_mut(keys.len() / 2);
        let median = leaning(self.keys, high_keys[0]);
        let below = seekers.partition_point(|seeker| leaning(self.queries, seeker.row) < median);
        let (low_seekers, high_seekers) = seekers.split_at_mut(below);
        self.descend(low_seekers, low_keys, rng);
        self.descend(high_seekers, high_keys, rng);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_trees_find_close_neighbours_of_either_sign() {
        let mut rng = random::stream(1, "twins", 0);
        let pairs = MOST_EXACT / 2 + 1000;
        let signals = Matrix::from_fn(pairs, 60, |_, _| random::normal(&mut rng));
        let sign = |row: usize| if row.is_multiple_of(3) { -1.0 } else { 1.0 };
        // Rows i and i + pairs correlate at 0.9.
        let mut rows =
            Matrix::from_fn(2 * pairs, 60, |i, j| sign(i) * signals[(i % pairs, j)] + random::normal(&mut rng) / 3.0);
        rows.update(|_, row| stats::standardise(row));
        let found = nearest(&rows, &rows, 3, f32::abs);
        assert!(
            found.iter().enumerate().all(|(i, near)| near.iter().map(|one| one.0).chain([i]).unique().count() == 4)
        );
        let twins = found.iter().enumerate().filter(|(i, near)| near[0].0 % pairs == i % pairs).count();
        assert!(twins as f64 >= 0.9 * found.len() as f64, "{twins} of {}", found.len());
    }
}
