//! Draws the nodes, edges and noise of one training step.

use super::elbo::{EMBEDDING, LATENT, Sample};
use super::encoder::{Inputs, ViewInputs};
use crate::numeric::Matrix;
use crate::numeric::random::{self, NoisePool, Rng};
use itertools::Itertools;
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use tch::{Device, Tensor};

const PAIRS_OF_FOUR_VIEWS: usize = 6;
/// Keeps the logistic noise finite, on either side.
const LEAST_ODDS: f32 = 1e-6;

pub struct Sampler<'a> {
    inputs: &'a Inputs,
    view_pairs: &'a [[usize; 2]],
    /// Of each view in a step.
    nodes: usize,
    edges: usize,
    /// Heavier edges are drawn more often. `None` for a view without edges.
    edge_chances: Vec<Option<WeightedIndex<f32>>>,
    has_edges: Tensor,
    normal: NoisePool,
    logistic: NoisePool,
    device: Device,
}

fn standard_logistic(rng: &mut Rng) -> f32 {
    let uniform = rng.random_range(LEAST_ODDS..1.0f32);
    (uniform.recip() - 1.0 + LEAST_ODDS).ln()
}

/// With many views, only as many of their pairs, so that a step's cost grows with the views alone.
fn pairs_in_a_step(inputs: &Inputs, view_pairs: &[[usize; 2]]) -> usize {
    view_pairs.len().min(inputs.views.len().max(PAIRS_OF_FOUR_VIEWS))
}

impl<'a> Sampler<'a> {
    pub fn new(
        inputs: &'a Inputs,
        view_pairs: &'a [[usize; 2]],
        nodes: usize,
        edges: usize,
        device: Device,
        rng: &mut Rng,
    ) -> Self {
        let by_weight = |view: &ViewInputs| WeightedIndex::new(view.edges.iter().map(|edge| edge.weight)).ok();
        let edge_chances = inputs.views.iter().map(by_weight).collect_vec();
        let has_edges = edge_chances.iter().map(|chances| f32::from(chances.is_some())).collect_vec();
        let embedded = inputs.views.len() * (nodes + 2 * edges);
        let links = pairs_in_a_step(inputs, view_pairs) * nodes * nodes;
        Self {
            inputs,
            view_pairs,
            nodes,
            edges,
            edge_chances,
            has_edges: Tensor::from_slice(&has_edges).to(device),
            normal: NoisePool::new(embedded * EMBEDDING as usize, device, || random::normal(rng)),
            logistic: NoisePool::new(links, device, || standard_logistic(rng)),
            device,
        }
    }

    /// A view with too few features repeats them.
    fn draw_nodes(&self, view: &ViewInputs, rng: &mut Rng) -> Vec<usize> {
        let features = view.attributes.height();
        let distinct = rand::seq::index::sample(rng, features, self.nodes.min(features)).into_vec();
        distinct.into_iter().cycle().take(self.nodes).collect()
    }

    /// The first ends, and then the second ends.
    fn draw_edges(&self, view: usize, rng: &mut Rng) -> Vec<usize> {
        let mut ends = vec![0; 2 * self.edges];
        let Some(chances) = &self.edge_chances[view] else { return ends };
        for place in 0..self.edges {
            let [low, high] = self.inputs.views[view].edges[rng.sample(chances)].ends;
            let [first, second] = if rng.random() { [low, high] } else { [high, low] };
            ends[place] = first as usize;
            ends[self.edges + place] = second as usize;
        }
        ends
    }

    /// The chosen rows of one matrix of each view, as `[views, rows, width]`.
    fn gather(&self, matrix: fn(&ViewInputs) -> &Matrix, rows: &[Vec<usize>]) -> Tensor {
        let width = matrix(&self.inputs.views[0]).width();
        let mut values = Vec::with_capacity(rows.len() * rows[0].len() * width);
        for (view, rows) in self.inputs.views.iter().zip(rows) {
            rows.iter().for_each(|&row| values.extend_from_slice(matrix(view).row(row)));
        }
        Tensor::from_slice(&values).view([rows.len() as i64, -1, width as i64]).to(self.device)
    }

    fn shared_variance(&self, pairs: &[[usize; 2]], nodes: &[Vec<usize>]) -> Tensor {
        let Inputs { views, unit, chance } = self.inputs;
        let neighbourhoods = views.iter().zip(nodes).map(|(view, nodes)| view.neighbourhood.select_rows(nodes));
        let neighbourhoods = neighbourhoods.collect_vec();
        let mut values = Vec::new();
        for &[first, second] in pairs {
            let products = neighbourhoods[first].all().dots(&neighbourhoods[second]);
            values.extend(products.data().iter().map(|x| (unit * x + chance).clamp(0.0, 1.0)));
        }
        Tensor::from_slice(&values).view([-1, self.nodes as i64, self.nodes as i64]).to(self.device)
    }

    pub fn draw(&self, rng: &mut Rng) -> Sample {
        let views = self.inputs.views.len();
        let nodes = self.inputs.views.iter().map(|view| self.draw_nodes(view, rng)).collect_vec();
        let embedded = (0..views).map(|v| [nodes[v].clone(), self.draw_edges(v, rng)].concat()).collect_vec();
        let chosen = random::subset(self.view_pairs.len(), pairs_in_a_step(self.inputs, self.view_pairs), rng);
        let pairs = chosen.into_iter().map(|pair| self.view_pairs[pair]).collect_vec();
        let is_on_side = |row: usize, view: usize| pairs[row % pairs.len()][row / pairs.len()] == view;
        let paired_views = Matrix::from_fn(2 * pairs.len(), views, |row, view| is_on_side(row, view).into());
        let shared_variance = self.shared_variance(&pairs, &nodes);
        Sample {
            aggregated: self.gather(|view| &view.aggregated, &embedded),
            attributes: self.gather(|view| &view.attributes, &nodes),
            has_edges: self.has_edges.shallow_clone(),
            embedding_noise: self.normal.take(&[views as i64, embedded[0].len() as i64, EMBEDDING], rng),
            latent_noise: self.normal.take(&[views as i64, self.nodes as i64, LATENT], rng),
            paired_views: paired_views.tensor(self.device),
            link_noise: self.logistic.take(&shared_variance.size(), rng),
            shared_variance,
        }
    }
}
