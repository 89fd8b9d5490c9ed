//! Trains a team of ensemble members as one batch, stopping by the validation loss.

use super::loss::{Batch, Origin};
use super::network::{Network, Noise};
use super::{Label, Settings, Target};
use crate::numeric::Matrix;
use crate::numeric::parameters::Adam;
use crate::numeric::random::Rng;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tch::{Device, Tensor};

/// The weights that are kept are a running mean with this memory.
const AVERAGING: f64 = 0.95;
/// Validation tries these scales of the outputs: calibration comes later, so confidence must not decide.
const SCALES: [f32; 7] = [0.3, 0.45, 0.6, 0.8, 1.0, 1.3, 1.7];
const MOST_VALIDATED: usize = 2048;

/// The front ends' outputs for some samples.
pub struct Inputs {
    /// Samples by width, for each view.
    pub views: Vec<Matrix>,
    /// Views by samples: 1 or 0.
    pub present: Matrix,
}

impl Inputs {
    pub fn samples(&self) -> usize {
        self.present.width()
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            views: self.views.iter().map(|view| view.select_rows(rows)).collect(),
            present: self.present.select_columns(rows),
        }
    }

    /// `[V, S, width]` and `[V, S]`.
    pub fn tensors(&self, device: Device) -> (Tensor, Tensor) {
        (
            Tensor::stack(&self.views.iter().map(|view| view.tensor(device)).collect_vec(), 0),
            self.present.tensor(device),
        )
    }
}

/// Inputs with their labels.
pub struct Examples<'a> {
    pub inputs: Inputs,
    pub labels: Vec<Label>,
    pub target: &'a Target,
    pub origin: &'a Origin,
}

impl Examples<'_> {
    pub fn batch(&self, rows: &[usize], device: Device) -> Batch {
        Batch::new(self.target, self.origin, &rows.iter().map(|&row| self.labels[row]).collect_vec(), device)
    }

    pub fn all(&self) -> Vec<usize> {
        (0..self.labels.len()).collect()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Team {
    pub members: usize,
    pub weights: Matrix,
    /// (step, validation loss)
    pub curve: Vec<(usize, f32)>,
}

pub fn train(
    train: &Examples,
    validation: &Examples,
    settings: &Settings,
    members: usize,
    device: Device,
    mut rng: Rng,
) -> Team {
    let views = train.inputs.views.len();
    let network = Network::new(settings, members, views, train.target.outputs());
    let mut adam = Adam::new(&network.layout.initial(&mut rng), settings.weight_decay, device);
    let checked = crate::numeric::random::subset(validation.labels.len(), MOST_VALIDATED, &mut rng);
    let ((inputs, present), labels) =
        (validation.inputs.select(&checked).tensors(device), validation.batch(&checked, device));
    let (scales, everyone) = (Tensor::from_slice(&SCALES).view([-1, 1, 1]).to(device), present.get(0).ones_like());
    let validate = |flat: &Tensor| {
        let weights = network.layout.split(flat);
        let outputs =
            network.outputs(&weights, &network.encode(&weights, &inputs, None), &present).mean_dim(0, false, None);
        labels.loss(&(outputs * &scales), &everyone).min().double_value(&[]) as f32
    };

    let (mut noise, mut average) = (Noise::new(settings, members, views, device, rng), adam.weights.detach().copy());
    let (mut best, mut best_loss, mut best_check, mut curve) = (average.copy(), f32::INFINITY, 0, Vec::new());
    for step in 1..=settings.most_steps {
        let rows = rand::seq::index::sample(&mut noise.rng, train.labels.len(), settings.batch.min(train.labels.len()))
            .into_vec();
        let (inputs, present) = train.inputs.select(&rows).tensors(device);
        let loss = network.loss(
            &network.layout.split(&adam.weights),
            &inputs,
            &present,
            &train.batch(&rows, device),
            &mut noise,
        );
        adam.step(&loss, settings.rate, 10.0);
        let _ = average.lerp_(&adam.weights.detach(), 1.0 - AVERAGING.min((step - 1) as f64 / (step + 2) as f64));
        if step % settings.steps_per_check == 0 {
            let loss = validate(&average);
            curve.push((step, loss));
            if loss < best_loss {
                (best, best_loss, best_check) = (average.copy(), loss, curve.len());
            } else if curve.len() >= best_check + settings.patience {
                break;
            }
        }
    }
    Team { members, weights: Matrix::from_tensor(&best), curve }
}
