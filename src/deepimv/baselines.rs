//! Ridge-penalised linear models to set DeepIMV beside: the paper's two baselines, the pattern of
//! missing views alone, and the covariates alone. They get DeepIMV's inputs, and their penalty is chosen
//! on validation. The per-view models also steady the ensemble.

use super::loss::{Batch, Origin};
use super::target::Kind;
use super::training::{Examples, Inputs, Labelled};
use crate::numeric::components::leading_eigen;
use crate::numeric::{Matrix, stats};
use itertools::Itertools;
use rayon::prelude::*;
use tch::{Device, Tensor};

pub const CONCATENATED: &str = "linear, views concatenated";
pub const PER_VIEW: &str = "linear, per view, averaged";
pub const PATTERN: &str = "missing-view pattern alone";
/// Only for a run with covariates.
pub const COVARIATES: &str = "covariates alone";
pub const NAMES: [&str; 4] = [CONCATENATED, PER_VIEW, PATTERN, COVARIATES];
/// Per sample.
const PENALTIES: [f32; 6] = [0.003, 0.015, 0.07, 0.3, 1.5, 7.0];
const ITERATIONS: usize = 20;
/// The pattern of views is scaled up, so that the penalties suit its few columns.
const PATTERN_SCALE: f32 = 5.0;

/// Some `rows` of the examples, with a row of `design` for each.
struct Regression<'a> {
    examples: &'a Examples<'a>,
    rows: Vec<usize>,
    design: Matrix,
}

/// One model for each view. Its rows are the weights of the inputs, then the intercept.
pub fn per_view(train: &Examples, validation: &Examples) -> Vec<Matrix> {
    let one = |v: usize| {
        let [train, validation] = [train, validation].map(|examples| {
            let rows = examples.all().into_iter().filter(|&s| examples.inputs.present[(v, s)] > 0.0).collect_vec();
            let design = examples.inputs.views[v].select_rows(&rows);
            Regression { examples, rows, design }
        });
        ridge(train, validation)
    };
    (0..train.inputs.views.len()).into_par_iter().with_max_len(1).map(one).collect()
}

/// The outputs of a model, or of a batch of them.
pub fn apply(weights: &Tensor, inputs: &Tensor) -> Tensor {
    inputs.matmul(&weights.slice(-2, 0, -1, 1)) + weights.narrow(-2, -1, 1)
}

/// The predictions of each of [`NAMES`] for `test`: probabilities, numbers or risks.
pub fn predict(
    per_view: &[Matrix],
    train: &Examples,
    validation: &Examples,
    test: &Inputs,
    covariates: Option<usize>,
) -> Vec<Matrix> {
    let predict = |weights: &Matrix, design: &Matrix| {
        natural(&apply(&weights.tensor(Device::Cpu), &design.tensor(Device::Cpu)), train.origin, &train.target.kind)
    };
    let fitted = |design: fn(&Inputs) -> Matrix| {
        let whole = |examples| Regression { examples, rows: Examples::all(examples), design: design(&examples.inputs) };
        predict(&ridge(whole(train), whole(validation)), &design(test))
    };
    let alone = per_view.iter().zip(&test.views).map(|(weights, design)| predict(weights, design)).collect_vec();
    let averaged = Matrix::from_fn(test.samples(), alone[0].width(), |s, k| {
        stats::mean((0..alone.len()).filter(|&v| test.present[(v, s)] > 0.0).map(|v| alone[v][(s, k)]))
    });
    let concatenated = fitted(|inputs| Matrix::side_by_side(&inputs.views.iter().collect_vec()));
    let pattern = fitted(|inputs| inputs.present.transposed().map(|x| PATTERN_SCALE * x));
    let mut all = vec![concatenated, averaged, pattern];
    all.extend(covariates.map(|view| alone[view].clone()));
    all
}

/// Outputs as probabilities, as numbers in the target's units, or as log hazard ratios.
pub fn natural(outputs: &Tensor, origin: &Origin, kind: &Kind) -> Matrix {
    let values = outputs * f64::from(origin.unit) + Tensor::from_slice(&origin.offsets);
    Matrix::from_tensor(&if matches!(kind, Kind::Classes(_)) { values.softmax(-1, None) } else { values })
}

/// Nesterov's method for all penalties at once, with steps from a bound on the Hessian.
fn ridge(train: Regression, validation: Regression) -> Matrix {
    let Regression { examples, rows, mut design } = train;
    let tried = PENALTIES.len() as i64;
    let outputs = examples.target.outputs() as i64;
    let width = design.width();
    if rows.is_empty() {
        return Matrix::zeros(width + 1, outputs as usize);
    }
    let centres = (0..width).map(|j| stats::mean(design.column(j))).collect_vec();
    design.update(|_, row| row.iter_mut().zip(&centres).for_each(|(x, mean)| *x -= mean));
    let (mut variances, axes) = leading_eigen(&design.transposed_times(&design).map(|x| x / rows.len() as f32), width);
    let rotated = design.dots(&axes).tensor(Device::Cpu);
    variances.push(1.0);
    // The intercept, in the last row, is free.
    let penalty = |j: usize, p: usize| if j + 1 == variances.len() { 0.0 } else { PENALTIES[p] };
    let penalties = Matrix::from_fn(variances.len(), PENALTIES.len(), penalty).tensor(Device::Cpu).unsqueeze(2);
    let curvature = if outputs > 1 { 0.5 } else { 1.0 };
    let steps = (Tensor::from_slice(&variances).view([-1, 1, 1]) * curvature + &penalties).reciprocal();
    let loss = |design: &Tensor, weights: &Tensor, labels: &Batch| {
        let predicted = apply(&weights.flatten(1, 2), design).view([-1, tried, outputs]).transpose(0, 1);
        labels.loss(&predicted, &Tensor::ones([design.size()[0]], (design.kind(), Device::Cpu)))
    };

    let labels = examples.batch(&rows, Device::Cpu);
    let mut weights = Tensor::zeros([variances.len() as i64, tried, outputs], (rotated.kind(), Device::Cpu));
    let mut previous = weights.copy();
    for iteration in 0..ITERATIONS {
        let momentum = iteration as f64 / (iteration as f64 + 3.0);
        let ahead = (&weights + (&weights - &previous) * momentum).set_requires_grad(true);
        loss(&rotated, &ahead, &labels).sum(None).backward();
        let next = ahead.detach() - (ahead.grad() + ahead.detach() * &penalties) * &steps;
        previous = std::mem::replace(&mut weights, next);
    }
    let weights = weights.flatten(1, 2);
    let slopes = axes.tensor(Device::Cpu).tr().matmul(&weights.slice(0, 0, -1, 1));
    let intercepts = weights.narrow(0, -1, 1) - Tensor::from_slice(&centres).unsqueeze(0).matmul(&slopes);
    let weights = Tensor::cat(&[slopes, intercepts], 0).view([-1, tried, outputs]);
    let Regression { examples, rows, design } = validation;
    let losses =
        (!rows.is_empty()).then(|| loss(&design.tensor(Device::Cpu), &weights, &examples.batch(&rows, Device::Cpu)));
    let best = losses.map_or(tried / 2, |losses| losses.nan_to_num(1e9, 1e9, 1e9).argmin(0, false).int64_value(&[]));
    Matrix::from_tensor(&weights.select(1, best))
}
