//! A regulatory network from expression, in the manner of GENIE3 (Huynh-Thu et al. 2010).
//!
//! Each gene is regressed on the regulators by extremely randomised trees (Geurts et al. 2006), and
//! an edge's weight is the share of the gene's variance that splits on the regulator remove.
//! Time: O(genes × trees × √regulators × samples × log samples).

use crate::numeric::Best;
use crate::numeric::random::{self, Rng};
use crate::numeric::{Matrix, dot, stats};
use crate::progress::Progress;
use crate::study::{Edge, Prior, Relations, View};
use itertools::Itertools;
use multiversion::multiversion;
use rand::RngExt;
use rayon::prelude::*;

/// Smaller nodes are not split: they cost most of the time and their splits are noise.
const SMALLEST_SPLIT: usize = 12;

pub struct Settings {
    pub trees: usize,
    /// Regulators kept for each gene.
    pub top_k: usize,
    pub seed: u64,
}

/// Sums are kept in so many lanes, which the processor adds side by side.
const LANES: usize = 4;

/// Some samples' responses.
struct Node {
    count: f32,
    sum: f32,
}

struct Split {
    /// The fall in the sum of squares.
    gain: f32,
    /// Among the forest's regulators.
    regulator: usize,
    cut: f32,
}

/// The samples whose value is below `cut`.
#[multiversion(targets = "simd")]
fn below(values: &[f32], samples: &[u32], responses: &[f32], cut: f32) -> Node {
    let mut counts = [0.0f32; LANES];
    let mut sums = [0.0f32; LANES];
    for (samples, responses) in samples.chunks(LANES).zip(responses.chunks(LANES)) {
        for (lane, (&s, response)) in samples.iter().zip(responses).enumerate() {
            let is_below = f32::from(values[s as usize] < cut);
            counts[lane] += is_below;
            sums[lane] += is_below * response;
        }
    }
    Node { count: counts.iter().sum(), sum: sums.iter().sum() }
}

struct Forest<'a> {
    values: &'a Matrix,
    regulators: Vec<usize>,
    /// For each of the regulators, summed over the trees.
    gains: Vec<f32>,
    rng: Rng,
}

impl Forest<'_> {
    /// The best of √regulators random splits, if any gains.
    fn best_split(&mut self, samples: &[u32], responses: &[f32]) -> Option<Split> {
        let whole = Node { count: samples.len() as f32, sum: responses.iter().sum() };
        let mut best: Option<Split> = None;
        for _ in 0..self.regulators.len().isqrt() {
            let regulator = self.rng.random_range(0..self.regulators.len());
            let values = self.values.row(self.regulators[regulator]);
            // Between two of the node's samples, which saves a pass for the range.
            let mut random_value = || values[samples[self.rng.random_range(0..samples.len())] as usize];
            let cut = (random_value() + random_value()) / 2.0;
            let left = below(values, samples, responses, cut);
            let right_count = whole.count - left.count;
            let excess = left.sum - whole.sum * left.count / whole.count;
            let gain = excess.powi(2) * whole.count / (left.count * right_count);
            if left.count > 0.0 && right_count > 0.0 && gain > best.as_ref().map_or(0.0, |best| best.gain) {
                best = Some(Split { gain, regulator, cut });
            }
        }
        best
    }

    fn grow(&mut self, samples: &mut [u32], responses: &mut [f32]) {
        if samples.len() < SMALLEST_SPLIT {
            return;
        }
        let Some(Split { gain, regulator, cut }) = self.best_split(samples, responses) else { return };
        self.gains[regulator] += gain;
        let values = self.values.row(self.regulators[regulator]);
        // Moves the samples below the cut to the front, without a branch to mispredict.
        let mut middle = 0;
        for place in 0..samples.len() {
            let is_below = values[samples[place] as usize] < cut;
            samples.swap(place, middle);
            responses.swap(place, middle);
            middle += usize::from(is_below);
        }
        let (left, right) = samples.split_at_mut(middle);
        let (left_responses, right_responses) = responses.split_at_mut(middle);
        self.grow(left, left_responses);
        self.grow(right, right_responses);
    }
}

/// The edges into one gene. `values` are standardised, so that a gain is a share of its variance.
fn edges_into(target: usize, values: &Matrix, regulators: &[usize], settings: &Settings) -> Vec<Edge> {
    let others = regulators.iter().copied().filter(|&regulator| regulator != target).collect_vec();
    let rng = random::stream(settings.seed, "trees", target);
    let mut forest = Forest { values, gains: vec![0.0; others.len()], regulators: others, rng };
    let mut samples = (0..values.width() as u32).collect_vec();
    let mut responses = values.row(target).to_vec();
    for _ in 0..settings.trees {
        forest.grow(&mut samples, &mut responses);
    }
    let mut best = Best::new(settings.top_k);
    for (&source, gain) in forest.regulators.iter().zip(forest.gains) {
        if gain > 0.0 {
            best.offer(gain.into(), source, gain);
        }
    }
    let mut edges = Vec::new();
    for (source, gain) in best.into_items() {
        let correlation = dot(values.row(source), values.row(target));
        edges.push(Edge { source, target, weight: gain / settings.trees as f32, sign: correlation.signum() as i8 });
    }
    edges
}

pub fn infer(view: &View, regulators: &[usize], settings: &Settings, progress: &dyn Progress) -> Prior {
    let mut values = view.transform.apply(&view.values).into_owned();
    values.update(|_, row| stats::standardise_any_scale(row));
    progress.stage("trees", values.height());
    let of_gene = |target: usize| {
        let edges = edges_into(target, &values, regulators, settings);
        progress.step_done();
        edges
    };
    let edges = (0..values.height()).into_par_iter().flat_map_iter(of_gene).collect();
    let mut prior =
        Prior { source: Prior::TREE_ENSEMBLE.into(), derived: true, relations: Relations::Regulation(edges) };
    prior.sort();
    prior
}
