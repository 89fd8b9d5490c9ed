//! Pools the folds' held-out predictions into what a lab wants to know.

use super::attribution::Attribution;
use super::comparison::{self, Method};
use super::fold::{Data, Trained};
use super::metrics::{self, Scored};
use super::partition::Partition;
use super::predictor::Estimate;
use super::{Label, baselines};
use crate::numeric::components::principal_axes;
use crate::numeric::{Matrix, random, stats};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

const MOST_PROJECTED: usize = 600;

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
    /// For each view and feature. Of several classes, towards the class that the feature moves most.
    pub attributions: Vec<Vec<Attribution>>,
    /// The same towards each class, where there are more than two.
    #[serde(default)]
    pub class_attributions: Vec<Vec<Vec<Attribution>>>,
    /// The first fold's held-out samples in the latent space: from all views, then from each alone.
    pub projections: Vec<Vec<(Label, [f32; 2])>>,
    /// (step, validation loss) for each team of each fold.
    pub curves: Vec<Vec<(usize, f32)>>,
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
    group: usize,
    fold: &'a Trained,
    row: usize,
}

impl<'a> Case<'a> {
    fn estimate(&self) -> &'a Estimate {
        &self.fold.test.estimates[self.row]
    }

    fn views(&self) -> usize {
        self.estimate().views().len()
    }
}

pub fn assess(data: &Data, partition: &Partition, trained: &[Trained]) -> Assessment {
    let cases = partition.folds.iter().zip(trained).flat_map(|(samples, fold)| {
        let case = move |(row, &s): (usize, &usize)| {
            Some(Case { label: data.labels[s]?, group: partition.groups[s], fold, row })
        };
        samples.test.iter().enumerate().filter_map(case)
    });
    let cases = cases.collect_vec();
    let target = data.target;
    let views = 0..data.tables.len();
    fn scored<'a>(cases: &[Case<'a>], values: impl Fn(&Case<'a>) -> Option<&'a [f32]>) -> Vec<Scored<'a>> {
        cases.iter().filter_map(|case| Some((case.label, values(case)?))).collect()
    }
    let main = |scored: Vec<Scored>| metrics::main_metric(target, &scored);
    let method = |name: &str, scored: &[Scored]| {
        let values = Matrix::from_rows(target.outputs(), scored.iter().map(|one| one.1));
        Method::new(name, metrics::measure(target, scored), values)
    };
    let labels = cases.iter().map(|case| case.label).collect_vec();
    let ours = scored(&cases, |case| Some(&case.estimate().values));
    let mut methods = vec![method(comparison::OURS, &ours)];
    for (b, name) in baselines::NAMES.iter().enumerate() {
        if *name != baselines::COVARIATES || data.covariates.is_some() {
            methods.push(method(name, &scored(&cases, |case| Some(case.fold.baselines[b].row(case.row)))));
        }
    }
    let groups = cases.iter().map(|case| case.group).collect_vec();
    comparison::add_intervals(&mut methods, &groups, data.settings.seed, |method, rows| {
        metrics::measure(target, &rows.iter().map(|&row| (labels[row], method.values.row(row))).collect_vec())
    });
    let view_count = |v: usize| {
        let exactly = scored(&cases, |case| (case.views() == v + 1).then_some(&case.estimate().values));
        let at_most = scored(&cases, |case| Some(case.fold.test.limited[v].row(case.row)));
        ViewCount {
            views: v + 1,
            samples_with_exactly: exactly.len(),
            with_exactly: main(exactly),
            with_at_most: main(at_most),
        }
    };
    let view_worth = |v: usize| {
        let alone = scored(&cases, |case| case.estimate().by_view[v].as_deref());
        let can_spare = |case: &Case| case.estimate().by_view[v].is_some() && case.views() > 1;
        let with = main(scored(&cases, |case| can_spare(case).then_some(&case.estimate().values)));
        let without = main(scored(&cases, |case| can_spare(case).then(|| case.fold.test.without[v].row(case.row))));
        let loss_without = with.zip(without).map(|(with, without)| with - without);
        ViewWorth {
            samples: alone.len(),
            information: metrics::information(target, &alone),
            alone: main(alone),
            loss_without,
        }
    };
    let directions = 0..trained[0].attributions.len();
    let mut by_direction = directions.map(|direction| mean_attributions(trained, direction)).collect_vec();
    let attributions = if by_direction.len() > 1 { strongest(&by_direction) } else { by_direction.remove(0) };
    Assessment {
        labels,
        information: metrics::information(target, &ours),
        methods,
        by_view_count: views.clone().map(view_count).collect(),
        views: views.map(view_worth).collect(),
        attributions,
        class_attributions: by_direction,
        projections: project(&cases.iter().filter(|case| std::ptr::eq(case.fold, &trained[0])).collect_vec()),
        curves: trained.iter().flat_map(|fold| &fold.predictor.teams).map(|team| team.curve.clone()).collect(),
    }
}

/// Over the folds, for each view and feature.
fn mean_attributions(trained: &[Trained], direction: usize) -> Vec<Vec<Attribution>> {
    let mut means = trained[0].attributions[direction].clone();
    for (v, view) in means.iter_mut().enumerate() {
        for (feature, mean) in view.iter_mut().enumerate() {
            let of_folds = || trained.iter().map(|fold| fold.attributions[direction][v][feature]);
            mean.importance = stats::mean(of_folds().map(|one| one.importance));
            mean.slope = stats::mean(of_folds().map(|one| one.slope));
        }
    }
    means
}

/// Each feature's attribution towards the class that it moves most.
fn strongest(by_class: &[Vec<Vec<Attribution>>]) -> Vec<Vec<Attribution>> {
    let mut best = by_class[0].clone();
    for class in &by_class[1..] {
        for (kept, other) in best.iter_mut().flatten().zip(class.iter().flatten()) {
            if other.importance > kept.importance {
                *kept = *other;
            }
        }
    }
    best
}

/// Onto the first two principal components of the posterior from all views, as in the paper's Figure 2.
fn project(cases: &[&Case]) -> Vec<Vec<(Label, [f32; 2])>> {
    let Some(first) = cases.first() else { return Vec::new() };
    let latent = &first.fold.test.latent;
    let rng = &mut random::stream(0, "projection", 0);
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
