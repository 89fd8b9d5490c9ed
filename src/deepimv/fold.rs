//! Everything that is fitted on one fold, and what it says of that fold's held-out samples.

use super::attribution::{self, Attribution, Explanation};
use super::baselines::{self, natural};
use super::conformal::Case;
use super::estimate::Estimate;
use super::front_end::FrontEnd;
use super::loss::{self, Origin};
use super::network::fuse;
use super::partition::Fold;
use super::predictor::{Predictor, inputs, only};
use super::table::ViewTable;
use super::training::{self, Examples, Inputs};
use super::{Label, Settings, Target};
use crate::numeric::Matrix;
use crate::numeric::random::{self, Rng};
use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tch::{Device, Tensor};

pub struct Data<'a> {
    pub tables: &'a [ViewTable],
    /// The position of the covariates among the tables.
    pub covariates: Option<usize>,
    pub labels: &'a [Option<Label>],
    pub subjects: &'a [usize],
    pub target: &'a Target,
    pub settings: &'a Settings,
}

impl Data<'_> {
    /// Of those of `samples` that have one.
    fn labels_of(&self, samples: &[usize]) -> Vec<Label> {
        samples.iter().filter_map(|&s| self.labels[s]).collect()
    }
}

#[derive(Serialize, Deserialize)]
pub struct Trained {
    pub predictor: Predictor,
    /// This, the baselines and the explanations follow the fold's test samples.
    pub test: Trial,
    pub baselines: Vec<Matrix>,
    pub explanations: Vec<Explanation>,
    /// What conformal bounds are learnt from.
    pub cases: Vec<Case>,
    /// By view and feature: one set for each of more than two classes, and else one in all.
    pub attributions: Vec<Vec<Vec<Attribution>>>,
}

/// Predictions for some samples, from all their views and from fewer.
#[derive(Default, Serialize, Deserialize)]
pub struct Trial {
    pub estimates: Vec<Estimate>,
    /// With each view left out.
    pub without: Vec<Matrix>,
    /// With at most 1, 2, ... of each sample's views, drawn at random.
    pub limited: Vec<Matrix>,
    /// The first member's joint posterior mean: from all views, then from each alone.
    pub latent: Vec<Matrix>,
}

/// The random numbers of one purpose and item in a fold.
pub fn streams(settings: &Settings, fold: usize) -> impl Fn(&str, usize) -> Rng + Sync {
    move |purpose, item| random::stream(settings.seed, &format!("fold {fold} {purpose}"), item)
}

/// One for each view.
pub fn front_ends(
    tables: &[ViewTable],
    train: &[usize],
    signals: &Matrix,
    settings: &Settings,
    fold: usize,
) -> Vec<FrontEnd> {
    let stream = streams(settings, fold);
    let fit = |(v, table)| FrontEnd::fit(table, train, signals, settings, &mut stream("front end", v));
    tables.par_iter().enumerate().with_max_len(1).map(fit).collect()
}

pub fn train(data: &Data, fold: &Fold, index: usize, device: Device) -> Result<Trained> {
    let &Data { tables, target, settings, .. } = data;
    let stream = streams(settings, index);
    let origin = Origin::of(target, &data.labels_of(&fold.train));
    let signals = loss::signals(target, &data.labels_of(&fold.train));
    let front_ends = front_ends(tables, &fold.train, &signals, settings, index);
    let examples = |samples: &[usize]| Examples {
        inputs: inputs(&front_ends, tables, samples),
        labels: data.labels_of(samples),
        target,
        origin: &origin,
    };
    let train = examples(&fold.train);
    let validation = examples(&fold.validation);
    let test_inputs = inputs(&front_ends, tables, &fold.test);
    let teams = training::train(&train, &validation, settings, device, |team| stream("team", team))?;
    let predictor = Predictor::new(front_ends, teams, &train, &validation, settings);

    let trial =
        |samples: &[usize], inputs: &Inputs| Trial::new(&predictor, data, samples, inputs, &mut stream("masks", 0));
    let fit_baselines = || {
        if fold.test.is_empty() {
            return Vec::new();
        }
        baselines::predict(&predictor.linear, &train, &validation, &test_inputs, data.covariates)
    };
    let (baselines, test) = rayon::join(fit_baselines, || trial(&fold.test, &test_inputs));
    // The test labels of a given split must shape nothing, so its validation samples serve.
    let gather_cases = || match settings.split {
        Some(_) => trial(&fold.validation, &validation.inputs).cases(data, &fold.validation, index),
        None => test.cases(data, &fold.test, index),
    };
    let (cases, attributions) =
        rayon::join(gather_cases, || attribute(&predictor, data, fold, &mut stream("attributions", 0)));
    let predictors = std::slice::from_ref(&predictor);
    let explanations = attribution::explain(predictors, tables, &fold.test, &test.estimates, target, settings);
    Ok(Trained { predictor, test, baselines, explanations, cases, attributions })
}

/// On some of the fold's test samples, or failing those, of its validation samples.
fn attribute(predictor: &Predictor, data: &Data, fold: &Fold, rng: &mut Rng) -> Vec<Vec<Vec<Attribution>>> {
    let held_out = if fold.test.is_empty() { &fold.validation } else { &fold.test };
    let places = random::subset(held_out.len(), attribution::MOST_SAMPLES, rng);
    let samples = places.into_iter().map(|place| held_out[place]).collect_vec();
    attribution::attribute(predictor, data.tables, &samples, data.target, data.settings)
}

/// Views by samples: from 1, each view's place in a random order of those that the sample has; else infinite.
fn random_view_ranks(inputs: &Inputs, rng: &mut Rng) -> Matrix {
    let views = inputs.views.len();
    let mut ranks = Matrix::filled(views, inputs.samples(), f32::INFINITY);
    for sample in 0..inputs.samples() {
        let order = random::permutation(views, rng).into_iter().filter(|&view| inputs.has(view, sample));
        for (place, view) in order.enumerate() {
            ranks[(view, sample)] = (place + 1) as f32;
        }
    }
    ranks
}

impl Trial {
    fn new(predictor: &Predictor, data: &Data, samples: &[usize], inputs: &Inputs, rng: &mut Rng) -> Self {
        if samples.is_empty() {
            return Self::default();
        }
        let &Data { tables, target, settings, .. } = data;
        let view_ranks = random_view_ranks(inputs, rng);
        let ensemble = predictor.ensemble(target, settings);
        let (inputs, present) = inputs.tensors(Device::Cpu);
        let encoded = ensemble.encode(&inputs);
        let predict = |present: &Tensor| natural(&ensemble.outputs(&encoded, present), &predictor.origin, &target.kind);
        let latent_mean =
            |present: &Tensor| Matrix::from_tensor(&fuse(settings.fusion, &encoded.experts, present).mean.get(0));

        let mut without = Vec::new();
        let mut latent = vec![latent_mean(&present)];
        for view in 0..tables.len() {
            let alone = only(&present, view);
            without.push(predict(&(&present - &alone)));
            latent.push(latent_mean(&alone));
        }
        let mut limited = Vec::new();
        for most in 1..=tables.len() {
            let kept = view_ranks.map(|rank| f32::from(rank <= most as f32));
            limited.push(predict(&kept.tensor(Device::Cpu)));
        }
        Self { estimates: predictor.estimate(tables, samples, target, settings), without, limited, latent }
    }

    /// `samples` are those of the trial, and all have a label.
    fn cases(&self, data: &Data, samples: &[usize], fold: usize) -> Vec<Case> {
        let mut cases = Vec::new();
        for (row, (estimate, label)) in self.estimates.iter().zip_eq(data.labels_of(samples)).enumerate() {
            let limited = &self.limited[..estimate.views().len()];
            let by_count = limited.iter().map(|values| values.row(row).to_vec()).collect();
            let subject = Some(data.subjects[samples[row]]);
            cases.push(Case { label, fold, subject, alone: estimate.by_view.clone(), by_count });
        }
        cases
    }
}
