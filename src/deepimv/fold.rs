//! Everything that is fitted on one fold, and what it says of that fold's held-out samples.

use super::attribution::{self, Attribution, Explanation};
use super::baselines::{self, natural};
use super::conformal::Case;
use super::front_end::FrontEnd;
use super::loss::{self, Origin};
use super::network::fuse;
use super::partition::Fold;
use super::predictor::{Estimate, Predictor, inputs, only};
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
    pub target: &'a Target,
    pub settings: &'a Settings,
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
    let labels_of = |samples: &[usize]| samples.iter().filter_map(|&s| data.labels[s]).collect_vec();
    let origin = Origin::of(target, &labels_of(&fold.train));
    let signals = loss::signals(target, &labels_of(&fold.train));
    let front_ends = front_ends(tables, &fold.train, &signals, settings, index);
    let examples = |samples: &[usize]| Examples {
        inputs: inputs(&front_ends, tables, samples),
        labels: labels_of(samples),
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
    let fit_baselines = || match fold.test.is_empty() {
        true => Vec::new(),
        false => baselines::predict(&predictor.linear, &train, &validation, &test_inputs, data.covariates),
    };
    let (baselines, test) = rayon::join(fit_baselines, || trial(&fold.test, &test_inputs));
    // The test labels of a given split must shape nothing, so its validation samples serve.
    let gather_cases = || match settings.split {
        Some(_) => trial(&fold.validation, &validation.inputs).cases(&validation.labels, index),
        None => test.cases(&labels_of(&fold.test), index),
    };
    let attribute = || {
        let held_out = if fold.test.is_empty() { &fold.validation } else { &fold.test };
        let places = random::subset(held_out.len(), attribution::MOST_SAMPLES, &mut stream("attributions", 0));
        let samples = places.into_iter().map(|place| held_out[place]).collect_vec();
        attribution::attribute(&predictor, tables, &samples, target, settings)
    };
    let (cases, attributions) = rayon::join(gather_cases, attribute);
    let alone = std::slice::from_ref(&predictor);
    let explanations = attribution::explain(alone, tables, &fold.test, &test.estimates, target, settings);
    Ok(Trained { predictor, test, baselines, explanations, cases, attributions })
}

impl Trial {
    fn new(predictor: &Predictor, data: &Data, samples: &[usize], inputs: &Inputs, rng: &mut Rng) -> Self {
        if samples.is_empty() {
            return Self::default();
        }
        let &Data { tables, target, settings, .. } = data;
        let views = 0..tables.len();
        // Each sample's views in a random order.
        let mut places = Matrix::filled(tables.len(), samples.len(), f32::INFINITY);
        for s in 0..samples.len() {
            let order = random::permutation(tables.len(), rng).into_iter().filter(|&v| inputs.present[(v, s)] > 0.0);
            order.enumerate().for_each(|(place, v)| places[(v, s)] = place as f32);
        }
        let up_to = |last: usize| places.map(|place| f32::from(place <= last as f32)).tensor(Device::Cpu);

        let ensemble = predictor.ensemble(target, settings);
        let (inputs, present) = inputs.tensors(Device::Cpu);
        let encoded = ensemble.encode(&inputs);
        let given = |present: Tensor| natural(&ensemble.outputs(&encoded, &present), &predictor.origin, &target.kind);
        let latent =
            |present: Tensor| Matrix::from_tensor(&fuse(settings.fusion, &encoded.experts, &present).mean.get(0));
        let patterns = std::iter::once(present.copy()).chain(views.clone().map(|v| only(&present, v)));
        Self {
            estimates: predictor.estimate(tables, samples, target, settings),
            without: views.clone().map(|v| given(&present - only(&present, v))).collect(),
            limited: views.map(|last| given(up_to(last))).collect(),
            latent: patterns.map(latent).collect(),
        }
    }

    /// `labels` has one for each sample.
    fn cases(&self, labels: &[Label], fold: usize) -> Vec<Case> {
        let case = |(row, (estimate, &label)): (usize, (&Estimate, &Label))| {
            let by_count = self.limited[..estimate.views().len()].iter().map(|values| values.row(row).to_vec());
            Case { label, fold, alone: estimate.by_view.clone(), by_count: by_count.collect() }
        };
        self.estimates.iter().zip_eq(labels).enumerate().map(case).collect()
    }
}
