//! The linear mixed model of one pair of views, and its test of a predictor given others.
//!
//! In the rotation's coordinates the model is weighted least squares, so the tests of many responses
//! against all predictors are one matrix product.

use super::factors::Adjustment;
use super::rotation::Rotation;
use super::tails::{self, Shapes};
use super::values::Values;
use super::variance::VarianceModel;
use crate::links::design::Design;
use crate::links::profiles::Scale;
use crate::numeric::components::{orthonormal, principal_axes, remove_axis};
use crate::numeric::{Matrix, dot, random, stats};
use itertools::Itertools;
use std::ops::Range;

/// The noise may be larger along this many principal components of the predictors, and along the
/// covariates: many drugs, and many genes, vary in blood cell lines alone.
const VARIANCE_COMPONENTS: usize = 5;
/// Such a trend is believed as far as it exceeds this many squared standard errors.
const TREND_THRESHOLD: f32 = 4.0;
/// A predictor of which the given ones leave less than this share is one of them.
const LEAST_INFORMATION_LEFT: f32 = 1e-3;
/// A response of which they leave less than this share is fitted exactly.
const LEAST_RESIDUAL: f32 = 1e-6;

pub struct MixedModel {
    pub rotation: Rotation,
    variances: VarianceModel,
    /// Features by coordinates.
    responses: Matrix,
    predictors: Matrix,
    /// Predictors by bands.
    predictor_squares: Matrix,
    /// Predictors by samples: each sample's share of the variance of a test.
    leverages: Matrix,
    predictor_shapes: Vec<Shapes>,
    /// Orthonormal rows, across the samples.
    variance_trends: Matrix,
    missing_responses: Vec<Vec<usize>>,
}

/// A response, and the predictors that are held fixed while the others are tested.
pub struct Conditioning {
    pub response: usize,
    /// The variances are fitted with all of these in the model.
    pub leads: Vec<usize>,
    /// The one of them that is not held fixed.
    pub freed: Option<usize>,
}

/// A weighted least-squares fit. Vectors are whitened: divided by the standard deviations.
pub struct Regression {
    /// One over each band's standard deviation.
    pub whitening: Vec<f32>,
    /// Of length 1, or 0 where nothing is left.
    pub residual: Vec<f32>,
    sum_of_squares: f32,
    /// Orthonormal; they span the predictors that are held fixed.
    given: Vec<Vec<f32>>,
}

/// A regression, ready for its residual to be tested.
pub struct Residual {
    pub regression: Regression,
    shapes: Shapes,
    /// Each sample's noise variance, relative to the mean; `None` where they are equal.
    sample_variances: Option<Vec<f32>>,
    scale: Scale,
}

/// Of one residual with a run of predictors.
pub struct Partials {
    pub correlations: Vec<f32>,
    /// x' V⁻¹ x, beyond the predictors that are held fixed.
    pub information: Vec<f32>,
}

#[derive(Clone, Copy)]
pub struct Test {
    pub z: f32,
    pub correlation: f32,
    /// Of the correlation's Fisher transform.
    pub standard_error: f32,
    /// One over the standard error of the slope.
    pub precision: f32,
}

impl MixedModel {
    pub fn new(responses: &Values, predictors: &Values, design: &Design, adjustment: &Adjustment) -> Self {
        let samples = design.samples.len();
        let fixed = design.basis.rows().chain(adjustment.factors.rows());
        let fixed = adjustment.weighted(&Matrix::from_rows(samples, fixed));
        let fixed = orthonormal(fixed.rows().map(<[f32]>::to_vec).collect(), samples);
        let weighted_predictors = adjustment.weighted(&predictors.standardised);
        let rotation = Rotation::new(&weighted_predictors, fixed);
        let rotated_predictors = rotation.rotate(&weighted_predictors);
        drop(weighted_predictors);
        let rotated_responses = rotation.rotate(&adjustment.weighted(&responses.standardised));
        let variances =
            VarianceModel::new(&rotation.bands, rotated_responses.rows().map(|row| rotation.band_squares(row)));

        // A test is an inner product of the response's noise with V⁻¹ x. A typical V serves for its shape.
        let precisions = variances.typical.iter().map(|variance| variance.recip()).collect_vec();
        let mut contrasts = rotated_predictors.clone();
        contrasts.update(|_, row| row.copy_from_slice(&rotation.scaled(row, &precisions)));
        let mut contrasts = rotation.restore(&contrasts);
        contrasts.update(|_, row| stats::normalise(row));
        let wholes = rotation.restore(&rotated_predictors);
        let predictor_shapes =
            contrasts.rows().zip(wholes.rows()).map(|(noise, whole)| Shapes::of(noise, whole)).collect();
        drop(wholes);

        let components =
            principal_axes(&predictors.standardised, VARIANCE_COMPONENTS, &mut random::stream(0, "variance trends", 0));
        let trends = orthonormal(design.basis.rows().chain(components.rows()).map(<[f32]>::to_vec).collect(), samples);
        Self {
            predictor_squares: Matrix::from_rows(
                rotation.bands.len(),
                rotated_predictors.rows().map(|row| rotation.band_squares(row)),
            ),
            predictor_shapes,
            leverages: contrasts.map(|x| x * x),
            // The first row is the mean.
            variance_trends: Matrix::from_rows(samples, trends.rows().skip(1)),
            missing_responses: responses.missing.clone(),
            responses: rotated_responses,
            predictors: rotated_predictors,
            rotation,
            variances,
        }
    }

    pub fn responses(&self) -> usize {
        self.responses.height()
    }

    pub fn predictors(&self) -> usize {
        self.predictors.height()
    }

    pub fn degrees_of_freedom(&self) -> f32 {
        self.rotation.degrees_of_freedom()
    }

    /// The predictors' principal components, across the samples.
    pub fn leading_directions(&self) -> impl Iterator<Item = &[f32]> {
        self.rotation.axes.rows()
    }

    pub fn regress(&self, Conditioning { response, leads, freed }: &Conditioning) -> Regression {
        let mut residual = self.responses.row(*response).to_vec();
        if !leads.is_empty() {
            let rough = self.least_squares(*response, leads, &self.variances.typical);
            residual = self.rotation.scaled(&rough.residual, &rough.deviations());
        }
        let variances = self.variances.fit(&self.rotation.band_squares(&residual));
        let given = leads.iter().copied().filter(|&lead| Some(lead) != *freed).collect_vec();
        self.least_squares(*response, &given, &variances)
    }

    fn least_squares(&self, response: usize, predictors: &[usize], variances: &[f32]) -> Regression {
        let whitening = variances.iter().map(|variance| variance.sqrt().recip()).collect_vec();
        let mut residual = self.rotation.scaled(self.responses.row(response), &whitening);
        let total = dot(&residual, &residual);
        let mut given: Vec<Vec<f32>> = Vec::new();
        for &predictor in predictors {
            let mut axis = self.rotation.scaled(self.predictors.row(predictor), &whitening);
            given.iter().for_each(|earlier| remove_axis(&mut axis, earlier));
            stats::normalise(&mut axis);
            remove_axis(&mut residual, &axis);
            given.push(axis);
        }
        let sum_of_squares = dot(&residual, &residual);
        if sum_of_squares <= LEAST_RESIDUAL * total {
            residual.fill(0.0);
        }
        stats::normalise(&mut residual);
        Regression { whitening, residual, sum_of_squares, given }
    }

    pub fn residuals(&self, conditionings: &[Conditioning]) -> Vec<Residual> {
        let regressions = conditionings.iter().map(|conditioning| self.regress(conditioning)).collect_vec();
        // V⁻¹ r estimates each sample's own noise.
        let weighted = regressions.iter().map(|fit| self.rotation.scaled(&fit.residual, &fit.whitening));
        let noises = self.rotation.restore(&Matrix::from_rows(self.responses.width(), weighted));
        let unwhitened = regressions.iter().map(|fit| self.rotation.scaled(&fit.residual, &fit.deviations()));
        let wholes = self.rotation.restore(&Matrix::from_rows(self.responses.width(), unwhitened));
        let residual = |(regression, conditioning, noise, whole): (Regression, &Conditioning, &[f32], &[f32])| {
            let mut noise = noise.to_vec();
            stats::normalise(&mut noise);
            Residual {
                shapes: Shapes::of(&noise, whole).with_share(self.effective_share(&regression)),
                sample_variances: self.sample_variances(&noise, &self.missing_responses[conditioning.response]),
                scale: Scale::new((self.degrees_of_freedom() - regression.given.len() as f32).max(2.0)),
                regression,
            }
        };
        itertools::izip!(regressions, conditionings, noises.rows(), wholes.rows()).map(residual).collect()
    }

    /// The effective number of coordinates that hold the residual's variance, as a share of all.
    fn effective_share(&self, regression: &Regression) -> f32 {
        let bands = || self.rotation.bands.iter().zip(regression.deviations());
        let moment =
            |power: i32| bands().map(|(band, deviation)| band.degrees_of_freedom * deviation.powi(power)).sum::<f32>();
        moment(2).powi(2) / (moment(4) * self.degrees_of_freedom())
    }

    /// Regresses the squared noise on each trend, and on where the response is missing.
    fn sample_variances(&self, noise: &[f32], missing: &[usize]) -> Option<Vec<f32>> {
        let samples = noise.len();
        let excess = noise.iter().map(|x| samples as f32 * x * x - 1.0).collect_vec();
        let mut is_missing = vec![0.0; samples];
        missing.iter().for_each(|&s| is_missing[s] = 1.0);
        stats::standardise(&mut is_missing);
        let mut variances = None;
        let mut terms = vec![0.0; samples];
        for trend in self.variance_trends.rows().chain([&is_missing[..]]) {
            itertools::izip!(&mut terms, trend, &excess).for_each(|(term, along, excess)| *term = along * excess);
            let slope = dot(trend, &excess);
            let threshold = TREND_THRESHOLD * dot(&terms, &terms);
            if slope * slope > threshold {
                let shrunk = slope - threshold / slope;
                let variances: &mut Vec<f32> = variances.get_or_insert_with(|| vec![1.0; samples]);
                variances.iter_mut().zip(trend).for_each(|(variance, along)| *variance += shrunk * along);
            }
        }
        variances
    }

    pub fn partials(&self, residuals: &[Residual], predictors: Range<usize>) -> Vec<Partials> {
        let fits = || residuals.iter().map(|residual| &residual.regression);
        let vectors = fits().flat_map(|fit| {
            let whitened = std::iter::once(&fit.residual).chain(&fit.given);
            whitened.map(|vector| self.rotation.scaled(vector, &fit.whitening))
        });
        let products =
            Matrix::from_rows(self.predictors.width(), vectors).all().dots(self.predictors.slice(predictors.clone()));
        let precisions = fits().map(|fit| fit.whitening.iter().map(|x| x * x).collect_vec());
        let precisions = Matrix::from_rows(self.rotation.bands.len(), precisions);
        let totals = precisions.all().dots(self.predictor_squares.slice(predictors));

        let mut products = products.rows();
        let partials = |(fit, totals): (&Regression, &[f32])| {
            let with_residual = products.next().expect("a row for each vector");
            let mut information = totals.to_vec();
            for with_given in products.by_ref().take(fit.given.len()) {
                information.iter_mut().zip(with_given).for_each(|(left, product)| *left -= product * product);
            }
            let correlation = |(product, left, total): (&f32, &f32, &f32)| {
                if *left > LEAST_INFORMATION_LEFT * total { product / left.sqrt() } else { 0.0 }
            };
            Partials {
                correlations: itertools::izip!(with_residual, &information, totals).map(correlation).collect(),
                information,
            }
        };
        fits().zip(totals.rows()).map(partials).collect()
    }

    /// `inflation` is the response's genomic-control factor.
    pub fn test(
        &self,
        residual: &Residual,
        inflation: f32,
        predictor: usize,
        correlation: f32,
        information: f32,
    ) -> Test {
        let degrees_of_freedom = residual.degrees_of_freedom();
        let correlation = correlation.clamp(-1.0, 1.0);
        let unevenness =
            residual.sample_variances.as_ref().map_or(1.0, |variances| dot(variances, self.leverages.row(predictor)));
        let variance = inflation * unevenness.max(1.0) / degrees_of_freedom;
        let score = tails::calibrated(correlation / variance.sqrt(), residual.shapes, self.predictor_shapes[predictor]);
        let z = residual.scale.deviate(score / degrees_of_freedom.sqrt());
        // Where the tails make the test cautious, the interval is as wide as the test says.
        let implied_error = if z.abs() > 1.0 { correlation.clamp(-0.999, 0.999).atanh() / z } else { 0.0 };
        Test {
            z,
            correlation,
            standard_error: variance.sqrt().max(implied_error),
            precision: (information.max(0.0) * degrees_of_freedom
                / residual.regression.sum_of_squares.max(f32::EPSILON))
            .sqrt(),
        }
    }
}

impl Regression {
    /// Each band's standard deviation.
    pub fn deviations(&self) -> Vec<f32> {
        self.whitening.iter().map(|x| x.recip()).collect()
    }
}

impl Residual {
    pub fn degrees_of_freedom(&self) -> f32 {
        self.scale.degrees_of_freedom
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(rows: Vec<Vec<f32>>) -> Values {
        let mut standardised = Matrix::from_rows(24, &rows);
        standardised.update(|_, row| stats::standardise(row));
        let missing = vec![Vec::new(); rows.len()];
        Values {
            standardised: standardised.map(|x| x * 24f32.sqrt()),
            missing,
            means: Vec::new(),
            deviations: Vec::new(),
        }
    }

    #[test]
    fn partial_correlations_match_generalised_least_squares_with_the_whole_covariance() {
        let predictor =
            |j: usize| (0..24).map(|s| ((s * (2 * j + 3) + j * j * 5 + s * s * (j + 1) % 7) % 13) as f32).collect_vec();
        let predictors = (0..5).map(predictor).collect_vec();
        let response =
            (0..24).map(|s| ((s * s * 3 + s) % 11) as f32 + 0.5 * predictors[1][s] + 0.25 * predictors[3][s]);
        let responses = values(vec![response.collect()]);
        let design = Design {
            samples: vec![String::new(); 24],
            basis: orthonormal(vec![vec![1.0; 24]], 24),
            strata: Vec::new(),
        };
        let model = MixedModel::new(&responses, &values(predictors), &design, &Adjustment::none(&design));

        let variances = model.rotation.bands.iter().map(|band| 1.0 + 0.5 * band.eigenvalue).collect_vec();
        let mut residuals = model.residuals(&[Conditioning { response: 0, leads: vec![3], freed: None }]);
        residuals[0].regression = model.least_squares(0, &[3], &variances);
        let found = &model.partials(&residuals, 0..5)[0].correlations;
        // By numpy, with the inverse of V = I + K / 2. The first two eigenvalues share a band, hence the tolerance.
        for (found, expected) in found.iter().zip([0.078_859, 0.335_534, 0.018_482, 0.0, -0.020_580]) {
            assert!((found - expected).abs() < 0.015, "{found} against {expected}");
        }
    }
}
