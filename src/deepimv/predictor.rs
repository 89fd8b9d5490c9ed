//! The fitted ensemble of one fold: its networks, blended with per-view linear models and calibrated.

use super::baselines::{self, natural};
use super::calibration::{self, Calibration, Parts};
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

/// What is predicted of one sample.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Estimate {
    /// A probability for each class; or the number; or the log hazard ratio.
    pub values: Vec<f32>,
    /// The standard deviation of the headline value over members and draws; of a number, with the residual.
    pub uncertainty: f32,
    /// The values from each view alone, where the sample has it.
    pub by_view: Vec<Option<Vec<f32>>>,
}

impl Estimate {
    pub fn likeliest(&self) -> usize {
        self.values.iter().position_min_by(|a, b| b.total_cmp(a)).unwrap_or(0)
    }

    /// Which of `values` to show: the positive class of two, the likeliest of more, or the only one.
    pub fn headline(&self, target: &Target) -> usize {
        if target.outputs() == 2 { 1 } else { self.likeliest() }
    }

    /// The positions of the views that the sample has.
    pub fn views(&self) -> Vec<usize> {
        self.by_view.iter().positions(Option::is_some).collect()
    }

    pub fn mean(estimates: &[&Self], target: &Target) -> Self {
        let mean = |values: Vec<&Vec<f32>>| {
            (0..target.outputs()).map(|k| stats::mean(values.iter().map(|values| values[k]))).collect()
        };
        let by_view = (0..estimates[0].by_view.len())
            .map(|v| estimates.iter().map(|one| one.by_view[v].as_ref()).collect::<Option<_>>().map(mean));
        let mut all = Self {
            values: mean(estimates.iter().map(|one| &one.values).collect()),
            uncertainty: 0.0,
            by_view: by_view.collect(),
        };
        let between = stats::deviation(estimates.iter().map(|one| one.values[all.headline(target)]));
        all.uncertainty = stats::mean(estimates.iter().map(|one| one.uncertainty.powi(2))).sqrt().hypot(between);
        all
    }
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
        let linear =
            Tensor::stack(&self.predictor.linear.iter().map(|weights| weights.tensor(Device::Cpu)).collect_vec(), 0);
        Encoded { experts: self.network.encode(&self.weights, inputs, None), linear: baselines::apply(&linear, inputs) }
    }

    fn parts(&self, encoded: &Encoded, present: &Tensor) -> Parts {
        Parts {
            networks: self.network.outputs(&self.weights, &encoded.experts, present).mean_dim(0, false, None),
            linear: encoded.linear_mean(present),
        }
    }

    /// `[S, outputs]`, calibrated.
    pub fn outputs(&self, encoded: &Encoded, present: &Tensor) -> Tensor {
        self.predictor.blend(&self.parts(encoded, present))
    }
}

/// Keeps one view of `[V, S]`.
pub fn only(present: &Tensor, view: usize) -> Tensor {
    present * Matrix::from_fn(present.size()[0] as usize, 1, |v, _| f32::from(v == view)).tensor(Device::Cpu)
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
        let joint = fuse(settings.fusion, &encoded.experts, &present);
        let linear = encoded.linear_mean(&present);
        // Every sample gets the same draws, so that none depends on which others are predicted.
        let noise = random::normal_matrix(DRAWS, settings.latent, &mut random::stream(settings.seed, "draws", 0));
        let draw = |noise: &[f32]| {
            let networks = ensemble.network.predict_jointly(&ensemble.weights, &joint.draw(&Tensor::from_slice(noise)));
            natural(self.blend(&Parts { networks, linear: linear.shallow_clone() }))
        };
        let draws = noise.rows().map(draw).collect_vec();
        let estimate = |(place, &s): (usize, &usize)| {
            let by_view = tables
                .iter()
                .zip(&by_view)
                .map(|(table, values)| table.has(s).then(|| values.row(place).to_vec()))
                .collect();
            let mut estimate = Estimate { values: values.row(place).to_vec(), uncertainty: 0.0, by_view };
            let shown = estimate.headline(target);
            let drawn = draws.iter().flat_map(|draw| {
                (0..settings.members).map(move |member| draw[(member * samples.len() + place, shown)])
            });
            estimate.uncertainty = stats::deviation(drawn).hypot(self.residual_variance.sqrt());
            estimate
        };
        samples.iter().enumerate().map(estimate).collect()
    }
}
