//! What the page needs of a DeepIMV run: the points of its curves, and its samples.
//!
//! No curve is thinned: every corner and every held-out sample is drawn.

mod methods;

use super::Content;
use crate::deepimv::survival::kaplan_meier;
use crate::deepimv::{Kind, Label, Method, Model, Prediction, Screen, Single, view_names};
use crate::export::predictions::{cells, columns, explanation};
use crate::numeric::{Matrix, decimal, stats};
use crate::run::Run;
use itertools::Itertools;
use serde_json::{Value, json};
use std::ops::Range;

/// A share of fewer forecasts says too little to be drawn.
const FEWEST_IN_BIN: usize = 5;
/// From this many forecasts on, calibration is shown in tenths and not in fifths.
const MANY_FORECASTS: usize = 500;
/// The page holds this many samples, or predictions of a screen, at most, and says so.
const MOST_SAMPLES: usize = 10_000;
const MOST_SCREEN_VALUES: usize = 500_000;
/// A page needs no more, and is half the size for it.
const DIGITS: usize = 4;

type Curve = Vec<[f32; 2]>;

/// The probability that a sample was given for one class.
struct Forecast {
    probability: f32,
    came_true: bool,
}

/// The likeliest first.
fn forecasts(labels: &[Label], values: &Matrix, classes: Range<usize>) -> Vec<Forecast> {
    let all = labels.iter().zip(values.rows()).cartesian_product(classes);
    let all = all.map(|((label, p), class)| Forecast { probability: p[class], came_true: label.class() == class });
    all.sorted_by(|a, b| b.probability.total_cmp(&a.probability)).collect()
}

fn roc(forecasts: &[Forecast]) -> Curve {
    let count = |some: &[Forecast], outcome: bool| some.iter().filter(|one| one.came_true == outcome).count() as f32;
    let mut corners: Curve = vec![[0.0, 0.0]];
    for tie in forecasts.chunk_by(|a, b| a.probability == b.probability) {
        let [false_calls, true_calls] = corners[corners.len() - 1];
        let next = [false_calls + count(tie, false), true_calls + count(tie, true)];
        // A point along a straight stretch is no corner.
        if matches!(corners[..], [.., before, _] if before[0] == next[0] || before[1] == next[1]) {
            corners.pop();
        }
        corners.push(next);
    }
    let negatives = count(forecasts, false).max(1.0);
    let positives = count(forecasts, true).max(1.0);
    corners.into_iter().map(|[false_calls, true_calls]| [false_calls / negatives, true_calls / positives]).collect()
}

/// The observed share in each fifth or tenth of the probability scale.
fn calibration(forecasts: &[Forecast]) -> Curve {
    let bins = if forecasts.len() < MANY_FORECASTS { 5 } else { 10 };
    let bin = |forecast: &Forecast| ((forecast.probability * bins as f32) as usize).min(bins - 1);
    let point = |group: &[Forecast]| {
        [
            stats::mean(group.iter().map(|one| one.probability)),
            stats::mean(group.iter().map(|one| one.came_true.into())),
        ]
    };
    forecasts.chunk_by(|a, b| bin(a) == bin(b)).filter(|group| group.len() >= FEWEST_IN_BIN).map(point).collect()
}

/// The Kaplan-Meier steps of the lower and the higher half of predicted risk, as [time, survival, events, censored].
fn survival(labels: &[Label], risks: &Matrix) -> [Vec<(f32, f32, usize, usize)>; 2] {
    let median = stats::quantile(risks.column(0), 0.5);
    [false, true].map(|is_high| {
        let half = labels.iter().zip(risks.column(0)).filter(|(_, risk)| (*risk > median) == is_high);
        let steps = kaplan_meier(&half.map(|(label, _)| *label).collect_vec());
        steps.into_iter().map(|step| (step.time, step.survival, step.events, step.censored)).collect()
    })
}

fn curves(model: &Single, method: &Method) -> Value {
    let labels = &model.assessment.labels;
    let outputs = model.target.outputs();
    match model.target.kind {
        Kind::Classes(_) => {
            let forecasts = forecasts(labels, &method.values, usize::from(outputs == 2)..outputs);
            json!({"name": method.name, "roc": roc(&forecasts), "calibration": calibration(&forecasts)})
        }
        Kind::Number => {
            let points = method.values.column(0).zip(labels).map(|(predicted, label)| [predicted, label.value]);
            json!({"name": method.name, "fit": points.collect_vec()})
        }
        Kind::Survival => json!({"name": method.name, "survival": survival(labels, &method.values)}),
    }
}

/// The points of each projection as [x, y, group], and the groups' names.
fn projections(model: &Single) -> Value {
    let median = stats::quantile(model.assessment.labels.iter().map(|label| label.value), 0.5);
    let groups = match model.target.kind {
        Kind::Classes(_) => model.target.class_names(),
        Kind::Number => vec!["up to the median".into(), "above the median".into()],
        Kind::Survival => vec!["censored".into(), "event".into()],
    };
    let group_of = |label: &Label| match model.target.kind {
        Kind::Classes(_) => label.class(),
        Kind::Number => (label.value > median).into(),
        Kind::Survival => label.event.into(),
    };
    let patterns = model.assessment.projections.iter();
    let patterns =
        patterns.map(|points| points.iter().map(|(label, [x, y])| json!([x, y, group_of(label)])).collect_vec());
    json!({"groups": groups, "patterns": patterns.collect_vec()})
}

fn short(value: f32) -> Option<f64> {
    value.is_finite().then(|| format!("{value:.0$e}", DIGITS - 1).parse().ok())?
}

fn sample(model: &Single, prediction: &Prediction) -> Value {
    let observed = prediction.label.map(|label| match &model.target.kind {
        Kind::Classes(classes) => classes[label.class()].clone(),
        Kind::Number => json!(decimal(label.value)),
        Kind::Survival => json!(format!("{} at {}", if label.event { "event" } else { "censored" }, label.value)),
    });
    let votes = prediction.estimate.views().into_iter().zip(prediction.votes(&model.target)).map(|(view, vote)| {
        let contribution = prediction.explanation.as_ref().and_then(|explanation| short(explanation.by_view[view]));
        json!([view, short(vote), contribution])
    });
    let features = prediction.explanation.iter().flat_map(|explanation| &explanation.features).map(|one| {
        json!([one.view, model.views[one.view].features[one.feature], short(one.standard_score), short(one.amount)])
    });
    json!({
        "cells": cells(model, prediction), "observed": observed, "votes": votes.collect_vec(),
        "features": features.collect_vec(), "unit": explanation::unit(model, prediction),
    })
}

fn single(model: &Single) -> Value {
    let assessment = &model.assessment;
    let methods = assessment.methods.iter().filter(|_| !assessment.labels.is_empty());
    let classes = 0..if model.target.outputs() > 2 { model.target.outputs() } else { 0 };
    let class_curves =
        classes.map(|class| roc(&forecasts(&assessment.labels, &assessment.methods[0].values, class..class + 1)));
    // New and held-out samples are the ones that people look up.
    let samples = model.predictions.iter().sorted_by_key(|prediction| prediction.explanation.is_none());
    json!({
        "task": model.target.task(), "target": model.target.name, "quantity": model.target.quantity(),
        "methods": methods.map(|method| curves(model, method)).collect_vec(), "classCurves": class_curves.collect_vec(),
        "projections": projections(model), "curves": assessment.curves, "columns": columns(model),
        "samples": samples.take(MOST_SAMPLES).map(|prediction| sample(model, prediction)).collect_vec(),
    })
}

fn screen(model: &Screen) -> Value {
    let all_short = |values: &[f32]| values.iter().copied().map(short).collect_vec();
    let samples = model.profiles.iter().take(MOST_SCREEN_VALUES.div_ceil(model.targets.len())).map(|profile| {
        json!({
            "id": profile.sample, "role": profile.role.name(), "unusual": view_names(&model.views, &profile.unusual),
            "values": all_short(&profile.values), "observed": all_short(&profile.observed),
        })
    });
    let targets = model.targets.iter().map(|target| {
        json!({
            "id": target.id, "mean": target.mean, "deviation": target.deviation, "predictable": target.quality.is_predictable(),
        })
    });
    json!({
        "task": "screen", "target": model.view, "targets": targets.collect_vec(), "samples": samples.collect_vec(),
        "curves": model.curves(),
    })
}

fn data(model: &Model) -> Value {
    let mut data = match model {
        Model::Single(model) => single(model),
        Model::Screen(model) => screen(model),
    };
    data["metric"] = json!(model.methods()[0].main_metric());
    data["views"] = json!(model.views().iter().map(|view| &view.name).collect_vec());
    let target_view = match model {
        Model::Single(single) => single.measured.as_ref().map(|measured| &measured.view),
        Model::Screen(screen) => Some(&screen.view),
    };
    data["usedViews"] = json!(model.views().iter().map(|view| &view.name).chain(target_view).collect_vec());
    data["sampleCount"] = json!(model.roles().len());
    data
}

pub fn content(run: &Run, model: &Model) -> Content {
    Content {
        title: format!("Predicting {} in {}", model.subject(), run.study.name),
        summary: run.manifest.summary.clone(),
        results: data(model),
        methods: methods::paragraph(model, &run.manifest.version),
        figure_script: include_str!("figures.js"),
        page_script: include_str!("page.js"),
    }
}
