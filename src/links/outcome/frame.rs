//! Least squares beyond a design's covariates, in the samples that have every value.
//!
//! Where subjects repeat, the samples count as many times fewer as the two residuals' design effect says.

use super::cox;
use super::profile::{Profile, Response};
use super::slope::Slope;
use crate::links::design::{Design, LEAST_DEGREES_OF_FREEDOM};
use crate::links::repeats::design_effect;
use crate::numeric::components::{orthonormal, remove_axis, remove_span};
use crate::numeric::{Matrix, dot, stats};
use itertools::Itertools;
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

/// Standard scores with less variance beyond the covariates are one of them, but for rounding.
const LEAST_VARIANCE_LEFT: f32 = 1e-5;
/// Keeps the statistic of an exact fit finite.
const LEAST_UNEXPLAINED: f64 = 1e-7;

#[derive(Clone)]
pub struct Frame<'a> {
    design: &'a Design,
    /// Places among the design's samples.
    samples: Vec<usize>,
    /// Orthonormal rows across these samples. The first is their mean.
    basis: Matrix,
}

/// What the covariates leave of a profile.
struct Residual {
    /// Of length 1.
    direction: Vec<f32>,
    /// In the profile's own units.
    length: f64,
}

impl<'a> Frame<'a> {
    pub fn new(design: &'a Design) -> Self {
        Self { design, samples: (0..design.samples.len()).collect(), basis: design.basis.clone() }
    }

    /// Without the samples that any of the profiles lacks.
    pub fn complete_for(&self, profiles: &[&Profile]) -> Self {
        let has_all = |&sample: &usize| profiles.iter().all(|profile| !profile.scores[sample].is_nan());
        let kept = self.samples.iter().positions(has_all).collect_vec();
        if kept.len() == self.samples.len() {
            return self.clone();
        }
        let axes = self.basis.rows().map(|axis| kept.iter().map(|&place| axis[place]).collect());
        Self {
            design: self.design,
            samples: kept.iter().map(|&place| self.samples[place]).collect(),
            basis: orthonormal(axes.collect(), kept.len()),
        }
    }

    /// With more covariates. As in the design, the samples that lack one get a mean of their own.
    pub fn holding(&self, profiles: &[&Profile]) -> Self {
        let mut frame = self.clone();
        for profile in profiles {
            let is_missing = self.samples.iter().map(|&sample| f32::from(profile.scores[sample].is_nan()));
            frame.add_covariate(is_missing.collect());
            frame.add_covariate(self.zero_filled(profile));
        }
        frame
    }

    fn add_covariate(&mut self, values: Vec<f32>) {
        if let Some(residual) = self.beyond_covariates(values) {
            self.basis.append(&Matrix::from_rows(self.samples.len(), [residual.direction]));
        }
    }

    fn zero_filled(&self, profile: &Profile) -> Vec<f32> {
        self.samples.iter().map(|&sample| profile.scores[sample]).map(|x| if x.is_nan() { 0.0 } else { x }).collect()
    }

    fn beyond_covariates(&self, mut values: Vec<f32>) -> Option<Residual> {
        self.basis.rows().for_each(|axis| remove_axis(&mut values, axis));
        let squares = dot(&values, &values);
        stats::normalise(&mut values);
        self.is_more_than_rounding(squares).then(|| Residual { direction: values, length: f64::from(squares).sqrt() })
    }

    /// `None` where nothing is left.
    fn residual(&self, profile: &Profile) -> Option<Residual> {
        let residual = self.beyond_covariates(self.zero_filled(profile))?;
        Some(Residual { length: residual.length * f64::from(profile.deviation), ..residual })
    }

    /// Whether the covariates leave nothing of it.
    pub fn determines(&self, profile: &Profile) -> bool {
        self.residual(profile).is_none()
    }

    /// Of each predictor with the response; 0 where nothing is left. A gap counts as the mean, so this is for choosing
    /// what to test, and for no test.
    pub fn rough_correlations(&self, response: &Profile, predictors: &[Profile]) -> Vec<f32> {
        let Some(y) = self.residual(response) else { return vec![0.0; predictors.len()] };
        let fill = |predictor: usize, row: &mut [f32]| row.copy_from_slice(&self.zero_filled(&predictors[predictor]));
        let mut residuals = Matrix::build(predictors.len(), self.samples.len(), fill);
        remove_span(&mut residuals, &self.basis);
        residuals.map_rows(|x| {
            let squares = dot(x, x);
            if self.is_more_than_rounding(squares) { dot(x, &y.direction) / squares.sqrt() } else { 0.0 }
        })
    }

    fn is_more_than_rounding(&self, squares: f32) -> bool {
        squares > LEAST_VARIANCE_LEFT * self.samples.len() as f32
    }

    pub fn degrees_of_freedom(&self) -> f64 {
        self.samples.len() as f64 - self.basis.height() as f64
    }

    fn design_effect(&self, first: &[f32], second: &[f32]) -> f64 {
        let Some(repeats) = &self.design.repeats else { return 1.0 };
        let autocovariances = |direction: &[f32]| {
            let mut in_design = vec![0.0; self.design.samples.len()];
            self.samples.iter().zip(direction).for_each(|(&sample, &x)| in_design[sample] = x);
            repeats.autocovariances(&in_design)
        };
        design_effect(dot(&autocovariances(first), &autocovariances(second)), self.design.baseline).into()
    }

    /// Those that so many `slopes` leave. The mean costs a whole subject, so exact copies of each sample count once.
    fn effective_degrees_of_freedom(&self, design_effect: f64, slopes: usize) -> Option<f64> {
        let left = (self.degrees_of_freedom() + 1.0) / design_effect - 1.0 - slopes as f64;
        (left >= LEAST_DEGREES_OF_FREEDOM.into()).then_some(left)
    }

    /// The frame must be complete for both. `None` where either is constant, or the samples are too few.
    pub fn slope(&self, response: &Profile, predictor: &Profile) -> Option<Slope> {
        let y = self.residual(response)?;
        let x = self.residual(predictor)?;
        let correlation = f64::from(dot(&y.direction, &x.direction)).clamp(-1.0, 1.0);
        let design_effect = self.design_effect(&y.direction, &x.direction);
        let degrees_of_freedom = self.effective_degrees_of_freedom(design_effect, 1)?;
        let unexplained = (1.0 - correlation * correlation).max(LEAST_UNEXPLAINED);
        let standardised = Slope {
            estimate: correlation,
            standard_error: (unexplained / degrees_of_freedom).sqrt(),
            degrees_of_freedom: Some(degrees_of_freedom),
            correlation,
            design_effect,
            samples: self.samples.len(),
        };
        Some(standardised.times(y.length / x.length))
    }

    /// The F test of several predictors together.
    pub fn joint_p_value(&self, response: &Profile, predictors: &[&Profile]) -> Option<f64> {
        let y = self.residual(response)?.direction;
        let with_predictors = self.holding(predictors).basis;
        let axes = with_predictors.rows().skip(self.basis.height()).collect_vec();
        let explained: f64 = axes.iter().map(|axis| f64::from(dot(&y, axis)).powi(2)).sum();
        let design_effect = axes.iter().map(|axis| self.design_effect(&y, axis)).reduce(f64::max)?;
        let left = self.effective_degrees_of_freedom(design_effect, axes.len())?;
        let statistic = explained / axes.len() as f64 / ((1.0 - explained).max(LEAST_UNEXPLAINED) / left);
        Some(FisherSnedecor::new(axes.len() as f64, left).ok()?.sf(statistic))
    }

    /// As [`Self::slope`]. Of survival it is the logarithm of a hazard ratio, and the correlation is that with the
    /// martingale residuals.
    pub fn effect(&self, response: &Response, predictor: &Profile) -> Option<Slope> {
        let linear = self.slope(&response.profile, predictor)?;
        let Some(follow_up) = &response.follow_up else { return Some(linear) };
        let follow_up: Vec<_> = self.samples.iter().map(|&sample| follow_up[sample]).collect::<Option<_>>()?;
        let x = self.residual(predictor)?;
        let regressors = self.basis.rows().skip(1).chain([x.direction.as_slice()]);
        let fit = cox::fit(&Matrix::from_rows(self.samples.len(), regressors), &follow_up)?;
        let last = Slope {
            estimate: *fit.coefficients.last()?,
            standard_error: (fit.variances.last()? * linear.design_effect).sqrt(),
            degrees_of_freedom: linear.degrees_of_freedom.filter(|_| self.design.repeats.is_some()),
            ..linear
        };
        Some(last.times(x.length.recip()))
    }
}
