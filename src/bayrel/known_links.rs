//! Known links as two bipartite adjacencies, and random pairs to set against them.

use crate::numeric::random::Rng;
use crate::numeric::sparse::Sparse;
use rand::RngExt;

/// The share of a rival pair's ends that is drawn by popularity: the top of the ranking is decided there.
const BY_POPULARITY: f32 = 0.6;

pub struct KnownLinks {
    pub sources: Side,
    pub targets: Side,
}

/// The features at one end of the links.
pub struct Side {
    partners: Sparse,
    /// This end of each link.
    ends: Vec<usize>,
}

impl KnownLinks {
    /// `pairs` holds (source, target), sorted.
    pub fn new([sources, targets]: [usize; 2], pairs: &[(usize, usize)]) -> Self {
        Self {
            sources: Side::new(sources, pairs.iter().copied()),
            targets: Side::new(targets, pairs.iter().map(|&(source, target)| (target, source))),
        }
    }

    pub fn holds(&self, source: usize, target: usize) -> bool {
        self.sources.partners.row(source).binary_search_by_key(&target, |&(partner, _)| partner).is_ok()
    }
}

impl Side {
    fn new(features: usize, pairs: impl Iterator<Item = (usize, usize)> + Clone) -> Self {
        Self { partners: Sparse::from_positions(features, pairs.clone()), ends: pairs.map(|(own, _)| own).collect() }
    }

    pub fn features(&self) -> usize {
        self.partners.height()
    }

    pub fn partners(&self, feature: usize) -> impl Iterator<Item = usize> {
        self.partners.row(feature).iter().map(|&(partner, _)| partner)
    }

    pub fn degree(&self, feature: usize) -> f32 {
        self.partners.row(feature).len() as f32
    }

    pub fn draw(&self, rng: &mut Rng) -> usize {
        let popular = self.ends[rng.random_range(0..self.ends.len())];
        if rng.random_bool(BY_POPULARITY.into()) { popular } else { rng.random_range(0..self.features()) }
    }

    /// How many times as often [`Self::draw`] gives the feature as an even draw would.
    pub fn sampling_ratio(&self, feature: usize) -> f32 {
        1.0 - BY_POPULARITY + BY_POPULARITY * self.degree(feature) * self.features() as f32 / self.ends.len() as f32
    }
}
