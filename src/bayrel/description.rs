//! Describes a pair by BayReL's affinity, its correlation, and how often the features that resemble
//! either end (by known links, prior, profile or embedding) are known to be linked to the other.

use super::known_links::KnownLinks;
use super::{Affinities, Affinity, Embeddings, Fit};
use crate::numeric::neighbours::nearest;
use crate::numeric::sparse::Sparse;
use crate::numeric::{Matrix, dot};
use crate::study::{Study, View};
use itertools::Itertools;

/// The values in a description. Stored runs have weights for them, in the order of [`Context::describe`].
pub const WIDTH: usize = 21;
/// A feature resembles so many others, each by this power of their cosine, so that the nearest decide.
const NEIGHBOURS: usize = 20;
const SHARPNESS: i32 = 4;
/// Keep a ratio and a logarithm finite.
const LEAST_TOTAL_COSINE: f32 = 0.1;
const LEAST_AFFINITY: f32 = 1e-6;

/// What describes a pair apart from the known links.
pub struct Context<'a> {
    fits: &'a [Fit],
    views: [usize; 2],
    sources: Features,
    targets: Features,
}

/// Of one view.
struct Features {
    /// How much each resembles each other: by the prior, by profile and by embedding.
    similarities: [Sparse; 3],
    prior_degrees: Vec<f32>,
    /// Of length 1.
    ranks: Matrix,
}

impl Features {
    fn new(view: &View, samples: &[&str], embeddings: &Matrix) -> Self {
        let ranks = view.unit_ranks(&view.columns_of(samples));
        let by_cosine = |rows: &Matrix| {
            let cosines = Sparse::from_rows(nearest(rows, rows, NEIGHBOURS, |cosine| cosine));
            cosines.map(|_, _, cosine| cosine.max(0.0).powi(SHARPNESS))
        };
        let network = view.network().adjacency();
        let degrees = network.row_sums();
        let by_prior = network.map(|i, _, weight| weight / (degrees[i] + 1.0));
        Self {
            similarities: [by_prior, by_cosine(&ranks), by_cosine(embeddings)],
            prior_degrees: view.given_network().adjacency().row_sums(),
            ranks,
        }
    }
}

/// The weights with which another source votes for its own targets, by how it resembles this source.
#[derive(Clone, Copy, Default)]
struct Vote {
    /// Of the two sets of known targets.
    cosine: f32,
    sharp_cosine: f32,
    /// Over several voters this is their highest, where the others are sums.
    highest_cosine: f32,
    /// Shared targets that few sources have, as a share of the voter's.
    rare_share: f32,
    /// The squared shares of the voter's targets, and of this source's, that both have.
    share_of_voter: f32,
    share_of_source: f32,
    /// As [`Features::similarities`].
    similarities: [f32; 3],
}

impl Vote {
    fn add(mut self, other: &Self) -> Self {
        self.cosine += other.cosine;
        self.sharp_cosine += other.sharp_cosine;
        self.highest_cosine = self.highest_cosine.max(other.highest_cosine);
        self.rare_share += other.rare_share;
        self.share_of_voter += other.share_of_voter;
        self.share_of_source += other.share_of_source;
        self.similarities.iter_mut().zip(other.similarities).for_each(|(sum, weight)| *sum += weight);
        self
    }

    fn values(self) -> impl Iterator<Item = f32> {
        let Self { cosine, sharp_cosine, highest_cosine, rare_share, share_of_voter, share_of_source, similarities } =
            self;
        [cosine, sharp_cosine, highest_cosine, rare_share, share_of_voter, share_of_source]
            .into_iter()
            .chain(similarities)
    }
}

impl<'a> Context<'a> {
    pub fn new(study: &Study, fits: &'a [Fit], views: [usize; 2]) -> Self {
        let samples = study.views[views[0]].shared_samples(&study.views[views[1]]);
        let [sources, targets] =
            views.map(|v| Features::new(&study.views[v], &samples, &Embeddings::new(fits, v).rows));
        Self { fits, views, sources, targets }
    }

    /// The numbers of sources and of targets.
    pub fn features(&self) -> [usize; 2] {
        [self.sources.ranks.height(), self.targets.ranks.height()]
    }

    /// One for each source. The source itself has none.
    fn votes(&self, links: &KnownLinks, source: usize) -> Vec<Vote> {
        let mut shared = vec![0.0f32; links.sources.features()];
        let mut rare = shared.clone();
        for target in links.sources.partners(source) {
            for voter in links.targets.partners(target) {
                shared[voter] += 1.0;
                rare[voter] += links.targets.degree(target).recip();
            }
        }
        let own_targets = links.sources.degree(source) + 1.0;
        let by_targets = |voter: usize| {
            let their_targets = links.sources.degree(voter) + 1.0;
            let cosine = shared[voter] / (own_targets * their_targets).sqrt();
            Vote {
                cosine,
                sharp_cosine: cosine.powi(SHARPNESS),
                highest_cosine: cosine,
                rare_share: rare[voter] / their_targets,
                share_of_voter: (shared[voter] / their_targets).powi(2),
                share_of_source: (shared[voter] / own_targets).powi(2),
                ..Vote::default()
            }
        };
        let mut votes = (0..shared.len()).map(by_targets).collect_vec();
        for (kind, similarity) in self.sources.similarities.iter().enumerate() {
            similarity.row(source).iter().for_each(|&(voter, weight)| votes[voter].similarities[kind] = weight);
        }
        votes[source] = Vote::default();
        votes
    }

    /// One row for each of `targets`.
    pub fn describe(&self, links: &KnownLinks, source: usize, targets: &[usize]) -> Matrix {
        let votes = self.votes(links, source);
        let total_cosine = votes.iter().map(|vote| vote.cosine).sum::<f32>() + LEAST_TOTAL_COSINE;
        let mut is_linked = vec![0.0; links.targets.features()];
        links.sources.partners(source).for_each(|target| is_linked[target] = 1.0);

        let affinities = Affinities::new(self.fits, self.views, targets).of(self.fits, source);

        let describe = |(&target, affinity): (&usize, Affinity)| {
            let of_sources = links.targets.partners(target).fold(Vote::default(), |sum, voter| sum.add(&votes[voter]));
            let of_targets = self.targets.similarities.iter().map(|similarity| {
                similarity.row(target).iter().map(|&(other, weight)| weight * is_linked[other]).sum::<f32>()
            });
            let degrees = [
                links.sources.degree(source),
                links.targets.degree(target) - is_linked[target],
                self.sources.prior_degrees[source],
                self.targets.prior_degrees[target],
            ];
            let correlation = dot(self.sources.ranks.row(source), self.targets.ranks.row(target));

            let mut description = of_sources.values().chain(of_targets).map(f32::sqrt).collect_vec();
            description.extend(degrees.map(f32::ln_1p));
            description.extend([of_sources.cosine / total_cosine, of_sources.highest_cosine.powi(2)]);
            description.extend([correlation, correlation.abs(), (affinity.mean + LEAST_AFFINITY).ln()]);
            description
        };
        Matrix::from_rows(WIDTH, targets.iter().zip(affinities).map(describe))
    }
}
