//! How the networks and the linear models are blended, and Platt scaling of the blend.
//!
//! A grid search finds the most probable values given the validation samples.

use super::Settings;
use super::loss::Batch;
use super::training::FEW_TO_VALIDATE;
use itertools::Itertools;
use std::ops::RangeInclusive;
use tch::Tensor;

/// The linear models' share is tried from 0 to 0.7, so the networks always keep a part.
const SHARE_STEPS: RangeInclusive<i32> = 0..=7;
const SHARE_STEP: f32 = 0.1;
/// Scales are tried in even ratios, from about 0.1 to 2.7.
const SCALE_STEPS: RangeInclusive<i32> = -16..=7;
const SCALE_RATIO: f32 = 1.15;
/// Shifts of the log odds are tried from about -1 to 1.
const SHIFT_STEPS: RangeInclusive<i32> = -15..=15;
const SHIFT_STEP: f32 = 0.07;
/// The grid of what the settings turn off.
const NO_STEPS: RangeInclusive<i32> = 0..=0;

/// A Gaussian prior, which keeps a small validation set from deciding alone.
struct Prior {
    mean: f32,
    precision: f32,
}

impl Prior {
    fn penalty(&self, value: f32) -> f32 {
        0.5 * self.precision * (value - self.mean).powi(2)
    }
}

struct Priors {
    linear_share: Prior,
    scale: Prior,
    shift: Prior,
}

/// An even share and no change, held as firmly as by a few samples.
const PRIORS: Priors = Priors {
    linear_share: Prior { mean: 0.5, precision: 60.0 },
    scale: Prior { mean: 1.0, precision: 2.0 },
    shift: Prior { mean: 0.0, precision: 8.0 },
};
/// In a small cohort the linear models are the steadier part, and whatever a handful of validation
/// samples would change differs by chance from fold to fold.
const SMALL_COHORT_PRIORS: Priors = Priors {
    linear_share: Prior { mean: 0.7, precision: 100.0 },
    scale: Prior { mean: 1.0, precision: 15.0 },
    shift: Prior { mean: 0.0, precision: 100.0 },
};

/// The networks' mean output and the linear models', each `[.., samples, outputs]`.
pub struct Parts {
    pub networks: Tensor,
    pub linear: Tensor,
}

impl Parts {
    pub fn blend(&self, linear_share: f32, scale: f32, shifts: &[f32]) -> Tensor {
        self.networks.lerp(&self.linear, f64::from(linear_share)) * f64::from(scale) + Tensor::from_slice(shifts)
    }
}

#[derive(Clone, Copy)]
pub struct Calibration {
    pub linear_share: f32,
    pub scale: f32,
    /// Of the log odds of two classes.
    shift: f32,
}

pub fn mean_loss(outputs: &Tensor, labels: &Batch) -> f32 {
    let everyone = outputs.select(1, 0).ones_like();
    labels.loss(outputs, &everyone).double_value(&[]) as f32
}

impl Calibration {
    /// What is added to each output.
    pub fn shifts(self, outputs: usize) -> Vec<f32> {
        if outputs == 2 { vec![0.0, self.shift] } else { vec![0.0; outputs] }
    }

    /// Minus the log posterior.
    fn cost(self, parts: &Parts, labels: &Batch) -> f32 {
        let (samples, outputs) = parts.networks.size2().expect("samples by outputs");
        let blended = parts.blend(self.linear_share, self.scale, &self.shifts(outputs as usize));
        let priors = if (samples as usize) < FEW_TO_VALIDATE { &SMALL_COHORT_PRIORS } else { &PRIORS };
        mean_loss(&blended, labels) * samples as f32
            + priors.linear_share.penalty(self.linear_share)
            + priors.scale.penalty(self.scale)
            + priors.shift.penalty(self.shift)
    }

    pub fn choose(parts: &Parts, labels: &Batch, settings: &Settings) -> Self {
        let cheapest = |tried: Vec<Self>| {
            let costs = tried.iter().map(|candidate| candidate.cost(parts, labels));
            tried[costs.position_min_by(f32::total_cmp).expect("a grid is never empty")]
        };
        let share_steps = if settings.linear_blend { SHARE_STEPS } else { NO_STEPS };
        let scale_steps = if settings.calibration { SCALE_STEPS } else { NO_STEPS };
        let shift_steps = if settings.calibration { SHIFT_STEPS } else { NO_STEPS };
        let shares = share_steps.map(|step| SHARE_STEP * step as f32);
        let scales = scale_steps.map(|step| SCALE_RATIO.powi(step));
        let shifts = shift_steps.map(|step| SHIFT_STEP * step as f32);

        let unshifted =
            shares.cartesian_product(scales).map(|(linear_share, scale)| Self { linear_share, scale, shift: 0.0 });
        let scaled = cheapest(unshifted.collect());
        cheapest(shifts.map(|shift| Self { shift, ..scaled }).collect())
    }
}
