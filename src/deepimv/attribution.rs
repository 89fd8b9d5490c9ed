//! Integrated gradients (Sundararajan, Taly and Yan 2017) from the training mean to each sample.

use super::predictor::{Predictor, presence};
use super::table::ViewTable;
use super::{Settings, Target};
use crate::numeric::Matrix;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tch::{Device, Tensor};

const STEPS: usize = 6;
pub const MOST_SAMPLES: usize = 256;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Attribution {
    /// The mean size of the feature's contribution to the output.
    pub importance: f32,
    /// The output's mean slope: positive where higher values raise the prediction. 0 for several classes.
    pub slope: f32,
}

/// For each view and feature, over the `samples` that have the view.
pub fn attribute(
    predictor: &Predictor,
    tables: &[ViewTable],
    samples: &[usize],
    target: &Target,
    settings: &Settings,
) -> Vec<Vec<Attribution>> {
    let present = presence(tables, samples).tensor(Device::Cpu);
    let values = predictor
        .front_ends
        .iter()
        .zip(tables)
        .map(|(front, table)| front.standardise(table, samples).tensor(Device::Cpu))
        .collect_vec();
    let ensemble = predictor.ensemble(target, settings);
    let outputs_at = |values: &[Tensor]| {
        let inputs = predictor.front_ends.iter().zip(values).map(|(front, values)| front.project(values)).collect_vec();
        ensemble.outputs(&ensemble.encode(&Tensor::stack(&inputs, 0)), &present)
    };
    let count = target.outputs() as i64;
    let direction = match count {
        1 => Tensor::from_slice(&[1f32]),
        2 => Tensor::from_slice(&[-1f32, 1.0]),
        _ => outputs_at(&values).argmax(1, false).one_hot(count) - 1.0 / count as f64,
    };
    let mut slopes = values.iter().map(Tensor::zeros_like).collect_vec();
    for step in 0..STEPS {
        let points = values
            .iter()
            .map(|values| (values * ((step as f64 + 0.5) / STEPS as f64)).set_requires_grad(true))
            .collect_vec();
        (outputs_at(&points) * &direction).sum(None).backward();
        slopes.iter_mut().zip(&points).for_each(|(sum, point)| *sum += point.grad() / STEPS as f64);
    }
    let of_view = |v: usize| {
        let having = present.get(v as i64).sum(None).clamp_min(1.0);
        let mean = |terms: Tensor| Matrix::from_tensor(&(terms.sum_dim_intlist(0, false, None) / &having));
        let (importances, slopes) = (mean((&slopes[v] * &values[v]).abs()), mean(&slopes[v] * f64::from(count <= 2)));
        importances
            .data()
            .iter()
            .zip(slopes.data())
            .map(|(&importance, &slope)| Attribution { importance, slope })
            .collect()
    };
    (0..tables.len()).map(of_view).collect()
}
