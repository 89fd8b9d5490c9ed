//! The test of one predictor against a residual. Its partial correlation is made into a normal deviate,
//! allowing for missed structure, uneven noise and heavy tails.

use super::mixed_model::{MixedModel, Residual};
use super::probe::{Partial, Partials};
use super::tails::{self, Shapes};
use crate::links::profiles::Scale;
use crate::numeric::dot;
use crate::numeric::elementary::atanh;
use itertools::{Itertools, izip};
use multiversion::multiversion;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// A smaller statistic decides nothing, so its robust variance is not worth a pass over the samples.
const LEAST_ROBUST_Z: f32 = 1.5;
/// Keeps the Fisher transform finite.
const MOST_CORRELATION: f32 = 0.999;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Test {
    pub z: f32,
    pub correlation: f32,
    /// Of the correlation's Fisher transform.
    pub standard_error: f32,
    /// One over the standard error of the slope.
    pub precision: f32,
}

/// Tests predictors against one residual.
pub struct Tester<'a> {
    model: &'a MixedModel,
    residual: &'a Residual,
    null: Null,
}

/// What the null distributions of all of a residual's tests share.
#[derive(Clone, Copy)]
struct Null {
    scale: Scale,
    shapes: Shapes,
    inflation: f32,
    sum_of_squares: f32,
}

impl<'a> Tester<'a> {
    /// `inflation` is the response's genomic-control factor.
    pub fn new(model: &'a MixedModel, residual: &'a Residual, inflation: f32) -> Self {
        let sum_of_squares = residual.regression.sum_of_squares.max(f32::EPSILON);
        let null = Null { scale: residual.scale, shapes: residual.shapes, inflation, sum_of_squares };
        Self { model, residual, null }
    }

    pub fn test(&self, predictor: usize, partial: Partial) -> Test {
        let shapes = self.model.predictors.shapes[predictor];
        let mut test = self.null.test(partial, shapes, self.excess_variance(predictor));
        self.make_robust(predictor, &mut test);
        test
    }

    /// The same for a run of predictors, in vector instructions.
    pub fn test_all(&self, predictors: Range<usize>, partials: &Partials) -> Vec<Test> {
        let shapes = &self.model.predictors.shapes[predictors.clone()];
        let excess_variances = predictors.clone().map(|predictor| self.excess_variance(predictor)).collect_vec();
        let mut tests = test_each(self.null, partials, shapes, &excess_variances);
        for (predictor, test) in predictors.zip(&mut tests) {
            self.make_robust(predictor, test);
        }
        tests
    }

    /// Of the test, from uneven noise. A test is never made narrower.
    fn excess_variance(&self, predictor: usize) -> f32 {
        let Some(of_samples) = &self.residual.excess_variances else { return 0.0 };
        dot(of_samples, self.model.predictors.leverages.row(predictor)).max(0.0)
    }

    /// An interaction's statistic is no larger than its sandwich variance allows.
    fn make_robust(&self, predictor: usize, test: &mut Test) {
        let Some(noise) = &self.residual.noise else { return };
        if test.z.abs() <= LEAST_ROBUST_Z {
            return;
        }
        let sandwich = sandwich(self.model.predictors.test_weights.row(predictor), noise);
        let variance = self.null.inflation * sandwich / self.null.scale.degrees_of_freedom;
        let robust_z = test.correlation.abs() / variance.sqrt();
        test.z = test.z.abs().min(robust_z.max(LEAST_ROBUST_Z)).copysign(test.z);
        test.standard_error = test.standard_error.max(implied_error(test.correlation, test.z));
    }
}

#[multiversion(targets = "simd")]
fn test_each(null: Null, partials: &Partials, shapes: &[Shapes], excess_variances: &[f32]) -> Vec<Test> {
    let mut tests = vec![Test::default(); shapes.len()];
    for (test, &correlation, &information, &shapes, &excess_variance) in
        izip!(&mut tests, &partials.correlations, &partials.information, shapes, excess_variances)
    {
        *test = null.test(Partial { correlation, information }, shapes, excess_variance);
    }
    tests
}

impl Null {
    /// `shapes` are the predictor's.
    #[inline(always)]
    fn test(self, partial: Partial, shapes: Shapes, excess_variance: f32) -> Test {
        let degrees_of_freedom = self.scale.degrees_of_freedom;
        let correlation = partial.correlation.clamp(-1.0, 1.0);
        let deviation = (self.inflation * (1.0 + excess_variance) / degrees_of_freedom).sqrt();
        let score = tails::calibrated(correlation / deviation, self.shapes, shapes);
        let z = self.scale.deviate(score / degrees_of_freedom.sqrt());
        Test {
            z,
            correlation,
            standard_error: deviation.max(implied_error(correlation, z)),
            precision: (partial.information.max(0.0) * degrees_of_freedom / self.sum_of_squares).sqrt(),
        }
    }
}

/// Where a test is cautious, the interval is as wide as the test says. Near z = 0 the ratio means nothing.
#[inline(always)]
fn implied_error(correlation: f32, z: f32) -> f32 {
    let ratio = atanh(correlation.clamp(-MOST_CORRELATION, MOST_CORRELATION)) / z;
    if z.abs() > 1.0 { ratio } else { 0.0 }
}

/// The HC3 variance (MacKinnon and White 1985) of the inner product of two profiles of length 1, times
/// their number of samples. A feature is often noisier where its partner is high, and an interaction
/// would otherwise take that for a difference of slopes.
fn sandwich(weights: &[f32], noise: &[f32]) -> f32 {
    let slope = dot(weights, noise);
    let mut squares = 0.0;
    for (weight, noise) in weights.iter().zip(noise) {
        let leverage = weight * weight;
        let change_if_left_out = weight * (noise - slope * weight) / (1.0 - leverage).max(f32::EPSILON);
        squares += change_if_left_out * change_if_left_out;
    }
    weights.len() as f32 * squares
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_robust_variance_matches_the_jackknife() {
        // By hand: the squared changes of the slope as each sample is left out, summed, times 4.
        let variance = sandwich(&[0.8, -0.4, 0.2, -0.4], &[0.5, 0.5, -0.5, -0.5]);
        assert!((variance - 1.869_39).abs() < 1e-4, "{variance}");
    }
}
