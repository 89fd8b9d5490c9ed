//! The linear mixed model of one pair of views, and its test of a predictor given others.

use super::factors::Adjustment;
use super::predictors::Predictors;
use super::rotation::Rotation;
use super::tails::{self, Shapes};
use super::terms::Terms;
use super::variance::VarianceModel;
use crate::links::design::Design;
use crate::links::profiles::Scale;
use crate::numeric::components::{orthonormal, remove_axis, remove_span};
use crate::numeric::{Matrix, dot, stats};
use itertools::Itertools;

/// A trend of the noise variance is believed as far as it exceeds this many squared standard errors.
const TREND_THRESHOLD: f32 = 4.0;
/// A response of which the given predictors leave less than this share is fitted exactly.
const LEAST_RESIDUAL: f32 = 1e-6;
/// A smaller statistic decides nothing, so its robust variance is not worth a pass over the samples.
const LEAST_ROBUST_Z: f32 = 1.5;

pub struct MixedModel {
    pub rotation: Rotation,
    variances: VarianceModel,
    /// Features by coordinates.
    responses: Matrix,
    pub predictors: Predictors,
    /// Orthonormal rows, across the samples.
    variance_trends: Matrix,
    missing_responses: Vec<Vec<usize>>,
}

/// A response, and the predictors that are held fixed while the others are tested.
#[derive(Clone)]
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
    pub sum_of_squares: f32,
    /// Orthonormal; they span the predictors that are held fixed.
    pub given: Vec<Vec<f32>>,
}

/// A regression, ready for its residual to be tested.
pub struct Residual {
    pub regression: Regression,
    shapes: Shapes,
    /// Each sample's noise variance, relative to the mean; `None` where they are equal.
    sample_variances: Option<Vec<f32>>,
    scale: Scale,
    /// Each sample's own noise, of length 1, where the tests need a robust variance.
    noise: Option<Vec<f32>>,
}

#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Test {
    pub z: f32,
    pub correlation: f32,
    /// Of the correlation's Fisher transform.
    pub standard_error: f32,
    /// One over the standard error of the slope.
    pub precision: f32,
}

impl MixedModel {
    pub fn new(terms: &Terms, design: &Design, adjustment: &Adjustment) -> Self {
        let Terms { responses, predictors, removed, device, .. } = terms;
        let samples = design.samples.len();
        let fixed = design.basis.rows().chain(removed.iter().flat_map(Matrix::rows)).chain(adjustment.factors.rows());
        let fixed = adjustment.weighted(&Matrix::from_rows(samples, fixed));
        let fixed = orthonormal(fixed.rows().map(<[f32]>::to_vec).collect(), samples);
        let mut residuals = adjustment.weighted(&predictors.standardised);
        remove_span(&mut residuals, &fixed);
        let rotation = Rotation::new(&residuals, fixed, *device);
        drop(residuals);

        let rotate = |values: &Matrix| values.map_pieces(|piece| rotation.rotate(&adjustment.weighted(piece)));
        let rotated_responses = rotate(&responses.standardised);
        let squares = rotated_responses.map_rows(|row| rotation.band_squares(row));
        let variances = VarianceModel::new(&rotation.bands, squares.into_iter());
        let rotated = rotate(&predictors.standardised);
        let trends = design.basis.rows().chain(terms.variance_axes.rows());
        let trends = orthonormal(trends.map(<[f32]>::to_vec).collect(), samples);
        Self {
            predictors: Predictors::new(rotated, &rotation, &variances.typical, removed.is_some(), *device),
            // The first row is the mean.
            variance_trends: Matrix::from_rows(samples, trends.rows().skip(1)),
            missing_responses: responses.missing.clone(),
            responses: rotated_responses,
            rotation,
            variances,
        }
    }

    /// With further predictors, which leave the samples' covariance as it is. The samples must be unweighted.
    pub fn with_predictors(mut self, values: &Matrix) -> Self {
        self.predictors.append(&self.rotation.rotate(values), &self.rotation, &self.variances.typical);
        self
    }

    pub fn responses(&self) -> usize {
        self.responses.height()
    }

    pub fn predictors(&self) -> usize {
        self.predictors.rotated.height()
    }

    pub fn degrees_of_freedom(&self) -> f32 {
        self.rotation.degrees_of_freedom()
    }

    /// In the rotation's coordinates.
    pub fn predictor(&self, predictor: usize) -> &[f32] {
        self.predictors.rotated.row(predictor)
    }

    /// One over each band's standard deviation, for the average response.
    pub fn typical_whitening(&self) -> Vec<f32> {
        self.variances.typical.iter().map(|variance| variance.sqrt().recip()).collect()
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
            let mut axis = self.rotation.scaled(self.predictors.rotated.row(predictor), &whitening);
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
                noise: self.predictors.are_interactions.then_some(noise),
                regression,
            }
        };
        itertools::izip!(regressions, conditionings, noises.rows(), wholes.rows()).map(residual).collect()
    }

    /// Of one lead, given the others.
    pub fn slope(&self, conditioning: &Conditioning, lead: usize) -> f32 {
        let leads = conditioning.leads.clone();
        let fit = self.regress(&Conditioning { response: conditioning.response, leads, freed: Some(lead) });
        let mut axis = self.rotation.scaled(self.predictors.rotated.row(lead), &fit.whitening);
        fit.given.iter().for_each(|earlier| remove_axis(&mut axis, earlier));
        fit.sum_of_squares.sqrt() * dot(&fit.residual, &axis) / dot(&axis, &axis).max(f32::MIN_POSITIVE)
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
        let mut variances = None;
        let mut terms = vec![0.0; samples];
        let of_gaps = (!missing.is_empty()).then(|| {
            let mut is_missing = vec![0.0; samples];
            missing.iter().for_each(|&s| is_missing[s] = 1.0);
            stats::standardise(&mut is_missing);
            is_missing
        });
        for trend in self.variance_trends.rows().chain(of_gaps.as_deref()) {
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
        let unevenness = residual
            .sample_variances
            .as_ref()
            .map_or(1.0, |variances| dot(variances, self.predictors.leverages.row(predictor)));
        let variance = inflation * unevenness.max(1.0) / degrees_of_freedom;
        let score =
            tails::calibrated(correlation / variance.sqrt(), residual.shapes, self.predictors.shapes[predictor]);
        let mut z = residual.scale.deviate(score / degrees_of_freedom.sqrt());
        if let Some(noise) = residual.noise.as_ref().filter(|_| z.abs() > LEAST_ROBUST_Z) {
            let robust_variance =
                inflation * sandwich(self.predictors.test_weights.row(predictor), noise) / degrees_of_freedom;
            let robust_z = correlation.abs() / robust_variance.sqrt();
            z = z.abs().min(robust_z.max(LEAST_ROBUST_Z)).copysign(z);
        }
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

/// The HC3 variance (MacKinnon and White 1985) of the inner product of two profiles of length 1, times
/// their number of samples. A feature is often noisier where its partner is high, and an interaction
/// would otherwise take that for a difference of slopes.
fn sandwich(weights: &[f32], noise: &[f32]) -> f32 {
    let slope = dot(weights, noise);
    let left_out_term = |(w, e): (&f32, &f32)| w * (e - slope * w) / (1.0 - w * w).max(f32::EPSILON);
    weights.len() as f32 * weights.iter().zip(noise).map(|pair| left_out_term(pair).powi(2)).sum::<f32>()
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
    use crate::links::direct::probe::Probe;
    use crate::links::direct::values::Values;

    #[test]
    fn the_robust_variance_matches_the_jackknife() {
        // By hand: the squared changes of the slope as each sample is left out, summed, times 4.
        let variance = sandwich(&[0.8, -0.4, 0.2, -0.4], &[0.5, 0.5, -0.5, -0.5]);
        assert!((variance - 1.869_39).abs() < 1e-4, "{variance}");
    }

    fn values(rows: Vec<Vec<f32>>) -> Values {
        let mut standardised = Matrix::from_rows(24, &rows);
        standardised.update(|_, row| stats::standardise(row));
        let missing = vec![Vec::new(); rows.len()];
        Values { standardised: standardised.map(|x| x * 24f32.sqrt()), missing, ..Values::default() }
    }

    #[test]
    fn partial_correlations_match_generalised_least_squares_with_the_whole_covariance() {
        let predictor =
            |j: usize| (0..24).map(|s| ((s * (2 * j + 3) + j * j * 5 + s * s * (j + 1) % 7) % 13) as f32).collect_vec();
        let predictors = (0..5).map(predictor).collect_vec();
        let response =
            (0..24).map(|s| ((s * s * 3 + s) % 11) as f32 + 0.5 * predictors[1][s] + 0.25 * predictors[3][s]);
        let responses = values(vec![response.collect()]);
        let mut design = Design::default();
        design.samples = vec![String::new(); 24];
        design.basis = orthonormal(vec![vec![1.0; 24]], 24);
        let model = Terms::new(responses, values(predictors)).unadjusted(&design);

        let variances = model.rotation.bands.iter().map(|band| 1.0 + 0.5 * band.eigenvalue).collect_vec();
        let mut residuals = model.residuals(&[Conditioning { response: 0, leads: vec![3], freed: None }]);
        residuals[0].regression = model.least_squares(0, &[3], &variances);
        let found = &Probe::new(&model, &residuals).partials(0..5)[0].correlations;
        // By numpy, with the inverse of V = I + K / 2. The first two eigenvalues share a band, hence the tolerance.
        for (found, expected) in found.iter().zip([0.078_859, 0.335_534, 0.018_482, 0.0, -0.020_580]) {
            assert!((found - expected).abs() < 0.015, "{found} against {expected}");
        }
    }
}
