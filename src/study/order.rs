//! The canonical order, in which a study gives the same numbers however its input was ordered.

use super::{KnownSet, LibrarySizes, Samples, Study, View};
use itertools::Itertools;

impl Study {
    /// Sorts the features, samples and priors. The views keep their order, which gives each link its direction.
    pub fn new(name: &str, mut views: Vec<View>, mut samples: Samples) -> Self {
        for view in &mut views {
            view.sort_features();
            view.sort_samples();
            view.sort_priors();
        }
        if let Some(order) = sorting_order(&samples.ids) {
            samples.keep(&order);
        }
        Self { name: name.to_owned(), views, samples, ..Self::default() }
    }

    /// Sorts the sets and their links, which refer to this study's features by position.
    pub fn set_known(&mut self, mut known: Vec<KnownSet>) {
        known.retain(|set| !set.links.is_empty());
        for set in &mut known {
            set.links.sort();
            set.links.dedup_by_key(|link| (link.source, link.target));
        }
        known.sort_by(|a, b| a.name.cmp(&b.name));
        self.known = known;
    }
}

impl View {
    fn sort_features(&mut self) {
        let Some(order) = sorting_order(&self.features) else { return };
        self.features = select(&self.features, &order);
        self.names = select(&self.names, &order);
        self.values = self.values.select_rows(&order);

        let mut new_positions = vec![0; order.len()];
        for (new, &old) in order.iter().enumerate() {
            new_positions[old] = new;
        }
        for prior in &mut self.priors {
            prior.relations.renumber(&new_positions);
        }
    }

    fn sort_samples(&mut self) {
        if let Some(order) = sorting_order(&self.samples) {
            self.keep_columns(&order);
        }
    }

    fn sort_priors(&mut self) {
        self.priors.retain(|prior| !prior.is_empty());
        for prior in &mut self.priors {
            prior.sort();
        }
        self.priors.sort_by(|a, b| (&a.source, a.kind()).cmp(&(&b.source, b.kind())));
    }

    /// Keeps these samples, in this order.
    pub(super) fn keep_columns(&mut self, columns: &[usize]) {
        self.samples = select(&self.samples, columns);
        self.values = self.values.select_columns(columns);
        if let Some(LibrarySizes { totals, size_factors }) = &mut self.unfiltered_sizes {
            *totals = select(totals, columns);
            *size_factors = select(size_factors, columns);
        }
    }
}

impl Samples {
    /// Keeps these samples, in this order.
    pub(super) fn keep(&mut self, positions: &[usize]) {
        self.ids = select(&self.ids, positions);
        for column in self.columns.values_mut() {
            *column = select(column, positions);
        }
    }
}

/// The positions that sort the ids, as R's `order` gives them. `None` where they are sorted, which spares a copy.
fn sorting_order(ids: &[String]) -> Option<Vec<usize>> {
    if ids.is_sorted() {
        return None;
    }
    Some((0..ids.len()).sorted_by_key(|&position| &ids[position]).collect())
}

fn select<T: Clone>(items: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&position| items[position].clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Matrix;
    use crate::study::{Edge, Prior, Relations};

    /// Feature `a` regulates `b`. Each value and each age is made from the letters of its ids.
    fn study(features: [char; 3], samples: [char; 3]) -> Study {
        let position = |wanted: char| features.iter().position(|&id| id == wanted).unwrap();
        let edge = Edge { source: position('a'), target: position('b'), weight: 1.0, sign: 1 };
        let view = View {
            features: features.map(String::from).into(),
            names: features.map(String::from).into(),
            samples: samples.map(String::from).into(),
            values: Matrix::from_fn(3, 3, |i, j| (1000 * features[i] as u32 + samples[j] as u32) as f32),
            priors: vec![Prior { source: "test".into(), derived: false, relations: Relations::Regulation(vec![edge]) }],
            ..View::default()
        };
        let ages = samples.iter().map(|&id| (id as u32).into()).collect();
        let table = Samples { ids: view.samples.clone(), columns: [("age".to_owned(), ages)].into() };
        Study::new("test", vec![view], table)
    }

    #[test]
    fn a_study_is_the_same_in_whatever_order_it_is_given() {
        let sorted = study(['a', 'b', 'c'], ['x', 'y', 'z']);
        let shuffled = study(['c', 'a', 'b'], ['y', 'z', 'x']);
        assert_eq!(shuffled.fingerprint(), sorted.fingerprint());
        assert_eq!(shuffled.views[0].names, ["a", "b", "c"]);
    }
}
