//! Nearest neighbours by inner product, in tiles: memory is linear in the number of rows.

use super::Matrix;
use rayon::prelude::*;

const TILE: usize = 128;

/// The best few of a stream of items. Of equal scores, the lower index wins.
#[derive(Clone)]
pub struct Best<T> {
    most: usize,
    items: Vec<(f64, usize, T)>,
    floor: f64,
}

impl<T> Best<T> {
    pub fn new(most: usize) -> Self {
        let floor = if most == 0 { f64::INFINITY } else { f64::NEG_INFINITY };
        Self { most, items: Vec::new(), floor }
    }

    #[inline]
    pub fn offer(&mut self, score: f64, index: usize, item: T) {
        if score >= self.floor {
            let better = |other: &(f64, usize, T)| (other.0, index) > (score, other.1);
            self.items.insert(self.items.partition_point(better), (score, index, item));
            self.items.truncate(self.most);
            if self.items.len() == self.most {
                self.floor = self.items[self.most - 1].0;
            }
        }
    }

    /// Best first.
    pub fn into_items(self) -> impl Iterator<Item = (usize, T)> {
        self.items.into_iter().map(|(_, index, item)| (index, item))
    }
}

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
    let of_query = |(&query, products): (&usize, &[f32])| {
        let mut best = Best::new(count);
        for (key, &product) in products.iter().enumerate() {
            if key != query {
                best.offer(closeness(product).into(), key, product);
            }
        }
        best.into_items().collect()
    };
    let of_tile = |tile: &[usize]| {
        let products = queries.select_rows(tile).all().dots(keys);
        tile.iter().zip(products.rows()).map(of_query).collect::<Vec<_>>()
    };
    chosen.par_chunks(TILE).flat_map_iter(of_tile).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_of_offers_does_not_matter() {
        let scores = [1.0, 3.0, 2.0, 3.0, 2.0];
        for order in [[0, 1, 2, 3, 4], [4, 3, 2, 1, 0]] {
            let mut best = Best::new(3);
            order.iter().for_each(|&i| best.offer(scores[i], i, ()));
            assert_eq!(best.into_items().map(|item| item.0).collect::<Vec<_>>(), [1, 3, 2]);
        }
    }
}
