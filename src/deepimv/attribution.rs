//! Integrated gradients (Sundararajan, Taly and Yan 2017) from the training mean to each sample.
//!
//! A feature's contribution is its standard score times the mean slope of the output along the way.
//! A sample's contributions add up to its output less that of an average sample with the same views.

use super::predictor::{Predictor, presence};
use super::table::ViewTable;
use super::{Estimate, Settings, Target};
use crate::numeric::Matrix;
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tch::{Device, Tensor};

/// Of the midpoint rule. The networks are small and smooth, and more steps change little.
const STEPS: usize = 6;
/// Importances are means over at most this many samples of a fold, and samples are explained so many at a time.
pub const MOST_SAMPLES: usize = 256;
/// An explanation keeps about so many contributions, shared evenly among the sample's views: those
/// of a small view are each larger, and would else be all that it shows.
const FEATURES_KEPT: usize = 12;
/// Keeps a mean over no sample from a division by zero.
const LEAST_WEIGHT: f64 = 1e-12;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Attribution {
    /// The mean size of the feature's contribution to the output. Of one class among more than two: its
    /// mean contribution to that class, in the samples that are taken for it.
    pub importance: f32,
    /// The output's mean slope: positive where higher values raise it.
    pub slope: f32,
    /// Whose output it is, of more than two classes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<usize>,
}

/// What moved one sample's prediction: in log odds, in the target's units, or in log hazard ratio.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Explanation {
    /// The sum over each view's features.
    pub by_view: Vec<f32>,
    /// The largest first.
    pub features: Vec<Contribution>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Contribution {
    pub view: usize,
    pub feature: usize,
    pub standard_score: f32,
    pub amount: f32,
}

/// The outputs along the way to some samples, ready to be differentiated.
struct Path {
    /// `[samples, features]` for each view.
    standard_scores: Vec<Tensor>,
    /// `[samples, outputs]`. Its gradient is the mean gradient of the outputs along the way.
    integral: Tensor,
}

impl Path {
    fn new(
        predictor: &Predictor,
        tables: &[ViewTable],
        samples: &[usize],
        target: &Target,
        settings: &Settings,
    ) -> Self {
        let fractions = (0..STEPS).map(|step| (step as f64 + 0.5) / STEPS as f64).collect_vec();
        let mut standard_scores = Vec::new();
        let mut inputs = Vec::new();
        for (front, table) in predictor.front_ends.iter().zip(tables) {
            let scores = front.standardise(table, samples).tensor(Device::Cpu).set_requires_grad(true);
            inputs.push(front.path(&scores, &fractions));
            standard_scores.push(scores);
        }
        let present = presence(tables, samples).tensor(Device::Cpu).repeat([1, STEPS as i64]);
        let ensemble = predictor.ensemble(target, settings);
        let outputs = ensemble.outputs(&ensemble.encode(&Tensor::stack(&inputs, 0)), &present);
        // The chain rule multiplies each step's slope by its fraction, which is divided out here.
        let steps = outputs.chunk(STEPS as i64, 0).into_iter().zip(fractions);
        let integral = steps.map(|(outputs, fraction)| outputs / (fraction * STEPS as f64)).sum();
        Self { standard_scores, integral }
    }

    /// For each view, the mean slopes towards each sample's class, or of the only output.
    fn slopes(&self, classes: &[usize]) -> Vec<Tensor> {
        let outputs = self.integral.size()[1] as usize;
        // A class stands against the mean of the others, which for two gives the log odds.
        let weight = |s: usize, k: usize| if k == classes[s] { 1.0 } else { -1.0 / (outputs - 1) as f32 };
        let directions = Matrix::from_fn(classes.len(), outputs, weight).tensor(Device::Cpu);
        let objective = (&self.integral * directions).sum(None);
        // The path is differentiated once for each class.
        let keep_graph = true;
        Tensor::run_backward(&[objective], &self.standard_scores, keep_graph, false)
    }

    /// Towards one output. `membership` has each sample's probability of that class, where there are more than two.
    fn attributions(
        &self,
        tables: &[ViewTable],
        samples: &[usize],
        output: usize,
        membership: Option<&[f32]>,
    ) -> Vec<Vec<Attribution>> {
        let class = membership.map(|_| output);
        let mut by_view = Vec::new();
        for (view, slopes) in self.slopes(&vec![output; samples.len()]).into_iter().enumerate() {
            let weight = |s: usize| f32::from(tables[view].has(samples[s])) * membership.map_or(1.0, |p| p[s]);
            let weights = Matrix::from_fn(1, samples.len(), |_, s| weight(s)).tensor(Device::Cpu);
            let contributions = &slopes * self.standard_scores[view].detach();
            // By size alone, a marker of one class would lead the lists of all the others too.
            let terms = if membership.is_some() { contributions } else { contributions.abs() };
            let importances = weighted_means(&terms, &weights);
            let slopes = weighted_means(&slopes, &weights);
            let features = importances.data().iter().zip(slopes.data());
            by_view.push(features.map(|(&importance, &slope)| Attribution { importance, slope, class }).collect());
        }
        by_view
    }
}

/// Of each column. `weights` is one row.
fn weighted_means(terms: &Tensor, weights: &Tensor) -> Matrix {
    Matrix::from_tensor(&(weights.matmul(terms) / weights.sum(None).clamp_min(LEAST_WEIGHT)))
}

/// For each view and feature, over the `samples` that have the view: one set for each of more than two
/// classes, and else one in all.
pub fn attribute(
    predictor: &Predictor,
    tables: &[ViewTable],
    samples: &[usize],
    target: &Target,
    settings: &Settings,
) -> Vec<Vec<Vec<Attribution>>> {
    let path = Path::new(predictor, tables, samples, target, settings);
    let outputs = target.outputs();
    if outputs <= 2 {
        return vec![path.attributions(tables, samples, outputs - 1, None)];
    }
    let estimates = predictor.estimate(tables, samples, target, settings);
    let of_class = |class: usize| {
        let membership = estimates.iter().map(|estimate| estimate.values[class]).collect_vec();
        path.attributions(tables, samples, class, Some(&membership))
    };
    (0..outputs).map(of_class).collect()
}

/// Explains the `estimates` of `samples`, which are the mean of the `predictors`.
pub fn explain(
    predictors: &[Predictor],
    tables: &[ViewTable],
    samples: &[usize],
    estimates: &[Estimate],
    target: &Target,
    settings: &Settings,
) -> Vec<Explanation> {
    let pieces = samples.par_chunks(MOST_SAMPLES).zip(estimates.par_chunks(MOST_SAMPLES));
    pieces
        .flat_map_iter(|(samples, estimates)| explain_piece(predictors, tables, samples, estimates, target, settings))
        .collect()
}

fn explain_piece(
    predictors: &[Predictor],
    tables: &[ViewTable],
    samples: &[usize],
    estimates: &[Estimate],
    target: &Target,
    settings: &Settings,
) -> Vec<Explanation> {
    let classes = estimates.iter().map(|estimate| estimate.headline(target)).collect_vec();
    let share = 1.0 / predictors.len() as f64;
    // For each view, means over the predictors.
    let zeros = || tables.iter().map(|_| Tensor::from(0f32)).collect_vec();
    let mut amounts = zeros();
    let mut scores = zeros();
    for predictor in predictors {
        let path = Path::new(predictor, tables, samples, target, settings);
        for (v, slopes) in path.slopes(&classes).into_iter().enumerate() {
            let weighted = path.standard_scores[v].detach() * share;
            amounts[v] = &amounts[v] + slopes * &weighted * f64::from(predictor.origin.unit);
            scores[v] = &scores[v] + weighted;
        }
    }
    let amounts = amounts.iter().map(Matrix::from_tensor).collect_vec();
    let scores = scores.iter().map(Matrix::from_tensor).collect_vec();
    (0..samples.len()).map(|row| Explanation::new(&amounts, &scores, row)).collect()
}

impl Explanation {
    /// Of one `row` of each view's contributions and standard scores.
    fn new(amounts: &[Matrix], scores: &[Matrix], row: usize) -> Self {
        let by_size = |a: &Contribution, b: &Contribution| a.amount.abs().total_cmp(&b.amount.abs());
        let views = amounts.iter().positions(|view| view.row(row).iter().any(|&amount| amount != 0.0)).collect_vec();
        let mut features = Vec::new();
        for &view in &views {
            let cells = amounts[view].row(row).iter().zip(scores[view].row(row)).enumerate();
            let contributions = cells
                .map(|(feature, (&amount, &standard_score))| Contribution { view, feature, standard_score, amount })
                .filter(|contribution| contribution.amount != 0.0);
            features.extend(contributions.k_largest_by(FEATURES_KEPT.div_ceil(views.len()), by_size));
        }
        features.sort_by(|a, b| by_size(b, a));
        Self { by_view: amounts.iter().map(|view| view.row(row).iter().sum()).collect(), features }
    }
}
