//! Affinity that has learnt from known links.
//!
//! A small network learns to pick out links that were hidden from a pair's description among all
//! other pairs. Those are unlabelled rather than negative: it ranks, and never rules a pair out.

use super::Fit;
use super::description::{Context, WIDTH};
use super::known_links::KnownLinks;
use crate::numeric::parameters::{Adam, Layout, Linear};
use crate::numeric::random::{self, Rng};
use crate::numeric::{Matrix, stats};
use crate::study::{KnownSet, Study};
use itertools::Itertools;
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tch::{Device, Tensor};

const FOLDS: usize = 10;
/// Descriptions kept for training, over all folds.
const MOST_LINKS: usize = 20_000;
const OTHER_PAIRS: usize = 80_000;
/// A value that varies less is not blown up to the others' size.
const LEAST_SCALE: f32 = 1e-3;
/// Strong decay, as a few hundred links are often all there is.
const WEIGHT_DECAY: f64 = 0.5;
const RATE: f64 = 0.01;
const LONGEST_GRADIENT: f64 = 5.0;
const HIDDEN: usize = 32;
const STEPS: usize = 800;
const BATCH: usize = 256;
/// Unlabelled pairs for each link in a batch.
const RIVALS: usize = 8;

#[derive(Serialize, Deserialize)]
pub struct Learned {
    pub known: KnownSet,
    centres: Vec<f32>,
    scales: Vec<f32>,
    weights: Matrix,
    /// Log odds of a link among all pairs, as if as many were unknown as known.
    base_rate: f32,
}

/// One hidden layer beside a linear model.
struct Network {
    layout: Layout,
    hidden: Linear,
    output: Linear,
    linear: Linear,
}

impl Network {
    fn new() -> Self {
        let mut layout = Layout::default();
        Self {
            hidden: layout.linear(&[], WIDTH, HIDDEN, 1.0),
            output: layout.linear(&[], HIDDEN, 1, 0.1),
            linear: layout.linear(&[], WIDTH, 1, 0.1),
            layout,
        }
    }

    fn logits(&self, flat_weights: &Tensor, descriptions: &Matrix) -> Tensor {
        let weights = self.layout.split(flat_weights);
        let input = descriptions.tensor(Device::Cpu);
        let hidden = self.hidden.apply(&weights, &input).relu();
        self.output.apply(&weights, &hidden) + self.linear.apply(&weights, &input)
    }
}

/// Pairs of one kind.
struct Examples {
    descriptions: Matrix,
    /// One column: the log of how much likelier each was to be drawn than under even drawing.
    log_ratios: Matrix,
}

impl Examples {
    fn none() -> Self {
        Self { descriptions: Matrix::zeros(0, WIDTH), log_ratios: Matrix::zeros(0, 1) }
    }

    /// `pairs` holds (source, target), by source.
    fn describe(context: &Context, given: &KnownLinks, pairs: &[(usize, usize)]) -> Self {
        let mut descriptions = Matrix::with_room(pairs.len(), WIDTH);
        for (source, of_source) in &pairs.iter().chunk_by(|(source, _)| *source) {
            let targets = of_source.map(|&(_, target)| target).collect_vec();
            descriptions.append(&context.describe(given, source, &targets));
        }
        let log_ratio = |&(source, target): &(usize, usize)| {
            (given.sources.sampling_ratio(source) * given.targets.sampling_ratio(target)).ln()
        };
        Self { descriptions, log_ratios: Matrix::new(pairs.len(), 1, pairs.iter().map(log_ratio).collect()) }
    }

    fn append(&mut self, more: &Self) {
        self.descriptions.append(&more.descriptions);
        self.log_ratios.append(&more.log_ratios);
    }

    /// Of `size` random ones. Taking off the log ratio undoes the uneven drawing, as in a case-control study.
    fn batch_logits(&self, network: &Network, weights: &Tensor, size: usize, rng: &mut Rng) -> Tensor {
        let rows = (0..size).map(|_| rng.random_range(0..self.descriptions.height())).collect_vec();
        let offsets = self.log_ratios.select_rows(&rows).tensor(Device::Cpu) + (RIVALS as f64).ln();
        network.logits(weights, &self.descriptions.select_rows(&rows)) - offsets
    }
}

/// One fold's links and some other pairs, both described by the links of the other folds.
struct Fold {
    links: Examples,
    others: Examples,
}

impl Fold {
    /// `places` gives the pairs a random order.
    fn new(context: &Context, pairs: &[(usize, usize)], places: &[usize], fold: usize, rng: &mut Rng) -> Self {
        let mut given = Vec::new();
        let mut hidden = Vec::new();
        for (&pair, &place) in pairs.iter().zip(places) {
            if place % FOLDS != fold {
                given.push(pair);
            } else if place < MOST_LINKS {
                hidden.push(pair);
            }
        }
        let given = KnownLinks::new(context.features(), &given);
        let drawn = (0..OTHER_PAIRS / FOLDS).map(|_| (given.sources.draw(rng), given.targets.draw(rng)));
        let others = drawn.filter(|&(source, target)| !given.holds(source, target)).sorted().collect_vec();
        Self {
            links: Examples::describe(context, &given, &hidden),
            others: Examples::describe(context, &given, &others),
        }
    }
}

fn train(links: &Examples, others: &Examples, rng: &mut Rng) -> Matrix {
    let network = Network::new();
    let mut adam = Adam::new(&network.layout.initial(rng), WEIGHT_DECAY, Device::Cpu);
    for step in 0..STEPS {
        let of_links = links.batch_logits(&network, &adam.weights, BATCH, rng);
        let of_others = others.batch_logits(&network, &adam.weights, RIVALS * BATCH, rng);
        let cross_entropy = ((-of_links).softplus().sum(None) + of_others.softplus().sum(None)) / BATCH as f64;
        adam.step(&cross_entropy, RATE * (1.0 - step as f64 / STEPS as f64), LONGEST_GRADIENT);
    }
    Matrix::from_tensor(&adam.weights)
}

fn pairs_of(known: &KnownSet) -> Vec<(usize, usize)> {
    known.links.iter().map(|link| (link.source, link.target)).collect()
}

impl Learned {
    pub fn fit(study: &Study, fits: &[Fit], known: KnownSet, seed: u64) -> Self {
        let context = Context::new(study, fits, known.views);
        let pairs = pairs_of(&known);
        let rng = &mut random::stream(seed, "learning", FOLDS);
        let places = random::permutation(pairs.len(), rng);
        let of_fold = |fold| Fold::new(&context, &pairs, &places, fold, &mut random::stream(seed, "learning", fold));
        let folds: Vec<Fold> = (0..FOLDS).into_par_iter().map(of_fold).collect();
        let mut links = Examples::none();
        let mut others = Examples::none();
        for fold in folds {
            links.append(&fold.links);
            others.append(&fold.others);
        }

        // As many of each kind.
        let count = links.descriptions.height();
        let column = |j: usize| links.descriptions.column(j).chain(others.descriptions.column(j).take(count));
        let [sources, targets] = context.features();
        let mut learned = Self {
            centres: (0..WIDTH).map(|j| stats::mean(column(j))).collect(),
            scales: (0..WIDTH).map(|j| stats::deviation(column(j)).max(LEAST_SCALE)).collect(),
            weights: Matrix::default(),
            base_rate: (pairs.len() as f32 / (sources * targets) as f32).ln(),
            known,
        };
        learned.standardise(&mut links.descriptions);
        learned.standardise(&mut others.descriptions);
        learned.weights = train(&links, &others, rng);
        learned
    }

    fn standardise(&self, descriptions: &mut Matrix) {
        for i in 0..descriptions.height() {
            itertools::izip!(descriptions.row_mut(i), &self.centres, &self.scales)
                .for_each(|(x, centre, scale)| *x = (*x - centre) / scale);
        }
    }
}

pub struct Recommender<'a> {
    learned: &'a Learned,
    context: Context<'a>,
    links: KnownLinks,
}

impl<'a> Recommender<'a> {
    pub fn new(study: &Study, fits: &'a [Fit], learned: &'a Learned) -> Self {
        let context = Context::new(study, fits, learned.known.views);
        Self { links: KnownLinks::new(context.features(), &pairs_of(&learned.known)), learned, context }
    }

    pub fn known(&self) -> &KnownSet {
        &self.learned.known
    }

    /// With every target.
    pub fn affinities(&self, source: usize) -> Vec<f32> {
        let targets = (0..self.links.targets.features()).collect_vec();
        let mut descriptions = self.context.describe(&self.links, source, &targets);
        self.learned.standardise(&mut descriptions);
        let weights = Tensor::from_slice(self.learned.weights.data());
        let logits = Matrix::from_tensor(&Network::new().logits(&weights, &descriptions));
        let affinity = |logit: &f32| {
            let log_odds = logit + self.learned.base_rate;
            // High odds are kept clear of 1, so that the best do not tie.
            stats::sigmoid(log_odds.min(log_odds.max(0.0).ln_1p()))
        };
        logits.data().iter().map(affinity).collect()
    }
}
