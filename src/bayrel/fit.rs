//! One fit: Adam on sampled nodes and edges, at a rate that falls to zero.

use super::elbo::Network;
use super::encoder::Inputs;
use super::sampler::Sampler;
use crate::numeric::parameters::Adam;
use crate::numeric::{Matrix, random};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tch::{Device, Tensor};

/// Of each view in a step. Half as many edges as nodes fit as well, and each has two ends to embed.
const NODES: usize = 128;
const EDGES: usize = 64;
/// A study of twice as many features gets so many more steps, within these bounds. The weights are
/// shared by all features, so beyond the upper one there is little more to learn.
const STEPS_PER_DOUBLING: f64 = 20.0;
const STEPS: std::ops::RangeInclusive<usize> = 60..=200;
/// A study of so many features gets the least.
const FEW_FEATURES: f64 = 64.0;
/// These four gave the lowest loss after 150 steps, on studies of all sizes.
const RATE: f64 = 0.03;
const MOMENTUM: f64 = 0.8;
const LONGEST_GRADIENT: f64 = 0.3;
const WARM_UP_STEPS: f64 = 10.0;
/// The rate falls to zero over this share of the steps, which removes the noise of sampling.
const COOLING_SHARE: f64 = 0.7;
/// Steps in one point of the curve.
const STEPS_PER_POINT: usize = 10;

#[derive(Serialize, Deserialize)]
pub struct Fit {
    pub embeddings: Vec<Embedding>,
    pub(super) link_bias: f32,
    /// (step, mean loss since the point before)
    pub curve: Vec<(usize, f32)>,
}

/// q(U) of one view.
#[derive(Serialize, Deserialize)]
pub struct Embedding {
    pub mean: Matrix,
    pub(super) variance: Matrix,
    /// The mean given only the feature's prior neighbours, not its own measurements.
    pub from_outside: Option<Matrix>,
}

impl Fit {
    /// They are needed for calibration only.
    pub fn forget_outside_views(&mut self) {
        self.embeddings.iter_mut().for_each(|embedding| embedding.from_outside = None);
    }
}

fn steps_for(inputs: &Inputs) -> usize {
    let features: usize = inputs.views.iter().map(|view| view.attributes.height()).sum();
    let doublings = (features as f64 / FEW_FEATURES).log2();
    let steps = (STEPS.start() + (STEPS_PER_DOUBLING * doublings) as usize).min(*STEPS.end());
    steps - steps % STEPS_PER_POINT
}

/// `step` counts from 1.
fn rate(step: usize, steps: usize) -> f64 {
    let warming = step as f64 / WARM_UP_STEPS;
    let cooling = (steps + 1 - step) as f64 / (COOLING_SHARE * steps as f64);
    RATE * warming.min(cooling).min(1.0)
}

pub fn train(inputs: &Inputs, view_pairs: &[[usize; 2]], seed: u64, index: usize, device: Device) -> Fit {
    let rng = &mut random::stream(seed, "fit", index);
    let largest_view = inputs.views.iter().map(|view| view.attributes.height()).fold(1, usize::max);
    let sampler = Sampler::new(inputs, view_pairs, NODES.min(largest_view), EDGES, device, rng);
    let first = &inputs.views[0];
    let network = Network::new(inputs.views.len(), first.aggregated.width(), first.attributes.width());
    let mut adam = Adam::new(&network.layout.initial(rng), 0.0, device).with_momentum(MOMENTUM);
    let steps = steps_for(inputs);
    let mut curve = Vec::new();
    let mut recent_losses = Vec::new();
    for step in 1..=steps {
        let loss = network.loss(&network.layout.split(&adam.weights), &sampler.draw(rng));
        adam.step(&loss, rate(step, steps), LONGEST_GRADIENT);
        recent_losses.push(loss.detach());
        if recent_losses.len() == STEPS_PER_POINT {
            curve.push((step, Tensor::stack(&recent_losses, 0).mean(None).double_value(&[]) as f32));
            recent_losses.clear();
        }
    }

    let weights = network.layout.split(&adam.weights.detach());
    let embed = |aggregated: &Matrix| network.embed(&weights, &aggregated.tensor(device));
    let embeddings = inputs.views.iter().map(|view| {
        let posterior = embed(&view.aggregated);
        Embedding {
            mean: Matrix::from_tensor(&posterior.mean),
            variance: Matrix::from_tensor(&posterior.log_variance.exp()),
            from_outside: view.from_outside.as_ref().map(|outside| Matrix::from_tensor(&embed(outside).mean)),
        }
    });
    Fit {
        embeddings: embeddings.collect_vec(),
        link_bias: network.link_bias(&weights).double_value(&[0]) as f32,
        curve,
    }
}
