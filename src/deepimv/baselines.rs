//! Ridge-penalised linear models to set DeepIMV beside: the paper's two baselines, and the pattern
//! of missing views alone. They get DeepIMV's inputs, and their penalty is chosen on validation.

use super::loss::Origin;
use super::target::Kind;
use super::training::{Examples, Inputs};
use crate::numeric::components::leading_eigen;
use crate::numeric::{Matrix, stats};
use itertools::Itertools;
use rayon::prelude::*;
use tch::{Device, Tensor};

pub const NAMES: [&str; 3] = ["linear, views concatenated", "linear, per view, averaged", "missing-view pattern alone"];
/// Per sample.
const PENALTIES: [f32; 6] = [0.003, 0.015, 0.07, 0.3, 1.5, 7.0];
const ITERATIONS: usize = 20;

/// The predictions of each of [`NAMES`] for `test`: probabilities, numbers or risks.
pub fn predict(train: &Examples, validation: &Examples, test: &Inputs) -> Vec<Matrix> {
    let views = test.views.len();
    let one = |model: usize| {
        let design = |inputs: &Inputs| match model.checked_sub(views) {
            None => inputs.views[model].clone(),
            Some(0) => Matrix::side_by_side(&inputs.views.iter().collect_vec()),
            // Scaled up, so that the penalties suit its few columns.
            Some(_) => inputs.present.transposed().map(|x| 5.0 * x),
        };
        let rows = |examples: &Examples| {
            examples
                .all()
                .into_iter()
                .filter(|&s| model >= views || examples.inputs.present[(model, s)] > 0.0)
                .collect_vec()
        };
        let outputs = ridge(
            [train, validation].map(|examples| (examples, rows(examples), design(&examples.inputs))),
            &design(test),
        );
        natural(&outputs, train.origin, &train.target.kind)
    };
    let mut models: Vec<Matrix> = (0..views + 2).into_par_iter().with_max_len(1).map(one).collect();
    let averaged = Matrix::from_fn(test.samples(), models[0].width(), |s, k| {
        stats::mean((0..views).filter(|&v| test.present[(v, s)] > 0.0).map(|v| models[v][(s, k)]))
    });
    models.insert(views + 1, averaged);
    models.split_off(views)
}

/// Outputs as probabilities, as numbers in the target's units, or as log hazard ratios.
pub fn natural(outputs: &Tensor, origin: &Origin, kind: &Kind) -> Matrix {
    let values = outputs * f64::from(origin.unit) + Tensor::from_slice(&origin.offsets);
    Matrix::from_tensor(&if matches!(kind, Kind::Classes(_)) { values.softmax(-1, None) } else { values })
}

/// Nesterov's method for all penalties at once, with steps from a bound on the Hessian.
fn ridge([train, validation]: [(&Examples, Vec<usize>, Matrix); 2], test: &Matrix) -> Tensor {
    let (outputs, options) = (train.0.target.outputs() as i64, (tch::Kind::Float, Device::Cpu));
    if train.1.is_empty() {
        return Tensor::zeros([test.height() as i64, outputs], options);
    }
    let mut design = train.2.select_rows(&train.1);
    let centres = (0..design.width()).map(|j| stats::mean(design.column(j))).collect_vec();
    let centre =
        |design: &mut Matrix| design.update(|_, row| row.iter_mut().zip(&centres).for_each(|(x, mean)| *x -= mean));
    centre(&mut design);
    let (mut variances, axes) =
        leading_eigen(&design.weigh(&design).map(|x| x / design.height() as f32), design.width());
    let rotated = |design: &Matrix| {
        Matrix::side_by_side(&[&design.dots(&axes), &Matrix::filled(design.height(), 1, 1.0)]).tensor(Device::Cpu)
    };
    let prepared = |mut design: Matrix| {
        centre(&mut design);
        rotated(&design)
    };
    variances.push(1.0);
    // The intercept, in the last row, is free.
    let penalties =
        Matrix::from_fn(
            variances.len(),
            PENALTIES.len(),
            |j, p| if j + 1 == variances.len() { 0.0 } else { PENALTIES[p] },
        );
    let penalties = penalties.tensor(Device::Cpu).unsqueeze(2);
    let curvature = if outputs > 1 { 0.5 } else { 1.0 };
    let steps = (Tensor::from_slice(&variances).view([-1, 1, 1]) * curvature + &penalties).reciprocal();
    let apply = |design: &Tensor, weights: &Tensor| {
        design.matmul(&weights.flatten(1, 2)).view([-1, PENALTIES.len() as i64, outputs]).transpose(0, 1)
    };
    let loss = |design: &Tensor, weights: &Tensor, labels: &super::loss::Batch| {
        labels.loss(&apply(design, weights), &design.select(1, -1))
    };

    let (design, labels) = (rotated(&design), train.0.batch(&train.1, Device::Cpu));
    let mut weights = Tensor::zeros([variances.len() as i64, PENALTIES.len() as i64, outputs], options);
    let mut previous = weights.copy();
    for iteration in 0..ITERATIONS {
        let ahead =
            (&weights + (&weights - &previous) * (iteration as f64 / (iteration as f64 + 3.0))).set_requires_grad(true);
        loss(&design, &ahead, &labels).sum(None).backward();
        let next = ahead.detach() - (ahead.grad() + ahead.detach() * &penalties) * &steps;
        previous = std::mem::replace(&mut weights, next);
    }
    let best = match &validation.1[..] {
        [] => PENALTIES.len() as i64 / 2,
        rows => loss(&prepared(validation.2.select_rows(rows)), &weights, &validation.0.batch(rows, Device::Cpu))
            .nan_to_num(1e9, 1e9, 1e9)
            .argmin(0, false)
            .int64_value(&[]),
    };
    prepared(test.clone()).matmul(&weights.select(1, best))
}
