//! Affinity that has learnt from known links.
//!
//! A pair is described by BayReL's own affinity, its correlation, and how often the features that
//! resemble either end (by known links, prior, profile or embedding) are linked to the other. A
//! small network learns to pick out links that were hidden from that description among all other
//! pairs, which are unlabelled rather than negative: it ranks, and never rules a pair out.

use super::probability::unit_embeddings;
use super::{Fit, Model};
use crate::numeric::neighbours::nearest;
use crate::numeric::parameters::Adam;
use crate::numeric::parameters::{Layout, Linear};
use crate::numeric::sparse::Sparse;
use crate::numeric::{Matrix, dot, random, stats};
use crate::study::{KnownSet, Study};
use itertools::Itertools;
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tch::{Device, Tensor};

const FOLDS: usize = 10;
/// Descriptions kept for training: hidden links, and as many other pairs again times four.
const MOST_EXAMPLES: usize = 20_000;
const HIDDEN: usize = 32;
const STEPS: usize = 800;
const BATCH: usize = 256;
/// Prior, profile and embedding.
const LIKENESSES: usize = 3;
const VOTES: usize = 3 + LIKENESSES;
const WIDTH: usize = VOTES + LIKENESSES + 9;

#[derive(Serialize, Deserialize)]
pub struct Learned {
    pub known: KnownSet,
    centres: Vec<f32>,
    scales: Vec<f32>,
    weights: Matrix,
    /// Log odds of a link among all pairs, as if as many were unknown as known.
    base_rate: f32,
}

/// What describes a pair apart from the known links.
struct Context<'a> {
    fits: &'a [Fit],
    views: [usize; 2],
    likenesses: [[Sparse; LIKENESSES]; 2],
    degrees: [Vec<f32>; 2],
    ranks: [Matrix; 2],
}

/// Known links by source and by target.
struct Links([Sparse; 2]);

impl Links {
    fn new(features: [usize; 2], pairs: &[(usize, usize)]) -> Self {
        let reversed = pairs.iter().map(|&(source, target)| (target, source));
        Self([
            Sparse::from_positions(features[0], pairs.iter().copied()),
            Sparse::from_positions(features[1], reversed),
        ])
    }

    fn degree(&self, side: usize, feature: usize) -> f32 {
        self.0[side].row(feature).len() as f32
    }

    fn holds(&self, source: usize, target: usize) -> bool {
        self.0[0].row(source).binary_search_by_key(&target, |entry| entry.0).is_ok()
    }
}

impl<'a> Context<'a> {
    fn new(study: &Study, fits: &'a [Fit], views: [usize; 2]) -> Self {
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

    fn features(&self) -> [usize; 2] {
        self.ranks.each_ref().map(Matrix::height)
    }

    /// One row for each of `targets`.
    fn describe(&self, links: &Links, source: usize, targets: &[usize]) -> Matrix {
        let [sources, all_targets] = self.features();
        // How much each other source resembles this one: by shared links (twice), then by each likeness.
        let mut voters = vec![[0.0f32; VOTES]; sources];
        for &(target, _) in links.0[0].row(source) {
            links.0[1].row(target).iter().for_each(|&(other, _)| voters[other][0] += 1.0);
        }
        for (other, weights) in voters.iter_mut().enumerate() {
            let cosine = weights[0] / ((links.degree(0, source) + 1.0) * (links.degree(0, other) + 1.0)).sqrt();
            weights[..3].copy_from_slice(&[cosine, cosine.powi(4), cosine]);
        }
        for (kind, likeness) in self.likenesses[0].iter().enumerate() {
            likeness.row(source).iter().for_each(|&(other, weight)| voters[other][3 + kind] = weight);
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

fn network() -> (Layout, [Linear; 3]) {
    let mut layout = Layout::default();
    let layers =
        [layout.linear(&[], WIDTH, HIDDEN, 1.0), layout.linear(&[], HIDDEN, 1, 0.1), layout.linear(&[], WIDTH, 1, 0.1)];
    (layout, layers)
}

fn logits(flat: &Tensor, descriptions: &Matrix) -> Tensor {
    let (layout, [hidden, output, linear]) = network();
    let (weights, input) = (layout.split(flat), descriptions.tensor(Device::Cpu));
    output.apply(&weights, &hidden.apply(&weights, &input).relu()) + linear.apply(&weights, &input)
}

fn pairs_of(known: &KnownSet) -> Vec<(usize, usize)> {
    known.links.iter().map(|link| (link.source, link.target)).collect()
}

impl Learned {
    pub(super) fn fit(study: &Study, model: &Model, known: KnownSet) -> Self {
        let (context, pairs, seed) =
            (Context::new(study, &model.fits, known.views), pairs_of(&known), model.settings.seed);
        let ([sources, targets], rng) = (context.features(), &mut random::stream(seed, "learning", FOLDS));
        let folds = random::permutation(pairs.len(), rng);
        let examples = |fold: usize| {
            let rng = &mut random::stream(seed, "learning", fold);
            let (hidden, given): (Vec<_>, Vec<_>) =
                pairs.iter().zip(&folds).partition(|(_, place)| *place % FOLDS == fold);
            let links = Links::new([sources, targets], &given.into_iter().map(|(pair, _)| *pair).collect_vec());
            let hidden =
                hidden.into_iter().filter(|(_, place)| **place < MOST_EXAMPLES).map(|(pair, _)| *pair).collect_vec();
            let others =
                (0..4 * MOST_EXAMPLES / FOLDS).map(|_| (rng.random_range(0..sources), rng.random_range(0..targets)));
            [hidden, others.filter(|&(source, target)| !links.holds(source, target)).sorted().collect()].map(|pairs| {
                let describe = |row: &[(usize, usize)]| {
                    context.describe(&links, row[0].0, &row.iter().map(|pair| pair.1).collect_vec())
                };
                pairs.chunk_by(|a, b| a.0 == b.0).map(describe).collect_vec()
            })
        };
        let examples: Vec<_> = (0..FOLDS).into_par_iter().map(examples).collect();
        let mut classes = [0, 1].map(|class| {
            Matrix::from_rows(WIDTH, examples.iter().flat_map(|fold| &fold[class]).flat_map(Matrix::rows))
        });
        let column = |j: usize| classes[0].column(j).chain(classes[1].column(j).take(classes[0].height()));
        let mut learned = Self {
            centres: (0..WIDTH).map(|j| stats::mean(column(j))).collect(),
            scales: (0..WIDTH).map(|j| stats::deviation(column(j)).max(1e-3)).collect(),
            weights: Matrix::default(),
            base_rate: (pairs.len() as f32 / (sources * targets) as f32).ln(),
            known,
        };
        classes.iter_mut().for_each(|class| learned.standardise(class));

        let mut adam = Adam::new(&network().0.initial(rng), 0.1, Device::Cpu);
        for step in 0..STEPS {
            // The top of the ranking matters most, and only many unlabelled pairs give it any rivals.
            let [links, others] = [(&classes[0], BATCH), (&classes[1], 8 * BATCH)].map(|(class, size)| {
                let rows = (0..size).map(|_| rng.random_range(0..class.height())).collect_vec();
                logits(&adam.weights, &class.select_rows(&rows)) - 8f64.ln()
            });
            let loss = ((-links).softplus().sum(None) + others.softplus().sum(None)) / BATCH as f64;
            adam.step(&loss, 0.01 * (1.0 - step as f64 / STEPS as f64), 5.0);
        }
        learned.weights = Matrix::from_tensor(&adam.weights);
        learned
    }

    fn standardise(&self, descriptions: &mut Matrix) {
        for i in 0..descriptions.height() {
            itertools::izip!(descriptions.row_mut(i), &self.centres, &self.scales)
                .for_each(|(x, centre, scale)| *x = (*x - centre) / scale);
        }
    }
}

pub(super) struct Recommender<'a> {
    learned: &'a Learned,
    context: Context<'a>,
    links: Links,
}

impl<'a> Recommender<'a> {
    pub fn new(study: &Study, fits: &'a [Fit], learned: &'a Learned) -> Self {
        let context = Context::new(study, fits, learned.known.views);
        Self { links: Links::new(context.features(), &pairs_of(&learned.known)), learned, context }
    }

    pub fn known(&self) -> &KnownSet {
        &self.learned.known
    }

    pub fn knows(&self, source: usize, target: usize) -> bool {
        self.links.holds(source, target)
    }

    /// With every target.
    pub fn affinities(&self, source: usize) -> Vec<f32> {
        let mut descriptions =
            self.context.describe(&self.links, source, &(0..self.context.features()[1]).collect_vec());
        self.learned.standardise(&mut descriptions);
        let logits = Matrix::from_tensor(&logits(&Tensor::from_slice(self.learned.weights.data()), &descriptions));
        // Odds o of being a link become o / (1 + o), kept clear of 1 so that the best do not tie.
        logits
            .data()
            .iter()
            .map(|logit| logit + self.learned.base_rate)
            .map(|x| stats::sigmoid(x.min(x.max(0.0).ln_1p())))
            .collect()
    }
}
