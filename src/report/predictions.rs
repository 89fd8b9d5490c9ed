//! What the page needs of a DeepIMV run: the points of its curves.

use crate::deepimv::{Kind, Label, Model};
use crate::numeric::{Matrix, stats};
use itertools::Itertools;
use serde_json::{Value, json};

const MOST_POINTS: usize = 400;

type Curve = Vec<[f32; 2]>;

fn thinned(curve: Curve) -> Curve {
    let step = curve.len().div_ceil(MOST_POINTS).max(1);
    curve.iter().step_by(step).chain(curve.last()).copied().collect()
}

/// (probability, whether it came true): of the positive class of two, or of every class of more.
fn forecasts(labels: &[Label], values: &Matrix) -> Vec<(f32, bool)> {
    let classes = usize::from(values.width() == 2)..values.width();
    let all = labels
        .iter()
        .zip(values.rows())
        .cartesian_product(classes)
        .map(|((label, p), class)| (p[class], label.class() == class));
    all.sorted_by(|a, b| b.0.total_cmp(&a.0)).collect()
}

fn roc(forecasts: &[(f32, bool)]) -> Curve {
    let totals =
        [false, true].map(|outcome| forecasts.iter().filter(|forecast| forecast.1 == outcome).count().max(1) as f32);
    let corners = forecasts.chunk_by(|a, b| a.0 == b.0).scan([0.0; 2], |called, tie| {
        tie.iter().for_each(|forecast| called[usize::from(forecast.1)] += 1.0);
        Some([called[0] / totals[0], called[1] / totals[1]])
    });
    thinned(std::iter::once([0.0; 2]).chain(corners).collect())
}

/// The observed share in each fifth or tenth of the probability scale that has enough forecasts.
fn calibration(forecasts: &[(f32, bool)]) -> Curve {
    let bins = if forecasts.len() < 500 { 5.0 } else { 10.0 };
    let bin = |forecast: &(f32, bool)| (forecast.0.min(0.999) * bins) as usize;
    let groups = forecasts.chunk_by(|a, b| bin(a) == bin(b)).filter(|group| group.len() >= 5);
    groups
        .map(|group| {
            [stats::mean(group.iter().map(|one| one.0)), stats::mean(group.iter().map(|one| f32::from(one.1)))]
        })
        .collect()
}

/// Kaplan-Meier curves of the lower and the higher half of predicted risk.
fn survival(labels: &[Label], risks: &Matrix) -> [Curve; 2] {
    let median = stats::quantile(risks.column(0), 0.5);
    [false, true].map(|is_high| {
        let half =
            labels.iter().zip(risks.column(0)).filter(|(_, risk)| (*risk > median) == is_high).map(|(label, _)| label);
        let half = half.sorted_by(|a, b| a.value.total_cmp(&b.value).then(b.event.cmp(&a.event))).collect_vec();
        let steps = half.iter().enumerate().scan(1.0, |alive, (place, label)| {
            *alive *= 1.0 - f32::from(label.event) / (half.len() - place) as f32;
            Some([label.value, *alive])
        });
        thinned(std::iter::once([0.0, 1.0]).chain(steps).collect())
    })
}

pub fn data(model: &Model) -> Value {
    let (assessment, labels) = (&model.assessment, &model.assessment.labels);
    let methods = assessment.methods.iter().map(|method| match model.target.kind {
        Kind::Classes(_) => {
            let forecasts = forecasts(labels, &method.values);
            json!({"name": method.name, "roc": roc(&forecasts), "calibration": calibration(&forecasts)})
        }
        Kind::Number => json!({"name": method.name, "fit": thinned(labels.iter().zip(method.values.column(0)).map(|(label, x)| [x, label.value]).collect())}),
        Kind::Survival => json!({"name": method.name, "survival": survival(labels, &method.values)}),
    });
    let median = stats::quantile(labels.iter().map(|label| label.value), 0.5);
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
    let projections = assessment
        .projections
        .iter()
        .map(|points| points.iter().map(|(label, [x, y])| json!([x, y, group_of(label)])).collect_vec());
    json!({
        "task": model.target.task(), "target": model.target.name, "groups": groups, "metric": assessment.methods[0].metrics.keys().next(),
        "views": model.views.iter().map(|view| &view.name).collect_vec(), "methods": methods.filter(|_| !labels.is_empty()).collect_vec(),
        "projections": projections.collect_vec(), "curves": assessment.curves,
    })
}

pub fn methods(model: &Model, version: &str) -> String {
    const DEEPIMV: &str = "Lee and van der Schaar, AISTATS 2021";
    let settings = &model.settings;
    let blend = if settings.linear_blend { ", blended with per-view linear models" } else { "" };
    let held_out = settings
        .split
        .as_ref()
        .map_or(format!("{}-fold cross-validation", settings.folds), |split| format!("the test samples of {split}"));
    format!(
        "{} was predicted with omilink {version}, by an ensemble of {} DeepIMV networks ({DEEPIMV}) on up to {} components of \
                 each view{blend} (seed {}). All transformations were fitted on training samples; stopping and calibration used validation \
                 samples. Performance is from {held_out}, beside ridge-penalised linear models on the same inputs. Features were ranked \
                 by integrated gradients (Sundararajan et al. 2017).",
        model.target.name, settings.members, settings.components, settings.seed
    )
}
