//! One model of every feature of a view, such as the responses of a drug screen.
//!
//! The networks share one latent space among all targets, and a missing value adds nothing to their
//! loss. They are blended with a linear model on all features ([`regression`]). The folds give the
//! labelled samples their predictions, and the final model is fitted once more, on all of them.

mod fit;
mod quality;
mod reaches;
mod regression;
mod responses;

pub use quality::{Quality, USEFUL_CORRELATION};
pub(super) use responses::Responses;

use super::comparison::{self, Method};
use super::drivers::Driver;
use super::partition::{Fold, Partition};
use super::schema::Cohort;
use super::task::Plan;
use super::{Role, Schema, Settings};
use crate::numeric::Matrix;
use crate::study::Entity;
use crate::work::Work;
use anyhow::Result;
use fit::{Predictor, Trained};
use itertools::Itertools;
use quality::Agreement;
use reaches::Reaches;
use serde::{Deserialize, Serialize};

/// Samples that are predicted at a time.
const PIECE: usize = 1024;

#[derive(Clone, Serialize, Deserialize)]
pub struct Screen {
    pub settings: Settings,
    /// The view that is predicted.
    pub view: String,
    pub entity: Entity,
    pub targets: Vec<ScreenTarget>,
    /// The inputs.
    pub views: Vec<Schema>,
    predictor: Predictor,
    reaches: Reaches,
    pub profiles: Vec<Profile>,
    /// DeepIMV, then the baselines, on held-out samples of the study that it was trained on.
    pub methods: Vec<Method>,
    pub held_out: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ScreenTarget {
    pub id: String,
    /// Among the training samples.
    pub mean: f32,
    pub deviation: f32,
    pub quality: Quality,
    pub drivers: Vec<Driver>,
}

impl ScreenTarget {
    /// Makes the values of different targets comparable.
    pub fn standard_score(&self, value: f32) -> Option<f32> {
        (self.deviation > 0.0).then(|| (value - self.mean) / self.deviation)
    }
}

/// What is predicted of one sample. Its numbers follow the targets, and are NaN where there is none.
#[derive(Clone, Serialize, Deserialize)]
pub struct Profile {
    pub sample: String,
    pub role: Role,
    pub views: Vec<usize>,
    /// The views in which the sample lies far from the training samples.
    pub unusual: Vec<usize>,
    pub values: Vec<f32>,
    /// How far the conformal interval reaches to each side.
    pub reaches: Vec<f32>,
    pub observed: Vec<f32>,
}

impl Profile {
    fn new(cohort: &Cohort, sample: usize, values: &[f32], reaches: &Reaches) -> Self {
        let views = cohort.tables.iter().positions(|table| table.has(sample)).collect_vec();
        Self {
            sample: cohort.ids[sample].clone(),
            role: Role::New,
            reaches: reaches.of(&views).to_vec(),
            views,
            unusual: cohort.unusual[sample].clone(),
            values: values.to_vec(),
            observed: vec![f32::NAN; values.len()],
        }
    }
}

impl Screen {
    /// `None` in a shard.
    pub(super) fn train(
        plan: Plan,
        cohort: &Cohort,
        responses: &Responses,
        device: tch::Device,
        work: Work,
    ) -> Result<Option<Self>> {
        let Plan { settings, views, mut partition } = plan;
        if settings.split.is_none() {
            let Fold { train, validation, test } = &partition.folds[0];
            let train = train.iter().merge(test).copied().collect();
            partition.folds.push(Fold { train, validation: validation.clone(), test: Vec::new() });
        }
        let folds = &partition.folds;
        let covariates = views.iter().position(Schema::is_covariates);
        let data = fit::Data { tables: &cohort.tables, covariates, responses: &responses.values, settings: &settings };
        let train = |f: usize| fit::train(&data, &folds[f], f, f + 1 == folds.len(), device);
        let Some(mut trained) = work.parts("folds", folds.len(), train)? else { return Ok(None) };
        let (predictor, drivers) =
            trained.last_mut().and_then(|last| last.kept.take()).expect("the last fold is final");

        let Assessed { methods, qualities, held_out } = assess(&trained, &partition, responses, settings.seed);
        let targets = qualities.into_iter().zip(drivers).enumerate().map(|(t, (quality, drivers))| ScreenTarget {
            id: responses.targets[t].clone(),
            mean: predictor.means[t],
            deviation: predictor.deviations[t],
            quality,
            drivers,
        });
        let reaches = |without_fold: Option<usize>| {
            let others = trained.iter().enumerate().filter(|(f, _)| Some(*f) != without_fold);
            Reaches::new(&others.map(|(_, fold)| &fold.trial).collect_vec(), &responses.values, &cohort.tables)
        };
        let mut screen = Self {
            view: responses.view.clone(),
            entity: responses.entity,
            targets: targets.collect(),
            reaches: reaches(None),
            profiles: Vec::new(),
            settings,
            views,
            predictor,
            methods,
            held_out,
        };

        screen.apply(cohort);
        for (f, fold) in folds.iter().enumerate().filter(|_| screen.settings.split.is_none()) {
            // An out-of-fold sample's bounds come from the other folds.
            let reaches = reaches(Some(f));
            for (&s, values) in fold.test.iter().zip(trained[f].test.rows()) {
                screen.profiles[s] = Profile::new(cohort, s, values, &reaches);
            }
        }
        for (profile, role, observed) in
            itertools::izip!(&mut screen.profiles, partition.roles, responses.values.rows())
        {
            profile.role = role;
            profile.observed = observed.to_vec();
        }
        Ok(Some(screen))
    }

    /// Replaces the predictions by the final model's for a cohort.
    pub(super) fn apply(&mut self, cohort: &Cohort) {
        self.profiles.clear();
        for samples in (0..cohort.ids.len()).collect_vec().chunks(PIECE) {
            let predicted = self.predictor.predict(&cohort.tables, samples, None, &self.settings);
            let profiles =
                samples.iter().zip(predicted.rows()).map(|(&s, values)| Profile::new(cohort, s, values, &self.reaches));
            self.profiles.extend(profiles);
        }
    }

    /// (step, validation loss) for each team of the final model.
    pub fn curves(&self) -> Vec<&[(usize, f32)]> {
        self.predictor.teams.iter().map(|team| &team.curve[..]).collect()
    }

    /// The best predicted first.
    pub fn ranked_targets(&self) -> Vec<&ScreenTarget> {
        let correlation = |target: &ScreenTarget| target.quality.correlation.unwrap_or(f64::NEG_INFINITY);
        self.targets.iter().sorted_by(|a, b| correlation(b).total_cmp(&correlation(a))).collect()
    }
}

struct Assessed {
    methods: Vec<Method>,
    qualities: Vec<Quality>,
    held_out: usize,
}

/// Pools the folds' held-out predictions.
fn assess(trained: &[Trained], partition: &Partition, responses: &Responses, seed: u64) -> Assessed {
    let tested = partition.folds.iter().flat_map(|fold| &fold.test).copied().collect_vec();
    let labelled = tested.iter().positions(|&s| responses.is_labelled(s)).collect_vec();
    let observed = responses.values.select_rows(&tested).select_rows(&labelled);
    let groups = labelled.iter().map(|&row| partition.groups[tested[row]]).collect_vec();
    let everyone = (0..labelled.len()).collect_vec();
    let method = |name: &str, of_fold: &dyn Fn(&Trained) -> &Matrix| {
        let pooled = Matrix::from_rows(observed.width(), trained.iter().flat_map(|fold| of_fold(fold).rows()));
        let values = pooled.select_rows(&labelled);
        Method::new(name, quality::measure(&Agreement::of(&observed, &values, &everyone)), values)
    };
    let mut methods = vec![method(comparison::OURS, &|fold| &fold.test)];
    for (b, (name, _)) in trained[0].baselines.iter().enumerate() {
        methods.push(method(name, &|fold| &fold.baselines[b].1));
    }
    comparison::add_intervals(&mut methods, &groups, seed, |method, rows| {
        quality::measure(&Agreement::of(&observed, &method.values, rows))
    });

    let agreements = methods.iter().map(|method| Agreement::of(&observed, &method.values, &everyone)).collect_vec();
    let quality = |t: usize| {
        let independent =
            groups.iter().zip(observed.column(t)).filter(|(_, y)| !y.is_nan()).unique_by(|(group, _)| **group);
        let baselines = agreements[1..].iter().map(|baseline| baseline[t].correlation());
        Quality::new(&agreements[0][t], independent.count(), baselines.collect())
    };
    // The profiles hold the predictions, and nothing reads the baselines' again.
    methods.iter_mut().for_each(|method| method.values = Matrix::default());
    Assessed { qualities: (0..observed.width()).map(quality).collect(), methods, held_out: labelled.len() }
}
