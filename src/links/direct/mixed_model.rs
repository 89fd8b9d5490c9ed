//! The linear mixed model of one pair of views, and its regression of a response on some predictors.

use super::factors::Adjustment;
use super::predictors::{Predictors, TypicalNoise};
use super::rotation::Rotation;
use super::tails::Shapes;
use super::terms::Terms;
use super::variance::VarianceModel;
use super::variance_trends::VarianceTrends;
use crate::links::design::{Design, LEAST_DEGREES_OF_FREEDOM};
use crate::links::profiles::Scale;
use crate::numeric::components::{orthonormal, remove_axis, remove_span};
use crate::numeric::{Matrix, dot, runs, stats};
use itertools::{Itertools, izip};
use rayon::prelude::*;

/// A response of which the given predictors leave less than this share is fitted exactly.
const LEAST_RESIDUAL: f32 = 1e-6;
/// Enough for all threads, and few enough to copy however many the samples are.
pub const RESPONSES_AT_ONCE: usize = 1024;

pub struct MixedModel {
    pub rotation: Rotation,
    variances: VarianceModel,
    /// Features by coordinates.
    responses: Matrix,
    pub predictors: Predictors,
    trends: VarianceTrends,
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

/// The same for every response.
pub struct AllResiduals {
    pub rotation: Rotation,
    /// Responses by coordinates.
    pub whitened: Matrix,
    pub whitenings: Vec<Vec<f32>>,
}

/// A regression, ready for its residual to be tested.
pub struct Residual {
    pub regression: Regression,
    pub shapes: Shapes,
    /// From [`VarianceTrends::excess_variances`].
    pub excess_variances: Option<Vec<f32>>,
    pub scale: Scale,
    /// Each sample's own noise, of length 1, where the tests need a robust variance.
    pub noise: Option<Vec<f32>>,
}

impl MixedModel {
    pub fn new(terms: &Terms, design: &Design, adjustment: &Adjustment) -> Self {
        let fixed = fixed_effects(terms, design, adjustment);
        let mut residuals = adjustment.weighted(&terms.predictors.standardised);
        remove_span(&mut residuals, &fixed);
        let rotation = Rotation::new(&residuals, fixed, terms.device);
        drop(residuals);

        let rotate = |values: &Matrix| values.map_pieces(|piece| rotation.rotate(&adjustment.weighted(piece)));
        let responses = rotate(&terms.responses.standardised);
        let squares = responses.map_rows(|row| rotation.band_squares(row));
        let variances = VarianceModel::new(&rotation.bands, squares.into_iter());
        let trends = VarianceTrends::new(common_trends(terms, design), &terms.responses.missing);

        let noise = TypicalNoise { rotation: &rotation, variances: &variances.typical, trends: &trends };
        let rotated = rotate(&terms.predictors.standardised);
        let predictors = Predictors::new(rotated, noise, terms.are_interactions(), terms.device);
        Self { rotation, variances, responses, predictors, trends }
    }

    /// With further predictors, which leave the samples' covariance as it is. The samples must be unweighted.
    pub fn with_predictors(mut self, values: &Matrix) -> Self {
        let noise = TypicalNoise { rotation: &self.rotation, variances: &self.variances.typical, trends: &self.trends };
        self.predictors.append(&self.rotation.rotate(values), noise);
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

    /// Regresses each response on its `leads`. The residuals take the responses' place, which spares a copy.
    pub fn into_residuals(mut self, leads: &[Vec<usize>]) -> AllResiduals {
        let mut whitenings = Vec::new();
        for responses in runs(self.responses(), RESPONSES_AT_ONCE) {
            let regress =
                |response| self.regress(&Conditioning { response, leads: leads[response].clone(), freed: None });
            let regressions: Vec<Regression> = responses.clone().into_par_iter().map(regress).collect();
            for (response, regression) in responses.zip(regressions) {
                self.responses.row_mut(response).copy_from_slice(&regression.residual);
                whitenings.push(regression.whitening);
            }
        }
        AllResiduals { rotation: self.rotation, whitened: self.responses, whitenings }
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
        let mut residuals = Vec::new();
        for (regression, conditioning, noise, whole) in izip!(regressions, conditionings, noises.rows(), wholes.rows())
        {
            let mut noise = noise.to_vec();
            stats::normalise(&mut noise);
            let degrees_of_freedom = self.degrees_of_freedom() - regression.given.len() as f32;
            residuals.push(Residual {
                shapes: Shapes::of(&noise, whole).with_share(self.effective_share(&regression)),
                excess_variances: self.trends.excess_variances(conditioning.response, &noise),
                scale: Scale::new(degrees_of_freedom.max(LEAST_DEGREES_OF_FREEDOM)),
                noise: self.predictors.are_interactions.then_some(noise),
                regression,
            });
        }
        residuals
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
        let mut variances = 0.0;
        let mut squared_variances = 0.0;
        for (band, deviation) in self.rotation.bands.iter().zip(regression.deviations()) {
            variances += band.degrees_of_freedom * deviation.powi(2);
            squared_variances += band.degrees_of_freedom * deviation.powi(4);
        }
        variances.powi(2) / (squared_variances * self.degrees_of_freedom())
    }
}

/// Those of the model that these would make.
pub fn degrees_of_freedom(terms: &Terms, design: &Design, adjustment: &Adjustment) -> f32 {
    (design.samples.len() - fixed_effects(terms, design, adjustment).height()) as f32
}

/// Orthonormal rows that span the covariates and the hidden factors, in the weighted samples.
fn fixed_effects(terms: &Terms, design: &Design, adjustment: &Adjustment) -> Matrix {
    let of_main_effects = terms.removed.iter().flat_map(Matrix::rows);
    let effects = design.basis.rows().chain(of_main_effects).chain(adjustment.factors.rows());
    let weighted = adjustment.weighted(&Matrix::from_rows(design.samples.len(), effects));
    orthonormal(weighted.rows().map(<[f32]>::to_vec).collect(), weighted.width())
}

/// The directions along which any response's noise may grow.
fn common_trends(terms: &Terms, design: &Design) -> Matrix {
    let directions = design.basis.rows().chain(terms.variance_axes.rows());
    let trends = orthonormal(directions.map(<[f32]>::to_vec).collect(), design.samples.len());
    // The first row is the mean.
    trends.slice(1..trends.height()).to_matrix()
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
        let mut found = Vec::new();
        Probe::new(&model, &residuals).visit_partials(0..5, |_, partials| found.clone_from(&partials.correlations));
        // By numpy, with the inverse of V = I + K / 2. The first two eigenvalues share a band, hence the tolerance.
        for (found, expected) in found.iter().zip([0.078_859, 0.335_534, 0.018_482, 0.0, -0.020_580]) {
            assert!((found - expected).abs() < 0.015, "{found} against {expected}");
        }
    }
}
