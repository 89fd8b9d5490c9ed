//! Affinity that has learnt from known links.
//!
//! A small network learns to pick out links that were hidden from a pair's description among all
//! other pairs. Those are unlabelled rather than negative: it ranks, and never rules a pair out.

use super::Fit;
use super::description::{Context, Links, WIDTH};
use crate::numeric::parameters::{Adam, Layout, Linear};
use crate::numeric::{Matrix, random, stats};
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
    pub fn fit(study: &Study, fits: &[Fit], known: KnownSet, seed: u64) -> Self {
        let context = Context::new(study, fits, known.views);
        let pairs = pairs_of(&known);
        let ([sources, targets], rng) = (context.features(), &mut random::stream(seed, "learning", FOLDS));
        let folds = random::permutation(pairs.len(), rng);
        let examples = |fold: usize| {
            let rng = &mut random::stream(seed, "learning", fold);
            let (hidden, given): (Vec<_>, Vec<_>) =
                pairs.iter().zip(&folds).partition(|(_, place)| *place % FOLDS == fold);
            let given = given.into_iter().map(|(pair, _)| *pair).collect_vec();
            let links = Links::new([sources, targets], &given);
            let hidden =
                hidden.into_iter().filter(|(_, place)| **place < MOST_EXAMPLES).map(|(pair, _)| *pair).collect_vec();
            let others =
                (0..4 * MOST_EXAMPLES / FOLDS).map(|_| (links.draw(0, &given, rng), links.draw(1, &given, rng)));
            [hidden, others.filter(|&(source, target)| !links.holds(source, target)).sorted().collect()].map(|pairs| {
                let describe = |row: &[(usize, usize)]| {
                    let (source, targets) = (row[0].0, row.iter().map(|pair| pair.1).collect_vec());
                    let favour =
                        |j: usize, _| (links.favour(0, source, &given) * links.favour(1, targets[j], &given)).ln();
                    (context.describe(&links, source, &targets), Matrix::from_fn(targets.len(), 1, favour))
                };
                pairs.chunk_by(|a, b| a.0 == b.0).map(describe).collect_vec()
            })
        };
        let examples: Vec<_> = (0..FOLDS).into_par_iter().map(examples).collect();
        let of_class = |class: usize| examples.iter().flat_map(move |fold| &fold[class]);
        let mut classes = [0, 1].map(|class| Matrix::from_rows(WIDTH, of_class(class).flat_map(|row| row.0.rows())));
        let favours = [0, 1].map(|class| Matrix::from_rows(1, of_class(class).flat_map(|row| row.1.rows())));
        let column = |j: usize| classes[0].column(j).chain(classes[1].column(j).take(classes[0].height()));
        let mut learned = Self {
            centres: (0..WIDTH).map(|j| stats::mean(column(j))).collect(),
            scales: (0..WIDTH).map(|j| stats::deviation(column(j)).max(1e-3)).collect(),
            weights: Matrix::default(),
            base_rate: (pairs.len() as f32 / (sources * targets) as f32).ln(),
            known,
        };
        classes.iter_mut().for_each(|class| learned.standardise(class));

        let mut adam = Adam::new(&network().0.initial(rng), 0.5, Device::Cpu);
        for step in 0..STEPS {
            // Taking off the log favour undoes the uneven drawing, as in a case-control study.
            let [links, others] = [(0, BATCH), (1, RIVALS * BATCH)].map(|(class, size)| {
                let rows = (0..size).map(|_| rng.random_range(0..classes[class].height())).collect_vec();
                let offsets = favours[class].select_rows(&rows).tensor(Device::Cpu) + (RIVALS as f64).ln();
                logits(&adam.weights, &classes[class].select_rows(&rows)) - offsets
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

pub struct Recommender<'a> {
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
