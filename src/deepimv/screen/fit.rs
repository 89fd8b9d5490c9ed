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
    /// This and the baselines follow the fold's test samples.
    pub test: Matrix,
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
        let networks =
            network.outputs(&weights, &network.encode(&weights, &inputs, None), &present).mean_dim(0, false, None);
        let linear = regression::design(&scores).times(&self.linear).tensor(Device::Cpu);
        let share = if settings.linear_blend { NETWORK_SHARE } else { 1.0 };
        self.in_units(&Matrix::from_tensor(&linear.lerp(&networks, share)))
    }

    /// By the linear model, whose weights are its slopes. `scores` are those of its training samples.
    fn drivers(&self, scores: &[Matrix], tables: &[ViewTable], samples: &[usize]) -> Vec<Vec<Driver>> {
        let mean_sizes = |(scores, table): (&Matrix, &ViewTable)| {
            let having = samples.iter().positions(|&s| table.has(s)).collect_vec();
            (0..scores.width()).map(|j| stats::mean(having.iter().map(|&row| scores[(row, j)].abs()))).collect_vec()
        };
        let sizes = scores.iter().zip(tables).map(mean_sizes).collect_vec();
        let of_target = |weights: &[f32]| {
            let mut weights = weights.iter();
            let mut of_view = |sizes: &Vec<f32>| {
                let attribution =
                    |(size, &slope): (&f32, &f32)| Attribution { importance: size * slope.abs(), slope, class: None };
                sizes.iter().zip(&mut weights).map(attribution).collect_vec()
            };
            drivers::select(&sizes.iter().map(&mut of_view).collect_vec(), DRIVERS, DRIVERS_PER_VIEW)
        };
        self.linear.transposed().rows().map(of_target).collect()
    }
}

pub fn train(data: &Data, fold: &Fold, index: usize, is_final: bool, device: Device) -> Result<Trained> {
    let &Data { tables, settings, .. } = data;
    let stream = streams(settings, index);
    // The linear model needs no validation. Under a given split it leaves those samples to the conformal bounds.
    let (learners, tried) = match settings.split {
        Some(_) => (fold.train.clone(), fold.validation.clone()),
        None => ([&fold.train[..], &fold.validation].concat(), fold.test.clone()),
    };
    let moments = Moments::of(&learners.iter().map(|&s| data.responses.row(s)).collect_vec(), data.responses.width());
    let responses = |samples: &[usize]| {
        let score = |s: usize, t: usize| (data.responses[(samples[s], t)] - moments.centres[t]) * moments.scales[t];
        Matrix::from_fn(samples.len(), data.responses.width(), |s, t| score(s, t).clamp(-CLIP, CLIP))
    };
    let front_ends = front_ends(tables, &fold.train, &responses(&fold.train), settings, index);
    let examples =
        |samples: &[usize]| Examples { inputs: inputs(&front_ends, tables, samples), responses: responses(samples) };
    // Nothing rescales these networks later, so they are validated as they are.
    let uncalibrated = Settings { calibration: false, ..settings.clone() };
    let teams = training::train(&examples(&fold.train), &examples(&fold.validation), &uncalibrated, device, |team| {
        stream("team", team)
    })?;
    let mut predictor = Predictor {
        front_ends,
        teams,
        linear: Weights::default(),
        means: moments.centres.clone(),
        deviations: moments.scales.iter().map(|&scale| if scale > 0.0 { scale.recip() } else { 0.0 }).collect(),
    };

    let regression = |views: &[Matrix]| Regression::new(views, &responses(&learners), &mut stream("regression", 0));
    let scores = predictor.standard_scores(tables, &learners);
    let on_all = regression(&scores);
    predictor.linear = on_all.with_large_effects();

    let test_scores = predictor.standard_scores(tables, &fold.test);
    let mut baselines = Vec::new();
    let mut add_baseline = |name: &str, regression: &Regression, test: &[Matrix]| {
        baselines.push((name.to_owned(), predictor.in_units(&regression::design(test).times(&regression.ridge()))));
    };
    add_baseline(baselines::CONCATENATED, &on_all, &test_scores);
    if tables.iter().any(|table| table.rows.contains(&None)) {
        let pattern = |samples: &[usize]| [presence(tables, samples).transposed()];
        add_baseline(baselines::PATTERN, &regression(&pattern(&learners)), &pattern(&fold.test));
    }
    if let Some(v) = data.covariates {
        add_baseline(baselines::COVARIATES, &regression(&scores[v..=v]), &test_scores[v..=v]);
    }

    let predict = |samples: &[usize], only: Option<usize>| predictor.predict(tables, samples, only, settings);
    let alone = (0..tables.len()).map(|v| predict(&tried, Some(v))).collect();
    let trial = Trial { values: predict(&tried, None), alone, samples: tried };
    let test = predict(&fold.test, None);
    let drivers = is_final.then(|| predictor.drivers(&scores, tables, &learners));
    Ok(Trained { kept: drivers.map(|drivers| (predictor, drivers)), test, baselines, trial })
}
