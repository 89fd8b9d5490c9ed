//! Cox's (1972) regression by Newton's method, with Breslow's rule for tied times.
//!
//! With μ_i the number of events that sample i is expected to have had, and x̄_e the mean of the regressors among
//! those at risk at event e, weighted by their hazards,
//!
//! ```text
//! score = Σ_i (event_i − μ_i) x_i        information = Σ_i μ_i x_i x_iᵀ − Σ_e x̄_e x̄_eᵀ
//! ```

use super::profile::FollowUp;
use crate::numeric::Matrix;
use itertools::Itertools;
use tch::{Device, Kind, Tensor};

const DOUBLE: (Kind, Device) = (Kind::Double, Device::Cpu);
/// Newton's method needs about five, and halved steps count too.
const MOST_STEPS: usize = 60;
/// The squared length of a step, in standard errors, at which the fit has converged.
const LEAST_STEP: f64 = 1e-8;
/// A ridge of this share of a coefficient's usual information keeps it finite where a level has no event.
const RIDGE_SHARE: f64 = 1e-5;

pub struct Fit {
    pub coefficients: Vec<f64>,
    pub variances: Vec<f64>,
}

/// The samples, from the longest time to the shortest. Those at risk at a time are then the first so many.
struct RiskSets {
    /// Samples by regressors.
    regressors: Tensor,
    events: Tensor,
    /// For each event, the last sample that is at risk then.
    ends: Tensor,
    ridge: f64,
}

/// The penalised partial likelihood at some coefficients.
struct Likelihood {
    logarithm: f64,
    score: Tensor,
    information: Tensor,
}

impl RiskSets {
    fn likelihood(&self, coefficients: &Tensor) -> Likelihood {
        let x = &self.regressors;
        let risks = x.mv(coefficients);
        let risks = &risks - risks.max();
        let hazards = risks.exp();
        let at_events = |of_samples: &Tensor| of_samples.cumsum(0, Kind::Double).index_select(0, &self.ends);
        let totals = at_events(&hazards);
        let means = at_events(&(x * hazards.unsqueeze(1))) / totals.unsqueeze(1);
        let increments = hazards.zeros_like().index_add(0, &self.ends, &totals.reciprocal());
        let expected = hazards * increments.flip([0]).cumsum(0, Kind::Double).flip([0]);

        let penalty = coefficients.dot(coefficients) * (self.ridge / 2.0);
        let second_moments = x.tr().matmul(&(x * expected.unsqueeze(1)));
        Likelihood {
            logarithm: (risks.dot(&self.events) - totals.log().sum(Kind::Double) - penalty).double_value(&[]),
            score: x.tr().mv(&(&self.events - expected)) - coefficients * self.ridge,
            information: second_moments - means.tr().matmul(&means) + Tensor::eye(x.size()[1], DOUBLE) * self.ridge,
        }
    }
}

/// `regressors` are orthonormal rows across the samples, with mean 0. `None` where the events are no more than
/// they, or the fit does not converge.
pub fn fit(regressors: &Matrix, follow_up: &[FollowUp]) -> Option<Fit> {
    let time = |sample: usize| follow_up[sample].label.value;
    let order = (0..follow_up.len()).sorted_by(|&a, &b| time(b).total_cmp(&time(a))).collect_vec();
    let with_event = order.iter().filter(|&&sample| follow_up[sample].label.event);
    let ends = with_event.map(|&own| order.partition_point(|&other| time(other) >= time(own)) as i64 - 1).collect_vec();
    if ends.len() <= regressors.height() {
        return None;
    }
    let in_order = |value: fn(&FollowUp) -> f64| {
        Tensor::from_slice(&order.iter().map(|&sample| value(&follow_up[sample])).collect_vec())
    };
    let sets = RiskSets {
        regressors: regressors.select_columns(&order).tensor(Device::Cpu).to_kind(Kind::Double).tr(),
        events: in_order(|own| f64::from(own.label.event)),
        ends: Tensor::from_slice(&ends),
        ridge: RIDGE_SHARE * ends.len() as f64 / order.len() as f64,
    };

    // The fit of the covariates alone is near.
    let mut coefficients = sets.regressors.tr().mv(&in_order(|own| own.risk.into()));
    let mut likelihood = sets.likelihood(&coefficients);
    let mut share_of_step = 1.0;
    for _ in 0..MOST_STEPS {
        let covariance = likelihood.information.f_inverse().ok()?;
        let step = covariance.mv(&likelihood.score);
        if step.dot(&likelihood.score).double_value(&[]) < LEAST_STEP {
            let variances = covariance.diag(0).try_into().ok()?;
            return Some(Fit { coefficients: (coefficients + step).try_into().ok()?, variances });
        }
        let tried = &coefficients + step * share_of_step;
        let there = sets.likelihood(&tried);
        if there.logarithm >= likelihood.logarithm {
            coefficients = tried;
            likelihood = there;
            share_of_step = 1.0;
        } else {
            share_of_step /= 2.0;
        }
    }
    None
}
