//! DeepIMV: prediction from incomplete views (Lee and van der Schaar, AISTATS 2021).
//!
//! ```text
//! q_v(z | x_v) = N(encoder_v(x_v))                for each view that a sample has
//! q(z | x)     ∝ N(0, I) Π_v q_v(z | x_v)         the product of experts
//! loss = E −log predictor(y | z) + β KL(q ‖ N(0, I))
//!        + α Σ_v [ E −log predictor_v(y | z_v) + β KL(q_v ‖ N(0, I)) ]
//! ```
//!
//! The defaults depart from the paper's settings, which `preset = "paper"` restores: principal
//! components and screened features as input ([`front_end`]), small networks with input noise,
//! averaged weights, an ensemble blended with linear models ([`predictor`]), and calibration on the validation samples. Everything is fitted
//! on training samples and chosen on validation samples. Time: O(samples × features) a fold.

mod attribution;
mod baselines;
mod fold;
mod front_end;
mod loss;
pub mod metrics;
mod network;
mod partition;
mod predictor;
mod results;
mod settings;
mod table;
mod target;
mod training;
mod transfer;

pub use attribution::Attribution;
pub use partition::Role;
pub use results::{Assessment, Prediction};
pub use settings::{FrontEndKind, Fusion, Settings};
pub use target::{Kind, Label, Target};

use crate::study::{Entity, Input, Study, Transform, View, limits};
use crate::work::{Cost, Workplace};
use anyhow::Result;
use itertools::Itertools;
use partition::Partition;
use predictor::{Estimate, Predictor};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use table::ViewTable;

#[derive(Clone, Serialize, Deserialize)]
pub struct Model {
    pub settings: Settings,
    pub target: Target,
    pub views: Vec<Schema>,
    /// One for each fold. Together they are the final model.
    predictors: Vec<Predictor>,
    pub predictions: Vec<Prediction>,
    /// On held-out samples of the study that it was trained on.
    pub assessment: Assessment,
}

/// What the model expects of a view.
#[derive(Clone, Serialize, Deserialize)]
pub struct Schema {
    pub name: String,
    pub entity: Entity,
    pub features: Vec<String>,
    pub transform: Transform,
}

/// A checked request to train.
pub struct Task {
    settings: Settings,
    target: Target,
    /// Positions among the study's samples of those that have a view.
    samples: Vec<usize>,
    labels: Vec<Option<Label>>,
    partition: Partition,
    pub notes: Vec<String>,
}

impl Task {
    pub fn new(study: &Study, settings: Settings) -> Result<Self> {
        settings.check()?;
        let mut input = Input::default();
        let (samples, viewless) = table::measured_samples(&study.samples.ids, &study.views.iter().collect_vec());
        input.count("samples with no view, left out", viewless);
        let given =
            settings.split.as_ref().map(|column| partition::given_roles(study, column, &samples)).transpose()?;
        let may_inform =
            |place: usize| given.as_ref().is_none_or(|roles| matches!(roles[place], Role::Train | Role::Val));
        let (target, labels) = target::read(study, &settings, &samples, may_inform, &mut input)?;
        let partition = Partition::new(study, &settings, &samples, &target, &labels, given)?;
        let task = Self { settings, target, samples, labels, partition, notes: input.notes };
        limits::ensure_memory("training", task.cost(study).bytes)?;
        Ok(task)
    }

    /// A rough forecast, from the sizes alone.
    pub fn cost(&self, study: &Study) -> Cost {
        let (cells, folds) =
            (study.views.iter().map(|view| view.values.data().len()).sum::<usize>() as f64, self.partition.folds.len());
        let at_once = folds.min(rayon::current_num_threads()) as f64;
        let bytes =
            3e8 + cells * (12.0 + 12.0 * at_once) + at_once * 8000.0 * (self.samples.len() * study.views.len()) as f64;
        Cost { bytes: bytes as u64, core_seconds: folds as f64 * (0.5 * study.views.len() as f64 + 2e-7 * cells) }
    }

    /// `None` in a shard.
    pub fn train(self, study: &Study, device: tch::Device, work: &dyn Workplace) -> Result<Option<Model>> {
        let ids = self.samples.iter().map(|&s| study.samples.ids[s].as_str()).collect_vec();
        let schema = |view: &View| Schema {
            name: view.name.clone(),
            entity: view.entity,
            features: view.features.clone(),
            transform: view.transform,
        };
        let tables = study
            .views
            .iter()
            .map(|view| ViewTable::new(&view.transform.apply(&view.values), view, &ids))
            .collect_vec();
        let data = fold::Data { tables: &tables, labels: &self.labels, target: &self.target, settings: &self.settings };
        let folds = &self.partition.folds;
        let Some(trained) = work.parts("folds", folds.len(), |f| Ok(fold::train(&data, &folds[f], f, device)))? else {
            return Ok(None);
        };
        let assessment = results::assess(&data, folds, &trained);
        let (predictors, held_out): (Vec<_>, Vec<_>) =
            trained.into_iter().map(|fold| (fold.predictor, fold.estimates)).unzip();
        let views = study.views.iter().map(schema).collect();
        let mut model = Model {
            views,
            predictors,
            predictions: Vec::new(),
            assessment,
            settings: self.settings.clone(),
            target: self.target.clone(),
        };

        let mut estimates = vec![None; ids.len()];
        for (fold, held_out) in folds.iter().zip(held_out) {
            fold.test.iter().zip(held_out).for_each(|(&s, estimate)| estimates[s] = Some(estimate));
        }
        let rest = estimates.iter().positions(Option::is_none).collect_vec();
        rest.iter().zip(model.estimate(&tables, &rest)).for_each(|(&s, estimate)| estimates[s] = Some(estimate));
        let rows = itertools::izip!(ids, estimates.into_iter().flatten(), self.partition.roles, self.labels);
        model.predictions = rows
            .map(|(id, estimate, role, label)| Prediction { sample: id.to_owned(), role, label, estimate })
            .collect();
        Ok(Some(model))
    }
}

impl Model {
    /// The names of the views that a sample had.
    pub fn views_of(&self, prediction: &Prediction) -> Vec<&str> {
        let had = self.views.iter().zip(&prediction.estimate.by_view).filter(|(_, values)| values.is_some());
        had.map(|(view, _)| view.name.as_str()).collect()
    }

    /// The features that matter most, as (view, feature id, attribution).
    pub fn drivers(&self, most: usize) -> Vec<(&Schema, &str, Attribution)> {
        let all = self.views.iter().zip(&self.assessment.attributions).flat_map(|(view, attributions)| {
            view.features.iter().zip(attributions).map(move |(id, &attribution)| (view, id.as_str(), attribution))
        });
        all.filter(|driver| driver.2.importance > 0.0)
            .sorted_by(|a, b| b.2.importance.total_cmp(&a.2.importance))
            .take(most)
            .collect()
    }

    /// By the final model: the mean over the folds.
    fn estimate(&self, tables: &[ViewTable], samples: &[usize]) -> Vec<Estimate> {
        let piece = |samples: &[usize]| {
            let by_fold = self
                .predictors
                .iter()
                .map(|predictor| predictor.estimate(tables, samples, &self.target, &self.settings))
                .collect_vec();
            (0..samples.len())
                .map(|s| Estimate::mean(&by_fold.iter().map(|fold| &fold[s]).collect_vec(), &self.target))
                .collect_vec()
        };
        samples.par_chunks(512).flat_map_iter(piece).collect()
    }
}
