//! Everything that is fitted on one fold, and what it says of that fold's held-out samples.

use super::attribution::{self, Attribution};
use super::baselines::{self, natural};
use super::front_end::FrontEnd;
use super::loss::{self, Origin};
use super::network::{Network, fuse};
use super::partition::Fold;
use super::table::ViewTable;
use super::target::Kind;
use super::training::{self, Examples, Inputs, Team};
use super::{Label, Settings, Target};
use crate::numeric::parameters::Gaussian;
use crate::numeric::{Matrix, random, stats};
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tch::{Device, Tensor};

/// Members are trained in this many batches, which can run side by side.
const TEAMS: usize = 2;
const DRAWS: usize = 10;

pub struct Data<'a> {
    pub tables: &'a [ViewTable],
    pub labels: &'a [Option<Label>],
    pub target: &'a Target,
    pub settings: &'a Settings,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Predictor {
    pub front_ends: Vec<FrontEnd>,
    pub teams: Vec<Team>,
    origin: Origin,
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

pub fn presence(tables: &[ViewTable], samples: &[usize]) -> Matrix {
    Matrix::from_fn(tables.len(), samples.len(), |v, place| f32::from(tables[v].has(samples[place])))
}

fn inputs(front_ends: &[FrontEnd], tables: &[ViewTable], samples: &[usize]) -> Inputs {
    let views = front_ends.par_iter().zip(tables).map(|(front, table)| front.inputs(table, samples)).collect();
    Inputs { views, present: presence(tables, samples) }
}

/// All of a predictor's members as one batch.
pub struct Ensemble<'a> {
    predictor: &'a Predictor,
    network: Network<'a>,
    weights: Vec<Tensor>,
}

impl Ensemble<'_> {
    pub fn encode(&self, inputs: &Tensor) -> Gaussian {
        self.network.encode(&self.weights, inputs, None)
    }

    fn calibrated(&self, outputs: Tensor) -> Tensor {
        outputs * f64::from(self.predictor.scale) + Tensor::from_slice(&self.predictor.shift)
    }

    /// `[S, outputs]`, calibrated.
    pub fn outputs(&self, experts: &Gaussian, present: &Tensor) -> Tensor {
        self.calibrated(self.network.outputs(&self.weights, experts, present).mean_dim(0, false, None))
    }
}

/// Keeps one view of `[V, S]`.
fn only(present: &Tensor, view: usize) -> Tensor {
    present * Matrix::from_fn(present.size()[0] as usize, 1, |v, _| f32::from(v == view)).tensor(Device::Cpu)
}

impl Predictor {
    pub fn ensemble<'a>(&'a self, target: &Target, settings: &'a Settings) -> Ensemble<'a> {
        let network = |members| Network::new(settings, members, self.front_ends.len(), target.outputs());
        let teams = self
            .teams
            .iter()
            .map(|team| network(team.members).layout.split(&Tensor::from_slice(team.weights.data())))
            .collect_vec();
        let weights = (0..teams[0].len())
            .map(|slot| Tensor::cat(&teams.iter().map(|team| &team[slot]).collect_vec(), 0))
            .collect();
        Ensemble { predictor: self, network: network(settings.members), weights }
    }

    /// Platt scaling by grid search, held near no change as firmly as by a few samples.
    fn calibrate(&mut self, train: &Examples, validation: &Examples, settings: &Settings) {
        let outputs = |examples: &Examples| {
            let (ensemble, (inputs, present)) =
                (self.ensemble(examples.target, settings), examples.inputs.tensors(Device::Cpu));
            (ensemble.outputs(&ensemble.encode(&inputs), &present), present.get(0).ones_like())
        };
        let ((checked, everyone), labels) = (outputs(validation), validation.batch(&validation.all(), Device::Cpu));
        // Only differences between risks are learnt, so each fold's are centred to make them comparable.
        let centre =
            matches!(train.target.kind, Kind::Survival).then(|| outputs(train).0.mean(None).double_value(&[]) as f32);
        let shift_of = |shift: f32| {
            (0..self.shift.len()).map(|k| if self.shift.len() == 2 && k == 1 { shift } else { 0.0 }).collect_vec()
        };
        let loss = |scale: f32, shift: f32| {
            labels
                .loss(&(&checked * f64::from(scale) + Tensor::from_slice(&shift_of(shift))), &everyone)
                .double_value(&[]) as f32
        };
        let cost = |scale: f32, shift: f32| {
            loss(scale, shift) * validation.labels.len() as f32 + (scale - 1.0).powi(2) + 4.0 * shift * shift
        };
        let best = |choices: &mut dyn Iterator<Item = f32>, cost: &dyn Fn(f32) -> f32| {
            choices.map(|x| (cost(x), x)).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |best| best.1)
        };
        let (mut scale, mut shift) = (1.0, 0.0);
        for _ in 0..2 {
            scale = best(&mut (-30..=10).map(|step| 1.1f32.powi(step)), &|scale| cost(scale, shift));
            shift = best(&mut (-15..=15).map(|step| 0.07 * step as f32), &|shift| cost(scale, shift));
        }
        let residual_variance = if matches!(train.target.kind, Kind::Number) {
            2.0 * loss(scale, shift) * self.origin.unit.powi(2)
        } else {
            0.0
        };
        (self.scale, self.residual_variance, self.shift) =
            (scale, residual_variance, centre.map_or(shift_of(shift), |centre| vec![-scale * centre]));
    }

    pub fn estimate(
        &self,
        tables: &[ViewTable],
        samples: &[usize],
        target: &Target,
        settings: &Settings,
    ) -> Vec<Estimate> {
        let (ensemble, (inputs, present)) =
            (self.ensemble(target, settings), inputs(&self.front_ends, tables, samples).tensors(Device::Cpu));
        let (experts, natural) =
            (ensemble.encode(&inputs), |outputs: Tensor| natural(&outputs, &self.origin, &target.kind));
        let values = natural(ensemble.outputs(&experts, &present));
        let by_view = (0..tables.len()).map(|v| natural(ensemble.outputs(&experts, &only(&present, v)))).collect_vec();
        // Every sample gets the same draws, so that none depends on which others are predicted.
        let (joint, noise) = (
            fuse(settings.fusion, &experts, &present),
            random::normal_matrix(DRAWS, settings.latent, &mut random::stream(settings.seed, "draws", 0)),
        );
        let draw = |noise: &[f32]| {
            natural(ensemble.calibrated(
                ensemble.network.predict_jointly(&ensemble.weights, &joint.draw(&Tensor::from_slice(noise))),
            ))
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
    let mut predictor = Predictor {
        front_ends,
        teams,
        origin: origin.clone(),
        scale: 1.0,
        shift: vec![0.0; target.outputs()],
        residual_variance: 0.0,
    };
    predictor.calibrate(&train, &validation, settings);

    let explained = if fold.test.is_empty() { &fold.validation } else { &fold.test };
    let explained = random::subset(explained.len(), attribution::MOST_SAMPLES, &mut stream("attributions", 0))
        .iter()
        .map(|&place| explained[place])
        .collect_vec();
    let attributions = attribution::attribute(&predictor, tables, &explained, target, settings);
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
            || baselines::predict(&train, &validation, &test),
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
        let experts = ensemble.encode(&inputs);
        let given = |present: Tensor| natural(&ensemble.outputs(&experts, &present), &predictor.origin, &target.kind);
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
            .map(|present| Matrix::from_tensor(&fuse(settings.fusion, &experts, &present).mean.get(0)))
            .collect();
    }
}
