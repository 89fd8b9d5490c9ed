//! Everything that is fitted on one fold of a screen, and what it says of that fold's held-out samples.

use super::regression::{self, Regression, Weights};
use crate::deepimv::drivers::{self, Driver};
use crate::deepimv::fold::{front_ends, streams};
use crate::deepimv::front_end::{CLIP, FrontEnd};
use crate::deepimv::loss::Batch;
use crate::deepimv::network::Network;
use crate::deepimv::partition::Fold;
use crate::deepimv::predictor::{inputs, presence};
use crate::deepimv::table::{Moments, ViewTable};
use crate::deepimv::training::{self, Inputs, Labelled, Team};
use crate::deepimv::{Attribution, Settings, baselines};
use crate::numeric::random::Rng;
use crate::numeric::{Matrix, stats};
use anyhow::Result;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tch::{Device, Kind};

/// The networks' share of a prediction. The linear model sees every feature and they do not, so it weighs more.
const NETWORK_SHARE: f64 = 0.25;
/// Kept for each target, and for each of its views.
const DRIVERS: usize = 20;
const DRIVERS_PER_VIEW: usize = 5;

pub struct Data<'a> {
    pub tables: &'a [ViewTable],
    /// The position of the covariates among the tables.
    pub covariates: Option<usize>,
    /// Samples by targets; NaN where missing.
    pub responses: &'a Matrix,
    pub settings: &'a Settings,
}

/// Inputs with their standardised responses.
struct Examples {
    inputs: Inputs,
    responses: Matrix,
}

impl Labelled for Examples {
    fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    fn outputs(&self) -> usize {
        self.responses.width()
    }

    fn batch(&self, rows: &[usize], device: Device) -> Batch {
        let values = self.responses.select_rows(rows).tensor(device);
        Batch::Table { observed: values.isfinite().to_kind(Kind::Float), values: values.nan_to_num(0.0, None, None) }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Predictor {
    front_ends: Vec<FrontEnd>,
    pub teams: Vec<Team>,
    linear: Weights,
    /// Of each target, among the training samples.
    pub means: Vec<f32>,
    pub deviations: Vec<f32>,
}

/// Predictions for some samples, each samples by targets.
#[derive(Serialize, Deserialize)]
pub struct Trial {
    pub samples: Vec<usize>,
    pub values: Matrix,
    /// From each view alone.
    pub alone: Vec<Matrix>,
}

#[derive(Serialize, Deserialize)]
pub struct Trained {
    /// With each target's drivers. Only the final model is kept.
    pub kept: Option<(Predictor, Vec<Vec<Driver>>)>,
    /// Of each target, among the samples that the fold learnt from.
    pub means: Vec<f32>,
    /// This and the baselines follow the fold's test samples.
    pub test: Matrix,
    /// Each with its name.
    pub baselines: Vec<(String, Matrix)>,
    /// What conformal bounds are learnt from.
    pub trial: Trial,
}

impl Predictor {
    fn standard_scores(&self, tables: &[ViewTable], samples: &[usize]) -> Vec<Matrix> {
        self.front_ends.iter().zip(tables).map(|(front, table)| front.standardise(table, samples)).collect()
    }

    fn in_units(&self, standardised: &Matrix) -> Matrix {
        Matrix::from_fn(standardised.height(), self.means.len(), |s, t| {
            self.means[t] + self.deviations[t] * standardised[(s, t)]
        })
    }

    /// Samples by targets, from all of a sample's views or from `only` one.
    pub fn predict(&self, tables: &[ViewTable], samples: &[usize], only: Option<usize>, settings: &Settings) -> Matrix {
        let targets = self.means.len();
        if samples.is_empty() {
            return Matrix::zeros(0, targets);
        }
        let mut scores = self.standard_scores(tables, samples);
        let mut inputs = inputs(&self.front_ends, tables, samples);
        for v in (0..tables.len()).filter(|&v| only.is_some_and(|kept| kept != v)) {
            scores[v] = scores[v].map(|_| 0.0);
            inputs.present.row_mut(v).fill(0.0);
        }
        let (inputs, present) = inputs.tensors(Device::Cpu);
        let network = Network::new(settings, settings.members, tables.len(), targets);
        let weights = training::joined_weights(&self.teams, settings, tables.len(), targets);
        let experts = network.encode(&weights, &inputs, None);
        let networks = network.mean_outputs(&weights, &experts, &present);
        let linear = regression::design(&scores).times(&self.linear).tensor(Device::Cpu);
        let share = if settings.linear_blend { NETWORK_SHARE } else { 1.0 };
        self.in_units(&Matrix::from_tensor(&linear.lerp(&networks, share)))
    }

    fn trial(&self, tables: &[ViewTable], samples: &[usize], settings: &Settings) -> Trial {
        let alone = (0..tables.len()).map(|view| self.predict(tables, samples, Some(view), settings)).collect();
        Trial { samples: samples.to_vec(), values: self.predict(tables, samples, None, settings), alone }
    }

    /// By the linear model, whose weights are its slopes. `scores` are those of its training samples.
    fn drivers(&self, scores: &[Matrix], tables: &[ViewTable], samples: &[usize]) -> Vec<Vec<Driver>> {
        let sizes = scores.iter().zip(tables).map(|(scores, table)| mean_sizes(scores, table, samples)).collect_vec();
        let of_target = |slopes: &[f32]| drivers::select(&attributions(slopes, &sizes), DRIVERS, DRIVERS_PER_VIEW);
        self.linear.transposed().rows().map(of_target).collect()
    }
}

/// Each feature's mean absolute standard score, over the `samples` that have the view.
fn mean_sizes(scores: &Matrix, table: &ViewTable, samples: &[usize]) -> Vec<f32> {
    let rows = samples.iter().positions(|&s| table.has(s)).collect_vec();
    let mean_size = |feature: usize| stats::mean(rows.iter().map(|&row| scores[(row, feature)].abs()));
    (0..scores.width()).map(mean_size).collect()
}

/// By view and feature, as `sizes` is. `slopes` has the views one after the other.
fn attributions(slopes: &[f32], sizes: &[Vec<f32>]) -> Vec<Vec<Attribution>> {
    let attribution = |size: f32, slope: f32| Attribution { importance: size * slope.abs(), slope, class: None };
    let mut by_view = Vec::new();
    let mut first = 0;
    for sizes in sizes {
        by_view.push(sizes.iter().zip(&slopes[first..]).map(|(&size, &slope)| attribution(size, slope)).collect());
        first += sizes.len();
    }
    by_view
}

/// The fitting of one fold.
struct Fitting<'a> {
    data: &'a Data<'a>,
    fold: &'a Fold,
    index: usize,
    /// The samples that the linear models learn from.
    learners: Vec<usize>,
    /// Of the responses, among those.
    moments: Moments,
}

impl<'a> Fitting<'a> {
    fn new(data: &'a Data<'a>, fold: &'a Fold, index: usize) -> Self {
        // The linear model needs no validation. Under a given split it leaves those samples to the conformal bounds.
        let mut learners = fold.train.clone();
        if data.settings.split.is_none() {
            learners.extend(&fold.validation);
        }
        let known = learners.iter().map(|&s| data.responses.row(s)).collect_vec();
        let moments = Moments::of(&known, data.responses.width());
        Self { data, fold, index, learners, moments }
    }

    fn stream(&self, purpose: &str, item: usize) -> Rng {
        streams(self.data.settings, self.index)(purpose, item)
    }

    /// As clipped standard scores.
    fn responses(&self, samples: &[usize]) -> Matrix {
        let Moments { centres, scales } = &self.moments;
        Matrix::from_fn(samples.len(), centres.len(), |row, target| {
            let response = self.data.responses[(samples[row], target)];
            ((response - centres[target]) * scales[target]).clamp(-CLIP, CLIP)
        })
    }

    /// A predictor that lacks its linear model yet.
    fn train_networks(&self, device: Device) -> Result<Predictor> {
        let &Data { tables, settings, .. } = self.data;
        let Fold { train, validation, .. } = self.fold;
        let front_ends = front_ends(tables, train, &self.responses(train), settings, self.index);
        let examples = |samples: &[usize]| Examples {
            inputs: inputs(&front_ends, tables, samples),
            responses: self.responses(samples),
        };
        // Nothing rescales these networks later, so they are validated as they are.
        let uncalibrated = Settings { calibration: false, ..settings.clone() };
        let stream = |team: usize| self.stream("team", team);
        let teams = training::train(&examples(train), &examples(validation), &uncalibrated, device, stream)?;
        Ok(Predictor {
            front_ends,
            teams,
            linear: Weights::default(),
            means: self.moments.centres.clone(),
            deviations: self
                .moments
                .scales
                .iter()
                .map(|&scale| if scale > 0.0 { scale.recip() } else { 0.0 })
                .collect(),
        })
    }

    /// `views` have a row for each of the learners.
    fn regression(&self, views: &[Matrix]) -> Regression {
        Regression::new(views, &self.responses(&self.learners), &mut self.stream("regression", 0))
    }

    /// Ridge regressions' predictions of the test samples. `on_all` is the regression on the learners' `scores`.
    fn baselines(&self, predictor: &Predictor, on_all: &Regression, scores: &[Matrix]) -> Vec<(String, Matrix)> {
        let tables = self.data.tables;
        let test_scores = predictor.standard_scores(tables, &self.fold.test);
        let predict = |regression: &Regression, views: &[Matrix]| {
            predictor.in_units(&regression::design(views).times(&regression.ridge()))
        };
        let mut baselines = vec![(baselines::CONCATENATED.to_owned(), predict(on_all, &test_scores))];
        if tables.iter().any(|table| table.rows.contains(&None)) {
            let pattern = |samples: &[usize]| [presence(tables, samples).transposed()];
            let on_pattern = self.regression(&pattern(&self.learners));
            baselines.push((baselines::PATTERN.to_owned(), predict(&on_pattern, &pattern(&self.fold.test))));
        }
        if let Some(view) = self.data.covariates {
            let on_covariates = self.regression(&scores[view..=view]);
            baselines.push((baselines::COVARIATES.to_owned(), predict(&on_covariates, &test_scores[view..=view])));
        }
        baselines
    }
}

pub fn train(data: &Data, fold: &Fold, index: usize, is_final: bool, device: Device) -> Result<Trained> {
    let &Data { tables, settings, .. } = data;
    let fitting = Fitting::new(data, fold, index);
    let mut predictor = fitting.train_networks(device)?;
    let scores = predictor.standard_scores(tables, &fitting.learners);
    let regression = fitting.regression(&scores);
    predictor.linear = regression.with_large_effects();
    let baselines = fitting.baselines(&predictor, &regression, &scores);

    let for_bounds = if settings.split.is_some() { &fold.validation } else { &fold.test };
    let trial = predictor.trial(tables, for_bounds, settings);
    let test = predictor.predict(tables, &fold.test, None, settings);
    let kept = if is_final {
        let drivers = predictor.drivers(&scores, tables, &fitting.learners);
        Some((predictor, drivers))
    } else {
        None
    };
    Ok(Trained { kept, means: fitting.moments.centres, test, baselines, trial })
}
