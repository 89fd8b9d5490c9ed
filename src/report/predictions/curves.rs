//! The curves of held-out predictions: ROC, calibration, predicted against observed, and Kaplan-Meier.
//!
//! No curve is thinned: every corner and every held-out sample is drawn.

use crate::deepimv::survival::kaplan_meier;
use crate::deepimv::{Kind, Label, Method, Single};
use crate::numeric::{Matrix, stats};
use itertools::Itertools;
use serde_json::{Value, json};
use std::ops::Range;

/// A share of fewer forecasts says too little to be drawn.
const FEWEST_IN_BIN: usize = 5;
/// From this many forecasts on, calibration is shown in the finer bins.
const MANY_FORECASTS: usize = 500;
const COARSE_BINS: usize = 5;
const FINE_BINS: usize = 10;

/// Points as [x, y].
type Curve = Vec<[f32; 2]>;

/// The probability that a sample was given for one class.
struct Forecast {
    probability: f32,
    came_true: bool,
}

/// What is called positive down to some threshold.
#[derive(Clone, Copy, Default)]
struct Calls {
    false_positives: f32,
    true_positives: f32,
}

/// The likeliest first.
fn forecasts(labels: &[Label], values: &Matrix, classes: Range<usize>) -> Vec<Forecast> {
    let mut forecasts = Vec::new();
    for (label, probabilities) in labels.iter().zip(values.rows()) {
        for class in classes.clone() {
            forecasts.push(Forecast { probability: probabilities[class], came_true: label.class() == class });
        }
    }
    forecasts.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    forecasts
}

fn roc(forecasts: &[Forecast]) -> Curve {
    let count = |some: &[Forecast], outcome: bool| some.iter().filter(|one| one.came_true == outcome).count() as f32;
    let mut calls = Calls::default();
    let mut corners = vec![calls];
    for tie in forecasts.chunk_by(|a, b| a.probability == b.probability) {
        calls.false_positives += count(tie, false);
        calls.true_positives += count(tie, true);
        // A point along a straight stretch is no corner.
        if let [.., before, _] = corners[..]
            && (before.false_positives == calls.false_positives || before.true_positives == calls.true_positives)
        {
            corners.pop();
        }
        corners.push(calls);
    }
    let negatives = count(forecasts, false).max(1.0);
    let positives = count(forecasts, true).max(1.0);
    corners.iter().map(|calls| [calls.false_positives / negatives, calls.true_positives / positives]).collect()
}

/// The observed share in each bin of the probability scale.
fn calibration(forecasts: &[Forecast]) -> Curve {
    let bins = if forecasts.len() < MANY_FORECASTS { COARSE_BINS } else { FINE_BINS };
    let bin = |forecast: &Forecast| ((forecast.probability * bins as f32) as usize).min(bins - 1);
    let mut curve = Vec::new();
    for group in forecasts.chunk_by(|a, b| bin(a) == bin(b)) {
        if group.len() >= FEWEST_IN_BIN {
            let predicted = stats::mean(group.iter().map(|one| one.probability));
            let observed = stats::mean(group.iter().map(|one| f32::from(one.came_true)));
            curve.push([predicted, observed]);
        }
    }
    curve
}

/// The Kaplan-Meier steps of the lower and the higher half of predicted risk, as [time, survival, events, censored].
fn survival(labels: &[Label], risks: &Matrix) -> [Vec<Value>; 2] {
    let median = stats::quantile(risks.column(0), 0.5);
    let mut lower = Vec::new();
    let mut higher = Vec::new();
    for (&label, risk) in labels.iter().zip(risks.column(0)) {
        if risk > median {
            higher.push(label);
        } else {
            lower.push(label);
        }
    }
    [lower, higher].map(|half| {
        kaplan_meier(&half).iter().map(|step| json!([step.time, step.survival, step.events, step.censored])).collect()
    })
}

fn of_method(model: &Single, method: &Method) -> Value {
    let labels = &model.assessment.labels;
    match &model.target.kind {
        Kind::Classes(classes) => {
            // Of two classes, the positive one says all.
            let shown = if classes.len() == 2 { 1..2 } else { 0..classes.len() };
            let forecasts = forecasts(labels, &method.values, shown);
            json!({"name": method.name, "roc": roc(&forecasts), "calibration": calibration(&forecasts)})
        }
        Kind::Number => {
            let points = method.values.column(0).zip(labels).map(|(predicted, label)| [predicted, label.value]);
            json!({"name": method.name, "fit": points.collect_vec()})
        }
        Kind::Survival => json!({"name": method.name, "survival": survival(labels, &method.values)}),
    }
}

/// Empty without held-out labels.
pub fn by_method(model: &Single) -> Vec<Value> {
    if model.assessment.labels.is_empty() {
        return Vec::new();
    }
    model.assessment.methods.iter().map(|method| of_method(model, method)).collect()
}

/// DeepIMV's ROC curve of each class against the rest, where there are more than two.
pub fn by_class(model: &Single) -> Vec<Curve> {
    let classes = model.target.outputs();
    if classes <= 2 {
        return Vec::new();
    }
    let labels = &model.assessment.labels;
    let ours = &model.assessment.methods[0].values;
    (0..classes).map(|class| roc(&forecasts(labels, ours, class..class + 1))).collect()
}
