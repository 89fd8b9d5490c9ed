//! The fitted ensemble of one fold: its networks, blended with per-view linear models and calibrated.

use super::baselines::{self, natural};
use super::calibration::{self, Calibration, Parts};
use super::estimate::Estimate;
use super::front_end::FrontEnd;
use super::loss::Origin;
use super::network::{Network, fuse};
use super::table::ViewTable;
use super::target::Kind;
use super::training::{Examples, Inputs, Labelled, Team, joined_weights};
use super::{Settings, Target};
use crate::numeric::parameters::Gaussian;
use crate::numeric::{Matrix, random, stats};
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tch::{Device, Tensor};

/// From the joint posterior, as in the paper.
const DRAWS: usize = 10;

#[derive(Clone, Serialize, Deserialize)]
pub struct Predictor {
    pub front_ends: Vec<FrontEnd>,
    pub teams: Vec<Team>,
    pub linear: Vec<Matrix>,
    /// The linear models' share of the outputs.
    linear_share: f32,
    pub origin: Origin,
    /// Calibration: outputs become `scale × output + shift`.
    scale: f32,
    shift: Vec<f32>,
    /// Of a number, on the validation samples.
    residual_variance: f32,
}

pub fn presence(tables: &[ViewTable], samples: &[usize]) -> Matrix {
    Matrix::from_fn(tables.len(), samples.len(), |v, place| f32::from(tables[v].has(samples[place])))
}

pub fn inputs(front_ends: &[FrontEnd], tables: &[ViewTable], samples: &[usize]) -> Inputs {
    let views = front_ends.par_iter().zip(tables).map(|(front, table)| front.inputs(table, samples)).collect();
    Inputs { views, present: presence(tables, samples) }
}

/// All of a predictor's members as one batch.
pub struct Ensemble<'a> {
    predictor: &'a Predictor,
    network: Network<'a>,
    weights: Vec<Tensor>,
}

/// What each view says of some samples.
pub struct Encoded {
    pub experts: Gaussian,
    /// `[V, S, outputs]`
    linear: Tensor,
}

impl Encoded {
    fn linear_mean(&self, present: &Tensor) -> Tensor {
        let shares = present / present.sum_dim_intlist(0, true, None).clamp_min(1.0);
        (&self.linear * shares.unsqueeze(2)).sum_dim_intlist(0, false, None)
    }
}

impl Ensemble<'_> {
    pub fn encode(&self, inputs: &Tensor) -> Encoded {
        let per_view = self.predictor.linear.iter().map(|weights| weights.tensor(Device::Cpu)).collect_vec();
        Encoded {
            experts: self.network.encode(&self.weights, inputs, None),
            linear: baselines::apply(&Tensor::stack(&per_view, 0), inputs),
        }
    }

    fn parts(&self, encoded: &Encoded, present: &Tensor) -> Parts {
        Parts {
            networks: self.network.mean_outputs(&self.weights, &encoded.experts, present),
            linear: encoded.linear_mean(present),
        }
    }

    /// `[S, outputs]`, calibrated.
    pub fn outputs(&self, encoded: &Encoded, present: &Tensor) -> Tensor {
        self.predictor.blend(&self.parts(encoded, present))
    }

    /// `[M, S, outputs]` for each draw from the joint posterior, calibrated.
    fn drawn_outputs(&self, encoded: &Encoded, present: &Tensor, settings: &Settings) -> Vec<Tensor> {
        let joint = fuse(settings.fusion, &encoded.experts, present);
        let linear = encoded.linear_mean(present);
        // Every sample gets the same draws, so that none depends on which others are predicted.
        let mut rng = random::stream(settings.seed, "draws", 0);
        let mut draws = Vec::new();
        for noise in random::normal_matrix(DRAWS, settings.latent, &mut rng).rows() {
            let latent = joint.draw(&Tensor::from_slice(noise));
            let networks = self.network.predict_jointly(&self.weights, &latent);
            draws.push(self.predictor.blend(&Parts { networks, linear: linear.shallow_clone() }));
        }
        draws
    }
}

/// Keeps one view of `[V, S]`.
pub fn only(present: &Tensor, view: usize) -> Tensor {
    let views = present.size()[0] as usize;
    let is_kept = Matrix::from_fn(views, 1, |v, _| f32::from(v == view));
    present * is_kept.tensor(Device::Cpu)
}

impl Predictor {
    pub fn ensemble<'a>(&'a self, target: &Target, settings: &'a Settings) -> Ensemble<'a> {
        let views = self.front_ends.len();
        Ensemble {
            predictor: self,
            network: Network::new(settings, settings.members, views, target.outputs()),
            weights: joined_weights(&self.teams, settings, views, target.outputs()),
        }
    }

    pub fn new(
        front_ends: Vec<FrontEnd>,
        teams: Vec<Team>,
        train: &Examples,
        validation: &Examples,
        settings: &Settings,
    ) -> Self {
        let mut predictor = Self {
            front_ends,
            teams,
            linear: baselines::per_view(train, validation),
            linear_share: 0.0,
            origin: train.origin.clone(),
            scale: 1.0,
            shift: vec![0.0; train.target.outputs()],
            residual_variance: 0.0,
        };
        predictor.calibrate(train, validation, settings);
        predictor
    }

    fn blend(&self, parts: &Parts) -> Tensor {
        parts.blend(self.linear_share, self.scale, &self.shift)
    }

    fn parts_of(&self, examples: &Examples, settings: &Settings) -> Parts {
        let ensemble = self.ensemble(examples.target, settings);
        let (inputs, present) = examples.inputs.tensors(Device::Cpu);
        ensemble.parts(&ensemble.encode(&inputs), &present)
    }

    fn calibrate(&mut self, train: &Examples, validation: &Examples, settings: &Settings) {
        let parts = self.parts_of(validation, settings);
        let labels = validation.batch(&validation.all(), Device::Cpu);
        let chosen = Calibration::choose(&parts, &labels, settings);
        self.linear_share = chosen.linear_share;
        self.scale = chosen.scale;
        self.shift = chosen.shifts(train.outputs());
        match train.target.kind {
            // The loss of a number is half its squared error, in the origin's unit.
            Kind::Number => {
                let loss = calibration::mean_loss(&self.blend(&parts), &labels);
                self.residual_variance = 2.0 * loss * self.origin.unit.powi(2);
            }
            // Only differences between risks are learnt, so each fold's are centred to make them comparable.
            Kind::Survival => {
                let risks = self.blend(&self.parts_of(train, settings));
                self.shift[0] = -risks.mean(None).double_value(&[]) as f32;
            }
            Kind::Classes(_) => {}
        }
    }

    pub fn estimate(
        &self,
        tables: &[ViewTable],
        samples: &[usize],
        target: &Target,
        settings: &Settings,
    ) -> Vec<Estimate> {
        let ensemble = self.ensemble(target, settings);
        let (inputs, present) = inputs(&self.front_ends, tables, samples).tensors(Device::Cpu);
        let encoded = ensemble.encode(&inputs);
        let natural = |outputs: Tensor| natural(&outputs, &self.origin, &target.kind);
        let values = natural(ensemble.outputs(&encoded, &present));
        let by_view = (0..tables.len()).map(|v| natural(ensemble.outputs(&encoded, &only(&present, v)))).collect_vec();
        let draws = ensemble.drawn_outputs(&encoded, &present, settings).into_iter().map(natural).collect_vec();

        let mut estimates = Vec::with_capacity(samples.len());
        for (row, &sample) in samples.iter().enumerate() {
            let from_view = |v: usize| tables[v].has(sample).then(|| by_view[v].row(row).to_vec());
            let mut estimate = Estimate {
                values: values.row(row).to_vec(),
                uncertainty: 0.0,
                by_view: (0..tables.len()).map(from_view).collect(),
            };
            let headline = estimate.headline(target);
            // A draw holds the members one below the other.
            let rows = (0..settings.members).map(|member| member * samples.len() + row);
            let drawn = draws.iter().cartesian_product(rows).map(|(draw, row)| draw[(row, headline)]);
            estimate.uncertainty = stats::deviation(drawn).hypot(self.residual_variance.sqrt());
            estimates.push(estimate);
        }
        estimates
    }
}
