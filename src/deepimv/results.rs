//! Pools the folds' held-out predictions into what a lab wants to know.

use super::attribution::Attribution;
use super::fold::{Data, Trained};
use super::metrics::{self, Metrics, Scored};
use super::partition::Fold;
use super::predictor::Estimate;
use super::{Label, Role, Target, baselines};
use crate::numeric::components::principal_axes;
use crate::numeric::{Matrix, random, stats};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

const MOST_PROJECTED: usize = 600;

#[derive(Clone, Serialize, Deserialize)]
pub struct Prediction {
    pub sample: String,
    pub role: Role,
    pub label: Option<Label>,
    pub estimate: Estimate,
}

impl Prediction {
    /// The likeliest class, the number, or the log hazard ratio.
    pub fn value(&self, target: &Target) -> Value {
        target
            .classes()
            .get(self.estimate.likeliest())
            .cloned()
            .unwrap_or_else(|| crate::numeric::decimal(self.estimate.values[0]).into())
    }

    /// Of the positive class of two, or the likeliest of more.
    pub fn probability(&self, target: &Target) -> Option<f32> {
        (target.outputs() > 1).then(|| self.estimate.values[self.estimate.headline(target)])
    }

    /// The range of the headline value over the sample's views, each taken alone.
    pub fn disagreement(&self, target: &Target) -> f32 {
        let alone = self.estimate.by_view.iter().flatten().map(|values| values[self.estimate.headline(target)]);
        alone.minmax().into_option().map_or(0.0, |(lowest, highest)| highest - lowest)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Assessment {
    /// Of the held-out samples that have one.
    pub labels: Vec<Label>,
    /// DeepIMV, then the baselines.
    pub methods: Vec<Method>,
    pub by_view_count: Vec<ViewCount>,
    pub views: Vec<ViewWorth>,
    /// I(Y; Z) in nats.
    pub information: Option<f64>,
    pub attributions: Vec<Vec<Attribution>>,
    /// The first fold's held-out samples in the latent space: from all views, then from each alone.
    pub projections: Vec<Vec<(Label, [f32; 2])>>,
    /// (step, validation loss) for each team of each fold.
    pub curves: Vec<Vec<(usize, f32)>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Method {
    pub name: String,
    pub metrics: Metrics,
    /// A row for each of `labels`.
    pub values: Matrix,
}

/// The main metric by number of views.
#[derive(Clone, Serialize, Deserialize)]
pub struct ViewCount {
    pub views: usize,
    pub samples_with_exactly: usize,
    pub with_exactly: Option<f64>,
    /// All held-out samples, each cut down to at most this many views, as in the paper's Table 2.
    pub with_at_most: Option<f64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ViewWorth {
    pub samples: usize,
    /// I(Y; Z_v) in nats, as in the paper's Table 5.
    pub information: Option<f64>,
    pub alone: Option<f64>,
    /// The fall in the main metric without the view, among samples that have it and another.
    pub loss_without: Option<f64>,
}

/// A labelled held-out sample.
struct Case<'a> {
    label: Label,
    fold: &'a Trained,
    row: usize,
}

impl<'a> Case<'a> {
    fn estimate(&self) -> &'a Estimate {
        &self.fold.estimates[self.row]
    }

    fn views(&self) -> usize {
        self.estimate().by_view.iter().flatten().count()
    }
}

pub fn assess(data: &Data, folds: &[Fold], trained: &[Trained]) -> Assessment {
    let cases = folds.iter().zip(trained).flat_map(|(samples, fold)| {
        samples.test.iter().enumerate().filter_map(move |(row, &s)| Some(Case { label: data.labels[s]?, fold, row }))
    });
    let (cases, target, views) = (cases.collect_vec(), data.target, 0..data.tables.len());
    fn scored<'a>(cases: &[Case<'a>], values: impl Fn(&Case<'a>) -> Option<&'a [f32]>) -> Vec<Scored<'a>> {
        cases.iter().filter_map(|case| Some((case.label, values(case)?))).collect()
    }
    let main = |scored: Vec<Scored>| metrics::main_metric(target, &scored);
    let method = |name: &str, scored: Vec<Scored>| Method {
        name: name.to_owned(),
        metrics: metrics::measure(target, &scored),
        values: Matrix::from_rows(target.outputs(), scored.iter().map(|one| one.1)),
    };
    let ours = scored(&cases, |case| Some(&case.estimate().values));
    let others = baselines::NAMES
        .iter()
        .enumerate()
        .map(|(b, name)| method(name, scored(&cases, |case| Some(case.fold.baselines[b].row(case.row)))));
    let view_count = |v: usize| {
        let exactly = scored(&cases, |case| (case.views() == v + 1).then_some(&case.estimate().values));
        let at_most = scored(&cases, |case| Some(case.fold.limited[v].row(case.row)));
        ViewCount {
            views: v + 1,
            samples_with_exactly: exactly.len(),
            with_exactly: main(exactly),
            with_at_most: main(at_most),
        }
    };
    let view_worth = |v: usize| {
        let (alone, can_spare) = (scored(&cases, |case| case.estimate().by_view[v].as_deref()), |case: &Case| {
            case.estimate().by_view[v].is_some() && case.views() > 1
        });
        let with = main(scored(&cases, |case| can_spare(case).then_some(&case.estimate().values)));
        let without = main(scored(&cases, |case| can_spare(case).then(|| case.fold.without[v].row(case.row))));
        let loss_without = with.zip(without).map(|(with, without)| with - without);
        ViewWorth {
            samples: alone.len(),
            information: metrics::information(target, &alone),
            alone: main(alone),
            loss_without,
        }
    };
    let mean_attribution = |v: usize, feature: usize| {
        let mean = |part: fn(&Attribution) -> f32| {
            stats::mean(trained.iter().map(|fold| part(&fold.attributions[v][feature])))
        };
        Attribution { importance: mean(|one| one.importance), slope: mean(|one| one.slope) }
    };
    Assessment {
        labels: cases.iter().map(|case| case.label).collect(),
        information: metrics::information(target, &ours),
        methods: std::iter::once(method("DeepIMV", ours)).chain(others).collect(),
        by_view_count: views.clone().map(view_count).collect(),
        views: views.clone().map(view_worth).collect(),
        attributions: views
            .map(|v| (0..data.tables[v].values.width()).map(|feature| mean_attribution(v, feature)).collect())
            .collect(),
        projections: project(&cases.iter().filter(|case| std::ptr::eq(case.fold, &trained[0])).collect_vec()),
        curves: trained.iter().flat_map(|fold| &fold.predictor.teams).map(|team| team.curve.clone()).collect(),
    }
}

/// Onto the first two principal components of the posterior from all views, as in the paper's Figure 2.
fn project(cases: &[&Case]) -> Vec<Vec<(Label, [f32; 2])>> {
    let Some(first) = cases.first() else { return Vec::new() };
    let (latent, rng) = (&first.fold.latent, &mut random::stream(0, "projection", 0));
    let cases = random::subset(cases.len(), MOST_PROJECTED, rng).into_iter().map(|place| cases[place]).collect_vec();
    let centres = (0..latent[0].width()).map(|j| stats::mean(latent[0].column(j))).collect_vec();
    let centred = |latent: &Matrix| Matrix::from_fn(latent.height(), centres.len(), |i, j| latent[(i, j)] - centres[j]);
    let axes = principal_axes(&centred(&latent[0]), 2, rng);
    let of_pattern = |(pattern, latent): (usize, &Matrix)| {
        let points = centred(latent).dots(&axes);
        let shown = cases.iter().filter(|case| pattern == 0 || case.estimate().by_view[pattern - 1].is_some());
        shown
            .map(|case| (case.label, [0, 1].map(|axis| points.row(case.row).get(axis).copied().unwrap_or(0.0))))
            .collect()
    };
    latent.iter().enumerate().map(of_pattern).collect()
}
