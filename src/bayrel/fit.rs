//! One fit: Adam on sampled nodes and edges until the loss on a fixed sample stops falling.

use super::elbo::{EMBEDDING, LATENT, Network, PairSample, ViewSample};
use super::encoder::Inputs;
use crate::numeric::parameters::Adam;
use crate::numeric::random::{self, NoisePool, Rng};
use crate::numeric::{Matrix, dot, stats};
use itertools::Itertools;
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use serde::{Deserialize, Serialize};
use tch::{Device, Tensor};

/// Nodes, and edges, of each view in a step.
const BATCH: usize = 128;
const PAIRS_OF_FOUR_VIEWS: usize = 6;
const RATE: f64 = 0.01;
const STEPS_PER_CHECK: usize = 25;
/// Converged once three checks have gained less than this for each view.
const TOLERANCE: f32 = 0.025;
const MOST_CHECKS: usize = 40;
/// The rate then falls to zero over these steps, which removes the noise of sampling.
const COOLING_STEPS: usize = 100;

#[derive(Serialize, Deserialize)]
pub struct Fit {
    pub embeddings: Vec<Embedding>,
    link_bias: f32,
    /// (step, loss on the fixed sample)
    pub curve: Vec<(usize, f32)>,
}

/// q(U) of one view.
#[derive(Serialize, Deserialize)]
pub struct Embedding {
    pub mean: Matrix,
    variance: Matrix,
    /// The mean given only the feature's prior neighbours, not its own measurements.
    pub from_outside: Option<Matrix>,
}

impl Fit {
    /// E σ(u_i·u_j + b) over draws of both embeddings, by MacKay's probit approximation.
    pub fn affinity(&self, views: [usize; 2], i: usize, j: usize) -> f32 {
        let [a, b] = views.map(|v| &self.embeddings[v]);
        let moments = itertools::izip!(a.mean.row(i), a.variance.row(i), b.mean.row(j), b.variance.row(j));
        let variance: f32 = moments.map(|(m, v, n, w)| m * m * w + v * (n * n + w)).sum();
        let logit = dot(a.mean.row(i), b.mean.row(j)) + self.link_bias;
        stats::sigmoid(logit / (1.0 + std::f32::consts::FRAC_PI_8 * variance).sqrt())
    }

    /// They are needed for calibration only.
    pub fn forget_outside_views(&mut self) {
        self.embeddings.iter_mut().for_each(|embedding| embedding.from_outside = None);
    }
}

struct Sampler<'a> {
    inputs: &'a Inputs,
    view_pairs: &'a [[usize; 2]],
    /// Heavier edges are drawn more often.
    edges: Vec<Option<WeightedIndex<f32>>>,
    normal: NoisePool,
    logistic: NoisePool,
    device: Device,
}

impl Sampler<'_> {
    /// With many views, only as many of their pairs, so that a step's cost grows with the views alone.
    fn draw_view_pairs(&self, rng: &mut Rng) -> Vec<[usize; 2]> {
        let most = self.inputs.views.len().max(PAIRS_OF_FOUR_VIEWS);
        if self.view_pairs.len() <= most {
            return self.view_pairs.to_vec();
        }
        random::subset(self.view_pairs.len(), most, rng).into_iter().map(|pair| self.view_pairs[pair]).collect()
    }

    fn draw(&self, size: usize, rng: &mut Rng) -> (Vec<ViewSample>, Vec<PairSample>) {
        let (mut views, mut neighbourhoods) = (Vec::new(), Vec::new());
        for (view, edges) in self.inputs.views.iter().zip(&self.edges) {
            let count = view.attributes.height();
            let nodes = rand::seq::index::sample(rng, count, size.min(count)).into_vec();
            let drawn = edges.iter().flat_map(|edges| std::iter::repeat_n(edges, size)).map(|edges| {
                let (a, b) = view.edges[rng.sample(edges)];
                if rng.random() { (a, b) } else { (b, a) }
            });
            let (first, second): (Vec<usize>, Vec<usize>) = drawn.unzip();
            let rows = [&nodes[..], &first, &second].concat();
            views.push(ViewSample {
                aggregated: view.aggregated.select_rows(&rows).tensor(self.device),
                attributes: view.attributes.select_rows(&nodes).tensor(self.device),
                embedding_noise: self.normal.take(&[rows.len() as i64, EMBEDDING], rng),
                latent_noise: self.normal.take(&[nodes.len() as i64, LATENT], rng),
            });
            neighbourhoods.push(view.neighbourhood.select_rows(&nodes));
        }
        let Inputs { unit, chance, .. } = self.inputs;
        let pairs = self.draw_view_pairs(rng).into_iter().map(|[a, b]| {
            let shared = neighbourhoods[a].all().dots(&neighbourhoods[b]).map(|x| (unit * x + chance).clamp(0.0, 1.0));
            let noise = self.logistic.take(&[shared.height() as i64, shared.width() as i64], rng);
            PairSample { views: [a, b], shared_variance: shared.tensor(self.device), noise }
        });
        let pairs = pairs.collect();
        (views, pairs)
    }
}

pub fn train(inputs: &Inputs, view_pairs: &[[usize; 2]], seed: u64, index: usize, device: Device) -> Fit {
    let (rng, fixed_size) = (&mut random::stream(seed, "fit", index), 3 * BATCH);
    let sampler = Sampler {
        inputs,
        view_pairs,
        edges: inputs.views.iter().map(|view| WeightedIndex::new(&view.edge_weights).ok()).collect(),
        normal: NoisePool::new(3 * fixed_size * EMBEDDING as usize, device, || random::normal(rng)),
        logistic: NoisePool::new(fixed_size * fixed_size, device, || {
            (rng.random_range(1e-6..1.0f32).recip() - 1.0 + 1e-6).ln()
        }),
        device,
    };
    let first = &inputs.views[0];
    let network = Network::new(inputs.views.len(), first.aggregated.width(), first.attributes.width());
    let mut adam = Adam::new(&network.layout.initial(rng), 0.0, device);
    let loss =
        |flat: &Tensor, (views, pairs): &(Vec<_>, Vec<_>)| network.loss(&network.layout.split(flat), views, pairs);
    let fixed = sampler.draw(fixed_size, rng);
    let mut curve: Vec<(usize, f32)> = Vec::new();
    let mut advance = |rates: &mut dyn Iterator<Item = f64>, curve: &mut Vec<(usize, f32)>| {
        let steps = rates.map(|rate| adam.step(&loss(&adam.weights, &sampler.draw(BATCH, rng)), rate, 5.0)).count();
        let checked = tch::no_grad(|| loss(&adam.weights, &fixed)).double_value(&[]) as f32;
        curve.push((curve.last().map_or(0, |last| last.0) + steps, checked));
    };
    while curve.len() < MOST_CHECKS && !has_converged(&curve, TOLERANCE * inputs.views.len() as f32) {
        advance(&mut std::iter::repeat_n(RATE, STEPS_PER_CHECK), &mut curve);
    }
    advance(&mut (1..=COOLING_STEPS).rev().map(|left| RATE * left as f64 / COOLING_STEPS as f64), &mut curve);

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

fn has_converged(curve: &[(usize, f32)], tolerance: f32) -> bool {
    let least = |points: &[(usize, f32)]| points.iter().map(|point| point.1).fold(f32::INFINITY, f32::min);
    let (earlier, recent) = curve.split_at(curve.len().saturating_sub(3));
    !earlier.is_empty() && least(earlier) - least(recent) < tolerance
}
