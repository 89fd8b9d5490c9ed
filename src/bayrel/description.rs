//! Describes a pair by BayReL's affinity, its correlation, and how often the features that resemble
//! either end (by known links, prior, profile or embedding) are known to be linked to the other.

use super::Fit;
use super::neighbourhoods::unit_embeddings;
use crate::numeric::neighbours::nearest;
use crate::numeric::sparse::Sparse;
use crate::numeric::{Matrix, dot, random, stats};
use crate::study::Study;
use itertools::Itertools;
use rand::RngExt;

/// Prior, profile and embedding.
const LIKENESSES: usize = 3;
const OVERLAPS: usize = 6;
const VOTES: usize = OVERLAPS + LIKENESSES;
pub const WIDTH: usize = VOTES + LIKENESSES + 9;

/// The share of a rival pair's ends that is drawn by popularity: the top of the ranking is decided there.
const BY_POPULARITY: f32 = 0.6;

/// What describes a pair apart from the known links.
pub struct Context<'a> {
    fits: &'a [Fit],
    views: [usize; 2],
    likenesses: [[Sparse; LIKENESSES]; 2],
    degrees: [Vec<f32>; 2],
    ranks: [Matrix; 2],
}

/// Known links by source and by target.
pub struct Links([Sparse; 2]);

impl Links {
    pub fn new(features: [usize; 2], pairs: &[(usize, usize)]) -> Self {
        let reversed = pairs.iter().map(|&(source, target)| (target, source));
        Self([
            Sparse::from_positions(features[0], pairs.iter().copied()),
            Sparse::from_positions(features[1], reversed),
        ])
    }

    fn degree(&self, side: usize, feature: usize) -> f32 {
        self.0[side].row(feature).len() as f32
    }

    pub fn draw(&self, side: usize, pairs: &[(usize, usize)], rng: &mut random::Rng) -> usize {
        let popular = <[usize; 2]>::from(pairs[rng.random_range(0..pairs.len())])[side];
        if rng.random_bool(BY_POPULARITY.into()) { popular } else { rng.random_range(0..self.0[side].height()) }
    }

    /// How many times as often [`Self::draw`] gives the feature as an even draw would.
    pub fn favour(&self, side: usize, feature: usize, pairs: &[(usize, usize)]) -> f32 {
        1.0 - BY_POPULARITY
            + BY_POPULARITY * self.degree(side, feature) * self.0[side].height() as f32 / pairs.len() as f32
    }

    pub fn holds(&self, source: usize, target: usize) -> bool {
        self.0[0].row(source).binary_search_by_key(&target, |entry| entry.0).is_ok()
    }
}

impl<'a> Context<'a> {
    pub fn new(study: &Study, fits: &'a [Fit], views: [usize; 2]) -> Self {
        let samples = study.views[views[0]].shared_samples(&study.views[views[1]]);
        let ranks = views.map(|v| study.views[v].unit_ranks(&study.views[v].columns_of(&samples)));
        let likenesses = [0, 1].map(|side| {
            let alike =
                |rows: &Matrix| Sparse::from_rows(nearest(rows, rows, 20, |x| x)).map(|_, _, x| x.max(0.0).powi(4));
            let prior = study.views[views[side]].network().adjacency();
            let degrees = prior.row_sums();
            [
                prior.map(|i, _, weight| weight / (degrees[i] + 1.0)),
                alike(&ranks[side]),
                alike(&unit_embeddings(fits, views[side]).0),
            ]
        });
        Self {
            fits,
            views,
            likenesses,
            degrees: views.map(|v| study.views[v].given_network().adjacency().row_sums()),
            ranks,
        }
    }

    pub fn features(&self) -> [usize; 2] {
        self.ranks.each_ref().map(Matrix::height)
    }

    /// One row for each of `targets`.
    pub fn describe(&self, links: &Links, source: usize, targets: &[usize]) -> Matrix {
        let [sources, all_targets] = self.features();
        // How much each other source resembles this one: by shared links in several ways, then by each likeness.
        let mut voters = vec![[0.0f32; VOTES]; sources];
        for &(target, _) in links.0[0].row(source) {
            for &(other, _) in links.0[1].row(target) {
                voters[other][0] += 1.0;
                voters[other][1] += links.degree(1, target).recip();
            }
        }
        for (other, weights) in voters.iter_mut().enumerate() {
            let [own, theirs] = [source, other].map(|feature| links.degree(0, feature) + 1.0);
            let (shared, rare) = (weights[0], weights[1]);
            let cosine = shared / (own * theirs).sqrt();
            let overlaps =
                [cosine, cosine.powi(4), cosine, rare / theirs, (shared / theirs).powi(2), (shared / own).powi(2)];
            weights[..OVERLAPS].copy_from_slice(&overlaps);
        }
        for (kind, likeness) in self.likenesses[0].iter().enumerate() {
            likeness.row(source).iter().for_each(|&(other, weight)| voters[other][OVERLAPS + kind] = weight);
        }
        voters[source] = [0.0; VOTES];
        let turnout = voters.iter().map(|weights| weights[0]).sum::<f32>() + 0.1;
        let mut own_links = vec![0.0; all_targets];
        links.0[0].row(source).iter().for_each(|&(target, _)| own_links[target] = 1.0);

        let describe = |&target: &usize| {
            let mut votes = [0.0f32; VOTES];
            for &(other, _) in links.0[1].row(target) {
                let strongest = votes[2].max(voters[other][2]);
                votes.iter_mut().zip(voters[other]).for_each(|(sum, weight)| *sum += weight);
                votes[2] = strongest;
            }
            let alike_targets = self.likenesses[1].iter().map(|likeness| {
                likeness.row(target).iter().map(|&(other, weight)| weight * own_links[other]).sum::<f32>()
            });
            let popularity = links.degree(1, target) - own_links[target];
            let counts = [links.degree(0, source), popularity, self.degrees[0][source], self.degrees[1][target]];
            let correlation = dot(self.ranks[0].row(source), self.ranks[1].row(target));
            let affinity = stats::mean(self.fits.iter().map(|fit| fit.affinity(self.views, source, target)));
            let rest = [votes[0] / turnout, votes[2].powi(2), correlation, correlation.abs(), (affinity + 1e-6).ln()];
            votes
                .into_iter()
                .chain(alike_targets)
                .map(f32::sqrt)
                .chain(counts.map(f32::ln_1p))
                .chain(rest)
                .collect_vec()
        };
        Matrix::from_rows(WIDTH, targets.iter().map(describe))
    }
}
