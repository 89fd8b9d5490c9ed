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
    let split = |team: &Team| {
        Network::new(settings, team.members, views, outputs).layout.split(&Tensor::from_slice(team.weights.data()))
    };
    let teams = teams.iter().map(split).collect_vec();
    (0..teams[0].len()).map(|slot| Tensor::cat(&teams.iter().map(|team| &team[slot]).collect_vec(), 0)).collect()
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

    let checked = random::subset(validation.inputs().samples(), MOST_VALIDATED, &mut rng);
    let (inputs, present) = validation.inputs().select(&checked).tensors(device);
    let labels = validation.batch(&checked, device);
    let scales: &[f32] = if settings.calibration { &SCALES } else { &[1.0] };
    let scales = Tensor::from_slice(scales).view([-1, 1, 1]).to(device);
    let everyone = present.get(0).ones_like();
    let validate = |flat: &Tensor| {
        let weights = network.layout.split(flat);
        let outputs =
            network.outputs(&weights, &network.encode(&weights, &inputs, None), &present).mean_dim(0, false, None);
        labels.loss(&(outputs * &scales), &everyone).min().double_value(&[]) as f32
    };

    let longest_memory = if settings.weight_averaging { AVERAGING } else { 0.0 };
    let least_steps = if checked.len() < FEW_TO_VALIDATE { LEAST_STEPS_OF_FEW } else { 0 };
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
        // The memory starts short, so that the random first weights are soon forgotten.
        let memory = longest_memory.min((step - 1) as f64 / (step + 2) as f64);
        let _ = average.lerp_(&adam.weights.detach(), 1.0 - memory);
        let is_check_due = step % settings.steps_per_check == 0 && step >= least_steps;
        if !is_check_due && step != settings.most_steps {
            continue;
        }
        let loss = validate(&average);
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
