//! A linear model of many targets on all features: many small effects, and a few large ones.
//!
//! ```text
//! y = Z u + Z b + e      u ~ N(0, D)      e ~ N(0, λ I)      b = a sum of a few single effects
//! ```
//!
//! Without b this is ridge regression. With it, it is close to the sparse linear mixed model of Zhou,
//! Carbonetto and Stephens (2013), fitted by forward steps of single-effect regression (Wang, Sarkar,
//! Carbonetto and Stephens 2020). A drug's own target gene then counts in full, where ridge spreads it
//! over thousands. One decomposition of K = Z D Zᵀ serves all targets.
//! Time: O(samples × features × (targets + rank)).

use crate::numeric::Matrix;
use crate::numeric::components::principal_axes;
use crate::numeric::random::Rng;
use itertools::Itertools;
use tch::{Device, Kind, Tensor};

/// Directions of K beyond this many count as noise, which keeps the time linear in the samples.
const MOST_RANK: usize = 1000;
/// The λ that are tried: 0.01 to 100, in steps of a third of a decade.
const PENALTY_STEPS: std::ops::RangeInclusive<i32> = -6..=6;
const STEPS_PER_DECADE: f64 = 3.0;
/// Of expectation maximisation, which fills the missing values with fitted ones.
const FILLING_ROUNDS: usize = 25;
/// Large effects for each target.
const SINGLE_EFFECTS: usize = 3;
/// The prior variance of one of them: it explains about 2% of a target's variance.
const EFFECT_VARIANCE: f64 = 0.02;
/// Keeps a constant feature, and a target that is fitted exactly, from a division by zero.
const LEAST_DIVISOR: f64 = 1e-6;

/// A column for each target. The last row is the intercept.
pub type Weights = Matrix;

pub struct Regression {
    /// Z, with a last column of ones.
    design: Tensor,
    /// D, as a column.
    variances: Tensor,
    /// Of K, as columns.
    eigenvectors: Tensor,
    eigenvalues: Tensor,
    /// Zero where missing.
    responses: Tensor,
    /// 0 where a response is missing, and else 1.
    observed: Tensor,
    /// λ
    penalty: f64,
}

/// As a row.
fn column_sums(terms: &Tensor) -> Tensor {
    terms.sum_dim_intlist(0, true, None)
}

/// The views' standard scores side by side, and a column of ones.
pub fn design(views: &[Matrix]) -> Matrix {
    let ones = Matrix::filled(views[0].height(), 1, 1.0);
    Matrix::side_by_side(&views.iter().chain([&ones]).collect_vec())
}

impl Regression {
    /// `views` and `responses` are standard scores, with a row for each sample. A missing response is NaN.
    pub fn new(views: &[Matrix], responses: &Matrix, rng: &mut Rng) -> Self {
        // Each view may explain as much as any other, however many features it has.
        let of_view = |view: &Matrix| vec![1.0 / (views.len() * view.width()) as f32; view.width()];
        let of_intercept = 1.0;
        let variances = views.iter().flat_map(of_view).chain([of_intercept]).collect_vec();
        let variances = Tensor::from_slice(&variances).unsqueeze(1);
        let design = design(views).tensor(Device::Cpu);
        // K = rootᵀ root, so the principal axes of the root are its eigenvectors.
        let root = Matrix::from_tensor(&(design.tr() * variances.sqrt()));
        let axes = principal_axes(&root, MOST_RANK.min(root.height()), rng);
        let responses = responses.tensor(Device::Cpu);
        let mut regression = Self {
            design,
            variances,
            eigenvectors: axes.tensor(Device::Cpu).tr(),
            eigenvalues: column_sums(&root.dots(&axes).tensor(Device::Cpu).square()).tr(),
            observed: responses.isfinite().to_kind(Kind::Float),
            responses: responses.nan_to_num(0.0, None, None),
            penalty: 1.0,
        };
        regression.choose_penalty();
        regression
    }

    /// The eigenvalues of the hat matrix K (K + λ I)⁻¹.
    fn shrinkage(&self, penalty: f64) -> Tensor {
        &self.eigenvalues / (&self.eigenvalues + penalty)
    }

    fn fitted(&self, responses: &Tensor, penalty: f64) -> Tensor {
        self.eigenvectors.matmul(&(self.eigenvectors.tr().matmul(responses) * self.shrinkage(penalty)))
    }

    /// By the leave-one-out error over all targets. One each would be chosen too noisily.
    fn choose_penalty(&mut self) {
        let error = |penalty: f64| {
            let leverages = self.eigenvectors.square().matmul(&self.shrinkage(penalty));
            let left_out = (&self.responses - self.fitted(&self.responses, penalty)) / (1f64 - leverages);
            left_out.square().mean(None).double_value(&[])
        };
        let tried = PENALTY_STEPS.map(|step| 10f64.powf(f64::from(step) / STEPS_PER_DECADE)).collect_vec();
        let best = tried.iter().map(|&penalty| error(penalty)).position_min_by(f64::total_cmp).expect("never empty");
        // The zeros that stand for missing values act as noise, and raise the best λ by about this factor.
        self.penalty = tried[best] * self.observed.mean(None).double_value(&[]);
    }

    /// (K + λ I)⁻¹ y, for each target over the samples that have it.
    fn solve(&self, responses: &Tensor) -> Tensor {
        let is_complete = self.observed.min().double_value(&[]) > 0.0;
        let mut fitted = self.fitted(&(responses * &self.observed), self.penalty);
        if !is_complete {
            for _ in 0..FILLING_ROUNDS {
                let filled = fitted.lerp_tensor(responses, &self.observed);
                fitted = self.fitted(&filled, self.penalty);
            }
        }
        (responses - fitted) * &self.observed / self.penalty
    }

    /// The posterior mean of u.
    fn small_effects(&self, responses: &Tensor) -> Tensor {
        self.design.tr().matmul(&self.solve(responses)) * &self.variances
    }

    pub fn ridge(&self) -> Weights {
        Matrix::from_tensor(&self.small_effects(&self.responses))
    }

    pub fn with_large_effects(&self) -> Weights {
        let counts = column_sums(&self.observed).clamp_min(1.0);
        // zᵀ (K + λ I)⁻¹ z of each feature, cut to the share of samples that each target has.
        let explained =
            column_sums(&(self.eigenvectors.tr().matmul(&self.design).square() * self.shrinkage(self.penalty)));
        let unexplained = (column_sums(&self.design.square()) - explained).clamp_min(LEAST_DIVISOR);
        let observed_shares = &counts / self.observed.size()[0];
        let precisions = (unexplained / self.penalty).tr() * observed_shares;

        let mut effects = precisions.zeros_like();
        let mut residuals = self.responses.copy();
        for _ in 0..SINGLE_EFFECTS {
            let solved = self.solve(&residuals);
            let noise = (column_sums(&(&solved * &residuals)) / &counts).clamp_min(LEAST_DIVISOR);
            effects += single_effect(&self.design.tr().matmul(&solved), &precisions, &noise);
            residuals = &self.responses - self.design.matmul(&effects);
        }
        Matrix::from_tensor(&(self.small_effects(&residuals) + effects))
    }
}

/// The posterior mean of one effect for each target, where no effect at all is as likely as some.
/// A feature's own estimate is `score / precision`, with the variance `noise / precision`.
fn single_effect(scores: &Tensor, precisions: &Tensor, noise: &Tensor) -> Tensor {
    let features = scores.size()[0];
    let estimates = scores / precisions;
    let signal_to_noise = precisions * EFFECT_VARIANCE / noise;
    let shrinkage = &signal_to_noise / (&signal_to_noise + 1.0);
    let log_bayes_factors = (&estimates * scores / noise * &shrinkage - signal_to_noise.log1p()) * 0.5;
    let log_odds = Tensor::cat(&[log_bayes_factors - (features as f64).ln(), noise.zeros_like()], 0);
    // The last row stands for no effect.
    let inclusion_probabilities = log_odds.softmax(0, None).narrow(0, 0, features);
    inclusion_probabilities * shrinkage * estimates
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random;

    #[test]
    fn ridge_with_missing_values_matches_a_direct_solution_on_the_rest() {
        let mut rng = random::stream(1, "test", 0);
        let view = random::normal_matrix(40, 70, &mut rng);
        let responses =
            Matrix::from_fn(
                40,
                2,
                |s, t| if t == 1 && s >= 28 { f32::NAN } else { view[(s, 0)] + random::normal(&mut rng) },
            );
        let mut regression = Regression::new(&[view], &responses, &mut rng);
        regression.penalty = 1.5;
        let found = regression.ridge().tensor(Device::Cpu);
        for (target, samples) in [(0, 40), (1, 28)] {
            let z = regression.design.narrow(0, 0, samples);
            let y = regression.responses.narrow(0, 0, samples).narrow(1, target, 1);
            let precision = z.tr().matmul(&z) + (1.5f64 / &regression.variances).squeeze().diag(0);
            let expected = precision.inverse().matmul(&z.tr().matmul(&y));
            assert!(found.narrow(1, target, 1).allclose(&expected, 1e-3, 1e-4, false), "target {target}");
        }
    }

    #[test]
    fn a_lone_large_effect_is_kept_where_ridge_loses_it() {
        let mut rng = random::stream(2, "test", 0);
        let view = random::normal_matrix(200, 1000, &mut rng);
        let responses = Matrix::from_fn(200, 1, |s, _| 0.7 * view[(s, 5)] + 0.7 * random::normal(&mut rng));
        let regression = Regression::new(&[view], &responses, &mut rng);
        assert!(regression.ridge()[(5, 0)] < 0.15);
        assert!((regression.with_large_effects()[(5, 0)] - 0.7).abs() < 0.2);
    }
}
