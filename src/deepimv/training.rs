//! Trains a team of ensemble members as one batch, stopping by the validation loss.

use super::loss::{Batch, Origin};
use super::network::{Network, Noise};
use super::{Label, Settings, Target};
use crate::numeric::Matrix;
use crate::numeric::parameters::Adam;
use crate::numeric::random::{self, Rng};
use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tch::{Device, Tensor};

/// The weights that are kept are a running mean with this memory.
const AVERAGING: f64 = 0.95;
/// Validation tries these scales of the outputs: calibration comes later, so confidence must not decide.
const SCALES: [f32; 7] = [0.3, 0.45, 0.6, 0.8, 1.0, 1.3, 1.7];
/// Bounds the time of a check in a large cohort.
const MOST_VALIDATED: usize = 2048;
/// The loss of fewer validation samples than this is mostly noise.
pub const FEW_TO_VALIDATE: usize = 40;
/// That noise often favours the first check, so with so few samples none counts before this step.
const LEAST_STEPS_OF_FEW: usize = 100;
/// Members are trained in this many batches, which can run side by side.
const TEAMS: usize = 2;
/// A longer gradient is cut to this length, so that one odd batch cannot undo the training.
const LONGEST_GRADIENT: f64 = 10.0;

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

    pub fn has(&self, view: usize, sample: usize) -> bool {
        self.present[(view, sample)] > 0.0
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            views: self.views.iter().map(|view| view.select_rows(rows)).collect(),
            present: self.present.select_columns(rows),
        }
    }

    /// `[V, S, width]` and `[V, S]`.
    pub fn tensors(&self, device: Device) -> (Tensor, Tensor) {
        let views = self.views.iter().map(|view| view.tensor(device)).collect_vec();
        (Tensor::stack(&views, 0), self.present.tensor(device))
    }
}

/// What networks can learn from.
pub trait Labelled: Sync {
    fn inputs(&self) -> &Inputs;

    /// The number of values that are predicted for a sample.
    fn outputs(&self) -> usize;

    fn batch(&self, rows: &[usize], device: Device) -> Batch;
}

/// Inputs with one label each.
pub struct Examples<'a> {
    pub inputs: Inputs,
    pub labels: Vec<Label>,
    pub target: &'a Target,
    pub origin: &'a Origin,
}

impl Examples<'_> {
    pub fn all(&self) -> Vec<usize> {
        (0..self.labels.len()).collect()
    }
}

impl Labelled for Examples<'_> {
    fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    fn outputs(&self) -> usize {
        self.target.outputs()
    }

    fn batch(&self, rows: &[usize], device: Device) -> Batch {
        Batch::new(self.target, self.origin, &rows.iter().map(|&row| self.labels[row]).collect_vec(), device)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Team {
    pub members: usize,
    pub weights: Matrix,
    /// (step, validation loss)
    pub curve: Vec<(usize, f32)>,
}

/// The weights of all teams as those of one batch of members.
pub fn joined_weights(teams: &[Team], settings: &Settings, views: usize, outputs: usize) -> Vec<Tensor> {
    let mut by_team = Vec::new();
    for team in teams {
        let network = Network::new(settings, team.members, views, outputs);
        by_team.push(network.layout.split(&Tensor::from_slice(team.weights.data())));
    }
    let join = |slot: usize| Tensor::cat(&by_team.iter().map(|weights| &weights[slot]).collect_vec(), 0);
    (0..by_team[0].len()).map(join).collect()
}

/// Trains all members. `stream` gives each team its random numbers.
pub fn train(
    train: &dyn Labelled,
    validation: &dyn Labelled,
    settings: &Settings,
    device: Device,
    stream: impl Fn(usize) -> Rng + Sync,
) -> Result<Vec<Team>> {
    let team = |t: usize| {
        let members = (settings.members - t).div_ceil(TEAMS);
        train_team(train, validation, settings, members, device, stream(t))
    };
    (0..TEAMS.min(settings.members)).into_par_iter().with_max_len(1).map(team).collect()
}

/// The samples that decide when to stop.
struct Validation {
    samples: usize,
    inputs: Tensor,
    present: Tensor,
    labels: Batch,
    /// `[scales, 1, 1]`
    scales: Tensor,
    everyone: Tensor,
}

impl Validation {
    fn new(examples: &dyn Labelled, settings: &Settings, device: Device, rng: &mut Rng) -> Self {
        let rows = random::subset(examples.inputs().samples(), MOST_VALIDATED, rng);
        let (inputs, present) = examples.inputs().select(&rows).tensors(device);
        let scales: &[f32] = if settings.calibration { &SCALES } else { &[1.0] };
        Self {
            samples: rows.len(),
            labels: examples.batch(&rows, device),
            scales: Tensor::from_slice(scales).view([-1, 1, 1]).to(device),
            everyone: present.get(0).ones_like(),
            inputs,
            present,
        }
    }

    /// Of the members' mean output, at its best scale.
    fn loss(&self, network: &Network, flat_weights: &Tensor) -> f32 {
        let weights = network.layout.split(flat_weights);
        let experts = network.encode(&weights, &self.inputs, None);
        let outputs = network.mean_outputs(&weights, &experts, &self.present);
        let by_scale = self.labels.loss(&(outputs * &self.scales), &self.everyone);
        by_scale.min().double_value(&[]) as f32
    }
}

/// The share of the running mean of the weights that a step keeps.
fn memory(step: usize, settings: &Settings) -> f64 {
    let longest = if settings.weight_averaging { AVERAGING } else { 0.0 };
    // It starts short, so that the random first weights are soon forgotten.
    longest.min((step - 1) as f64 / (step + 2) as f64)
}

fn train_team(
    train: &dyn Labelled,
    validation: &dyn Labelled,
    settings: &Settings,
    members: usize,
    device: Device,
    mut rng: Rng,
) -> Result<Team> {
    let views = train.inputs().views.len();
    let samples = train.inputs().samples();
    let network = Network::new(settings, members, views, train.outputs());
    let mut adam = Adam::new(&network.layout.initial(&mut rng), settings.weight_decay, device);
    let validation = Validation::new(validation, settings, device, &mut rng);
    let least_steps = if validation.samples < FEW_TO_VALIDATE { LEAST_STEPS_OF_FEW } else { 0 };
    let mut noise = Noise::new(settings, members, views, device, rng);
    let mut average = adam.weights.detach().copy();
    let mut best = average.copy();
    let mut best_loss = f32::INFINITY;
    let mut best_check = 0;
    let mut curve = Vec::new();
    for step in 1..=settings.most_steps {
        let rows = rand::seq::index::sample(&mut noise.rng, samples, settings.batch.min(samples)).into_vec();
        let (inputs, present) = train.inputs().select(&rows).tensors(device);
        let weights = network.layout.split(&adam.weights);
        let loss = network.loss(&weights, &inputs, &present, &train.batch(&rows, device), &mut noise);
        adam.step(&loss, settings.rate, LONGEST_GRADIENT);
        let _ = average.lerp_(&adam.weights.detach(), 1.0 - memory(step, settings));
        let is_check_due = step % settings.steps_per_check == 0 && step >= least_steps;
        if !is_check_due && step != settings.most_steps {
            continue;
        }
        let loss = validation.loss(&network, &average);
        curve.push((step, loss));
        // A tie goes to the longer training: validation samples without an event cannot tell.
        if loss <= best_loss {
            best = average.copy();
            best_loss = loss;
            best_check = curve.len();
        } else if curve.len() >= best_check + settings.patience {
            break;
        }
    }
    ensure!(best_loss.is_finite(), "the networks diverged at rate = {}. Give a lower rate", settings.rate);
    Ok(Team { members, weights: Matrix::from_tensor(&best), curve })
}
