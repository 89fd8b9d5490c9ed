//! Everything that is fitted on one fold, and what it says of that fold's held-out samples.

use super::attribution::{self, Attribution};
use super::baselines::{self, natural};
use super::front_end::FrontEnd;
use super::loss::{self, Origin};
use super::network::fuse;
use super::partition::Fold;
use super::predictor::{Estimate, Predictor, inputs, only};
use super::table::ViewTable;
use super::training::{self, Examples, Inputs};
use super::{Label, Settings, Target};
use crate::numeric::{Matrix, random};
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tch::{Device, Tensor};

/// Members are trained in this many batches, which can run side by side.
const TEAMS: usize = 2;

pub struct Data<'a> {
    pub tables: &'a [ViewTable],
    pub labels: &'a [Option<Label>],
    pub target: &'a Target,
    pub settings: &'a Settings,
}

#[derive(Serialize, Deserialize)]
pub struct Trained {
    pub predictor: Predictor,
    /// These and the matrices follow the fold's test samples.
    pub estimates: Vec<Estimate>,
    pub baselines: Vec<Matrix>,
    /// With each view left out.
    pub without: Vec<Matrix>,
    /// With at most 1, 2, ... of each sample's views, drawn at random.
    pub limited: Vec<Matrix>,
    /// The first member's joint posterior mean: from all views, then from each alone.
    pub latent: Vec<Matrix>,
    pub attributions: Vec<Vec<Attribution>>,
}

pub fn train(data: &Data, fold: &Fold, index: usize, device: Device) -> Trained {
    let &Data { tables, target, settings, .. } = data;
    let stream = |purpose: &str, item: usize| random::stream(settings.seed, &format!("fold {index} {purpose}"), item);
    let labels_of = |samples: &[usize]| samples.iter().filter_map(|&s| data.labels[s]).collect_vec();
    let (origin, signals) =
        (Origin::of(target, &labels_of(&fold.train)), loss::signals(target, &labels_of(&fold.train)));
    let fit_front = |(v, table)| FrontEnd::fit(table, &fold.train, &signals, settings, &mut stream("front end", v));
    let front_ends: Vec<FrontEnd> = tables.par_iter().enumerate().with_max_len(1).map(fit_front).collect();
    let examples = |samples: &[usize]| Examples {
        inputs: inputs(&front_ends, tables, samples),
        labels: labels_of(samples),
        target,
        origin: &origin,
    };
    let (train, validation, test) =
        (examples(&fold.train), examples(&fold.validation), inputs(&front_ends, tables, &fold.test));

    let team = |t: usize| {
        training::train(
            &train,
            &validation,
            settings,
            (settings.members - t).div_ceil(TEAMS),
            device,
            stream("team", t),
        )
    };
    let teams = (0..TEAMS.min(settings.members)).into_par_iter().with_max_len(1).map(team).collect();
    let predictor = Predictor::new(front_ends, teams, &train, &validation, settings);

    let explained = if fold.test.is_empty() { &fold.validation } else { &fold.test };
    let explained = random::subset(explained.len(), attribution::MOST_SAMPLES, &mut stream("attributions", 0))
        .iter()
        .map(|&place| explained[place])
        .collect_vec();
    let attributions = attribution::attribute(&predictor, tables, &explained, target, settings);
    let linear = predictor.linear.clone();
    let mut trained = Trained {
        predictor,
        estimates: Vec::new(),
        baselines: Vec::new(),
        without: Vec::new(),
        limited: Vec::new(),
        latent: Vec::new(),
        attributions,
    };
    if !fold.test.is_empty() {
        trained.baselines = rayon::join(
            || baselines::predict(&linear, &train, &validation, &test),
            || trained.try_fewer_views(data, fold, &test, &mut stream("masks", 0)),
        )
        .0;
    }
    trained
}

impl Trained {
    fn try_fewer_views(&mut self, data: &Data, fold: &Fold, test: &Inputs, rng: &mut random::Rng) {
        let (&Data { tables, target, settings, .. }, predictor) = (data, &self.predictor);
        self.estimates = predictor.estimate(tables, &fold.test, target, settings);
        let (ensemble, (inputs, present), views) =
            (predictor.ensemble(target, settings), test.tensors(Device::Cpu), 0..tables.len());
        let encoded = ensemble.encode(&inputs);
        let given = |present: Tensor| natural(&ensemble.outputs(&encoded, &present), &predictor.origin, &target.kind);
        self.without = views.clone().map(|v| given(&present - only(&present, v))).collect();
        let mut places = Matrix::filled(tables.len(), test.samples(), f32::INFINITY);
        for s in 0..test.samples() {
            let order = random::permutation(tables.len(), rng).into_iter().filter(|&v| test.present[(v, s)] > 0.0);
            order.enumerate().for_each(|(place, v)| places[(v, s)] = place as f32);
        }
        self.limited = views
            .clone()
            .map(|most| given(places.map(|place| f32::from(place <= most as f32)).tensor(Device::Cpu)))
            .collect();
        let patterns = std::iter::once(present.copy()).chain(views.map(|v| only(&present, v)));
        self.latent = patterns
            .map(|present| Matrix::from_tensor(&fuse(settings.fusion, &encoded.experts, &present).mean.get(0)))
            .collect();
    }
}
