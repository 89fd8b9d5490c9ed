//! What the page needs of a DeepIMV run: the points of its curves, and its samples.

mod curves;
mod methods;

use super::Content;
use crate::deepimv::{Kind, Label, Model, Prediction, Screen, Single, view_names};
use crate::export::predictions::{cells, columns, explanation};
use crate::numeric::{decimal, stats};
use crate::run::Run;
use itertools::Itertools;
use serde_json::{Value, json};

/// The page holds this many samples, or predictions of a screen, at most, and says so.
const MOST_SAMPLES: usize = 10_000;
const MOST_SCREEN_VALUES: usize = 500_000;
/// A page needs no more, and is half the size for it.
const DIGITS: usize = 4;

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

/// To [`DIGITS`] significant digits.
fn short(value: f32) -> Option<f64> {
    if !value.is_finite() {
        return None;
    }
    let decimals = DIGITS - 1;
    format!("{value:.decimals$e}").parse().ok()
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
    // New and held-out samples are the ones that people look up.
    let samples = model.predictions.iter().sorted_by_key(|prediction| prediction.explanation.is_none());
    json!({
        "task": model.target.task(), "target": model.target.name, "modelled": model.target.modelled_name(),
        "quantity": model.target.quantity(),
        "methods": curves::by_method(model), "classCurves": curves::by_class(model),
        "projections": projections(model), "curves": model.assessment.curves, "columns": columns(model),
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
            "logOffset": target.logarithm.map(|logarithm| logarithm.offset()),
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
