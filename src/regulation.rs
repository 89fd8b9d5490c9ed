//! A regulatory network from expression, in the manner of GENIE3 (Huynh-Thu et al. 2010).
//!
//! Each gene is regressed on the regulators by extremely randomised trees (Geurts et al. 2006), and
//! an edge's weight is the share of the gene's variance that splits on the regulator remove.
//! Time: O(genes × trees × √regulators × samples × log samples).

use crate::numeric::Best;
use crate::numeric::random::{self, Rng};
use crate::numeric::{Matrix, dot, stats};
use crate::study::{Edge, Prior, Relations, View};
use crate::work::Workplace;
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

/// The count and the sum of the responses of the samples whose value is below `cut`.
#[multiversion(targets = "simd")]
fn below(values: &[f32], samples: &[u32], responses: &[f32], cut: f32) -> (f32, f32) {
    let (mut counts, mut sums) = ([0.0f32; 4], [0.0f32; 4]);
    for (samples, responses) in samples.chunks(4).zip(responses.chunks(4)) {
        for (lane, (&s, response)) in samples.iter().zip(responses).enumerate() {
            let is_below = f32::from(values[s as usize] < cut);
            counts[lane] += is_below;
            sums[lane] += is_below * response;
        }
    }
    (counts.iter().sum(), sums.iter().sum())
}

struct Forest<'a> {
    values: &'a Matrix,
    regulators: Vec<usize>,
    gains: Vec<f32>,
    rng: Rng,
}

impl Forest<'_> {
    fn grow(&mut self, samples: &mut [u32], responses: &mut [f32]) {
        if samples.len() < SMALLEST_SPLIT {
            return;
        }
        let (count, total) = (samples.len() as f32, responses.iter().sum::<f32>());
        let mut best = (0.0, 0, 0.0);
        for _ in 0..self.regulators.len().isqrt() {
            let regulator = self.rng.random_range(0..self.regulators.len());
            let values = self.values.row(self.regulators[regulator]);
            // Between two of the node's samples, which saves a pass for the range.
            let cut =
                [(); 2].map(|()| values[samples[self.rng.random_range(0..samples.len())] as usize]).iter().sum::<f32>()
                    / 2.0;
            let (left, sum) = below(values, samples, responses, cut);
            let gain = (sum - total * left / count).powi(2) * count / (left * (count - left));
            if left > 0.0 && left < count && gain > best.0 {
                best = (gain, regulator, cut);
            }
        }
        let (gain, regulator, cut) = best;
        if gain == 0.0 {
            return;
        }
        self.gains[regulator] += gain;
        let (values, mut middle) = (self.values.row(self.regulators[regulator]), 0);
        for place in 0..samples.len() {
            let is_below = values[samples[place] as usize] < cut;
            samples.swap(place, middle);
            responses.swap(place, middle);
            middle += usize::from(is_below);
        }
        let ((left, right), (left_responses, right_responses)) =
            (samples.split_at_mut(middle), responses.split_at_mut(middle));
        self.grow(left, left_responses);
        self.grow(right, right_responses);
    }
}

pub fn infer(view: &View, regulators: &[usize], settings: &Settings, progress: &dyn Workplace) -> Prior {
    let mut values = view.transform.apply(&view.values).into_owned();
    values.update(|_, row| stats::standardise_any_scale(row));
    progress.stage("trees", values.height());
    let of_gene = |target: usize| {
        let others = regulators.iter().copied().filter(|&regulator| regulator != target).collect_vec();
        let mut forest = Forest {
            values: &values,
            gains: vec![0.0; others.len()],
            regulators: others,
            rng: random::stream(settings.seed, "trees", target),
        };
        let (mut samples, mut responses) = ((0..values.width() as u32).collect_vec(), values.row(target).to_vec());
        (0..settings.trees).for_each(|_| forest.grow(&mut samples, &mut responses));
        let mut best = Best::new(settings.top_k);
        forest
            .regulators
            .iter()
            .zip(forest.gains)
            .filter(|(_, gain)| *gain > 0.0)
            .for_each(|(&source, gain)| best.offer(gain.into(), source, gain));
        progress.step_done();
        let sign = |source: usize| dot(values.row(source), values.row(target)).signum() as i8;
        best.into_items()
            .map(|(source, gain)| Edge { source, target, weight: gain / settings.trees as f32, sign: sign(source) })
            .collect_vec()
    };
    let edges = (0..values.height()).into_par_iter().flat_map_iter(of_gene).collect();
    let mut prior =
        Prior { source: Prior::TREE_ENSEMBLE.into(), derived: true, relations: Relations::Regulation(edges) };
    prior.sort();
    prior
}
