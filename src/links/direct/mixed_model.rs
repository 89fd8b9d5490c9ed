//! The linear mixed model of one pair of views, and its regression of a response on some predictors.

use super::factors::Adjustment;
use super::gaps::{Incomplete, leave_out, leave_out_of_rows};
use super::predictors::{Predictors, TypicalNoise};
use super::rotation::Rotation;
use super::tails::Shapes;
use super::terms::Terms;
use super::variance::VarianceModel;
use super::variance_trends::VarianceTrends;
use crate::links::design::{Design, LEAST_DEGREES_OF_FREEDOM, Levels};
use crate::links::profiles::Scale;
use crate::links::repeats::Repeats;
use crate::numeric::components::{orthonormal, remove_axis, remove_span};
use crate::numeric::{Gaps, Matrix, Observed, dot, runs, stats};
use itertools::{Itertools, izip};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// A response of which the given predictors leave less than this share is fitted exactly.
const LEAST_RESIDUAL: f32 = 1e-6;
/// A predictor of which the given ones leave less than this share is one of them.
pub const LEAST_INFORMATION_LEFT: f32 = 1e-3;
/// Enough for all threads, and few enough to copy however many the samples are.
pub const RESPONSES_AT_ONCE: usize = 1024;
/// Regressions whose gaps are left out in one matrix product.
pub const REGRESSIONS_AT_ONCE: usize = 64;
const ROWS_AT_ONCE: usize = 128;

pub struct MixedModel {
    pub rotation: Rotation,
    variances: VarianceModel,
    /// Features by coordinates. Each has its gaps left out, at the typical variances.
    responses: Matrix,
    response_gaps: Vec<Gaps>,
    pub predictors: Predictors,
    predictors_have_gaps: bool,
    trends: VarianceTrends,
    repeats: Option<Repeats>,
    /// From [`Repeats::baseline`].
    pub baseline: f32,
    levels: Levels,
    /// Where the predictors are interactions: the samples of each group.
    pub groups: Option<[Vec<usize>; 2]>,
}

/// A response, and the predictors that are held fixed while the others are tested.
#[derive(Clone, Serialize, Deserialize)]
pub struct Conditioning {
    pub response: usize,
    /// The variances are fitted with all of these in the model.
    pub leads: Vec<usize>,
    /// The one of them that is not held fixed.
    pub freed: Option<usize>,
}

impl Conditioning {
    /// The predictors that are held fixed.
    pub fn given(&self) -> impl Iterator<Item = usize> {
        self.leads.iter().copied().filter(|&lead| Some(lead) != self.freed)
    }
}

/// A weighted least-squares fit. Vectors are whitened: divided by the standard deviations.
pub struct Regression {
    /// One over each band's standard deviation.
    pub whitening: Vec<f32>,
    /// The samples that it leaves out.
    pub gaps: Gaps,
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
    pub gaps: Vec<Gaps>,
}

/// A regression, ready for its residual to be tested.
pub struct Residual {
    pub regression: Regression,
    pub shapes: Shapes,
    /// From [`VarianceTrends::excess_variances`].
    pub excess_variances: Option<Vec<f32>>,
    /// As if no sample were left out.
    pub scale: Scale,
    /// Each sample's own noise, of length 1, where the tests need it: for a robust variance, or for gaps.
    pub noise: Option<Vec<f32>>,
    /// `None` where no subject repeats.
    pub autocovariances: Option<Vec<f32>>,
}

impl MixedModel {
    pub fn new(terms: &Terms, design: &Design, adjustment: &Adjustment) -> Self {
        let responses = &terms.responses.standardised;
        let predictors = &terms.predictors.standardised;
        let fixed = fixed_effects(terms, design, adjustment);
        let residuals = beyond_fixed_effects(predictors, adjustment, &fixed);
        let rotation = Rotation::new(&residuals, fixed, terms.device);
        drop(residuals);

        let rotate =
            |values: &Observed| values.zero_filled().map_pieces(|piece| rotation.rotate(&adjustment.weighted(piece)));
        let mut rotated_responses = rotate(responses);
        let variances = fit_variances(&rotation, &mut rotated_responses, responses.gaps());
        let trends = VarianceTrends::new(common_trends(terms, design));

        let mut rotated = rotate(predictors);
        leave_out_of_all(&rotation, &mut rotated, &variances.typical, predictors.gaps());
        let repeats = design.repeats.clone();
        let noise = TypicalNoise {
            rotation: &rotation,
            variances: &variances.typical,
            trends: &trends,
            repeats: repeats.as_ref(),
        };
        let needs_test_weights = terms.are_interactions() || responses.has_gaps();
        Self {
            predictors: Predictors::new(rotated, predictors.gaps().to_vec(), noise, needs_test_weights, terms.device),
            predictors_have_gaps: predictors.has_gaps(),
            responses: rotated_responses,
            response_gaps: responses.gaps().to_vec(),
            baseline: repeats.as_ref().map_or(0.0, |repeats| repeats.baseline(&rotation.fixed)),
            levels: design.levels.clone(),
            groups: design.groups.clone().filter(|_| terms.are_interactions()),
            rotation,
            variances,
            trends,
            repeats,
        }
    }

    /// With further predictors, which leave the samples' covariance as it is. The samples must be unweighted.
    pub fn with_predictors(mut self, values: &Matrix) -> Self {
        let Self { rotation, variances, trends, repeats, predictors, .. } = &mut self;
        let noise = TypicalNoise { rotation, variances: &variances.typical, trends, repeats: repeats.as_ref() };
        predictors.append(&rotation.rotate(values), noise);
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

    /// Those that are left without some samples, and with so many predictors `given`.
    pub fn degrees_of_freedom_without(&self, gaps: &Gaps, given: usize) -> f32 {
        self.degrees_of_freedom() - self.levels.cost_of(gaps) - given as f32
    }

    /// Whether the response, a predictor that is held fixed or this `predictor` lacks a sample.
    pub fn has_gaps_with(&self, conditioning: &Conditioning, predictor: usize) -> bool {
        let mut predictors = conditioning.given().chain([predictor]);
        !self.response_gaps[conditioning.response].is_empty() || predictors.any(|x| !self.predictors.gaps[x].is_empty())
    }

    /// Whether a scan's tests are only near the exact ones. Interactions have a test of their own for gaps.
    pub fn needs_refits(&self) -> bool {
        let has_gaps = self.predictors_have_gaps || self.response_gaps.iter().any(|gaps| !gaps.is_empty());
        has_gaps && self.groups.is_none()
    }

    /// How many standard errors two predictors' correlation lies from 0, beyond the random effect.
    pub fn resemblance(&self, first: usize, second: usize) -> f32 {
        let precisions = self.variances.typical.iter().map(|variance| variance.recip()).collect_vec();
        let information = |predictor: usize| dot(self.predictors.squares.row(predictor), &precisions);
        let product = dot(&self.rotation.scaled(self.predictor(first), &precisions), self.predictor(second));
        let lengths = (information(first) * information(second)).sqrt().max(f32::MIN_POSITIVE);
        product.abs() / lengths * self.degrees_of_freedom().sqrt()
    }

    /// In the rotation's coordinates.
    pub fn predictor(&self, predictor: usize) -> &[f32] {
        self.predictors.rotated.row(predictor)
    }

    /// One over each band's standard deviation, for the average response.
    pub fn typical_whitening(&self) -> Vec<f32> {
        self.variances.typical.iter().map(|variance| variance.sqrt().recip()).collect()
    }

    /// Leaves the predictors' gaps out of `rotated`, which has a row for each.
    pub fn leave_out_gaps_of_predictors(&self, rotated: &mut Matrix) {
        leave_out_of_all(&self.rotation, rotated, &self.variances.typical, &self.predictors.gaps);
    }

    /// The predictors' principal components, across the samples.
    pub fn leading_directions(&self) -> impl Iterator<Item = &[f32]> {
        self.rotation.axes.rows()
    }

    /// One over each band's standard deviation, fitted to what all the leads leave of the response.
    fn whitening(&self, Conditioning { response, leads, .. }: &Conditioning) -> Vec<f32> {
        let mut residual = self.responses.row(*response).to_vec();
        if !leads.is_empty() {
            let whitening = self.typical_whitening();
            let vectors = self.whitened(*response, leads.iter().copied(), &whitening);
            let rough = Regression::new(vectors, whitening, Gaps::default());
            residual = self.rotation.scaled(&rough.residual, &rough.deviations());
        }
        let missing_share = self.response_gaps[*response].len() as f32 / self.rotation.samples() as f32;
        let squares = self.variances.completed(self.rotation.band_squares(&residual), missing_share);
        self.variances.fit(&squares).iter().map(|variance| variance.sqrt().recip()).collect()
    }

    /// The response, and then the predictors.
    fn whitened(&self, response: usize, predictors: impl Iterator<Item = usize>, whitening: &[f32]) -> Vec<Vec<f32>> {
        let rows = std::iter::once(self.responses.row(response)).chain(predictors.map(|x| self.predictor(x)));
        rows.map(|row| self.rotation.scaled(row, whitening)).collect()
    }

    pub fn regress(&self, conditionings: &[Conditioning]) -> Vec<Regression> {
        self.regress_without(conditionings, &vec![Gaps::default(); conditionings.len()])
    }

    /// Each leaves out its response's gaps, and its `further` ones.
    fn regress_without(&self, conditionings: &[Conditioning], further: &[Gaps]) -> Vec<Regression> {
        let whitenings = conditionings.iter().map(|conditioning| self.whitening(conditioning)).collect_vec();
        let mut gaps = Vec::new();
        let mut vectors = Vec::new();
        for (conditioning, further, whitening) in izip!(conditionings, further, &whitenings) {
            let left_out = self.response_gaps[conditioning.response].union(further);
            let mut own = self.whitened(conditioning.response, conditioning.given(), whitening);
            let given = own.len() - 1;
            if !left_out.is_empty() && self.degrees_of_freedom_without(&left_out, given) < LEAST_DEGREES_OF_FREEDOM {
                own.iter_mut().for_each(|vector| vector.fill(0.0));
            }
            vectors.push(own);
            gaps.push(left_out);
        }
        let mut incomplete = Vec::new();
        for (own, whitening, gaps) in izip!(&mut vectors, &whitenings, &gaps) {
            incomplete.extend(own.iter_mut().map(|whitened| Incomplete { whitened, whitening, gaps }));
        }
        leave_out(&self.rotation, incomplete);
        izip!(vectors, whitenings, gaps).map(|(own, whitening, gaps)| Regression::new(own, whitening, gaps)).collect()
    }

    /// What each regression leaves of a predictor: whitened, in its samples, and beyond what it holds fixed.
    pub fn beyond_given(&self, wanted: &[(&Regression, usize)]) -> Vec<Vec<f32>> {
        let whiten =
            |&(fit, predictor): &(&Regression, usize)| self.rotation.scaled(self.predictor(predictor), &fit.whitening);
        let mut axes = wanted.iter().map(whiten).collect_vec();
        let mut incomplete = Vec::new();
        for (whitened, (fit, _)) in axes.iter_mut().zip(wanted) {
            incomplete.push(Incomplete { whitened, whitening: &fit.whitening, gaps: &fit.gaps });
        }
        leave_out(&self.rotation, incomplete);
        for (axis, (fit, _)) in axes.iter_mut().zip(wanted) {
            let total = dot(axis, axis);
            fit.given.iter().for_each(|given| remove_axis(axis, given));
            if dot(axis, axis) <= LEAST_INFORMATION_LEFT * total {
                axis.fill(0.0);
            }
        }
        axes
    }

    /// Regresses each response on its `leads`. The residuals take the responses' place, which spares a copy.
    pub fn into_residuals(mut self, leads: &[Vec<usize>]) -> AllResiduals {
        let mut whitenings = Vec::new();
        for responses in runs(self.responses(), RESPONSES_AT_ONCE) {
            let on_leads = |response: usize| Conditioning { response, leads: leads[response].clone(), freed: None };
            let conditionings = responses.clone().map(on_leads).collect_vec();
            let batches = conditionings.par_chunks(REGRESSIONS_AT_ONCE);
            let regressions: Vec<Regression> = batches.flat_map_iter(|batch| self.regress(batch)).collect();
            for (response, regression) in responses.zip(regressions) {
                self.responses.row_mut(response).copy_from_slice(&regression.residual);
                whitenings.push(regression.whitening);
            }
        }
        AllResiduals { rotation: self.rotation, whitened: self.responses, whitenings, gaps: self.response_gaps }
    }

    pub fn residuals(&self, conditionings: &[Conditioning]) -> Vec<Residual> {
        self.residuals_without(conditionings, &vec![Gaps::default(); conditionings.len()])
    }

    /// Each leaves out its response's gaps, and its `further` ones.
    pub fn residuals_without(&self, conditionings: &[Conditioning], further: &[Gaps]) -> Vec<Residual> {
        let regressions = self.regress_without(conditionings, further);
        let restored = |scaled: &dyn Fn(&Regression) -> Vec<f32>| {
            self.rotation.restore(&Matrix::from_rows(self.responses.width(), regressions.iter().map(scaled)))
        };
        // V⁻¹ r estimates each sample's own noise.
        let noises = restored(&|fit| self.rotation.scaled(&fit.residual, &fit.whitening));
        let wholes = restored(&|fit| self.rotation.scaled(&fit.residual, &fit.deviations()));
        let autocovariances =
            self.repeats.as_ref().map(|repeats| repeats.of_rows(&restored(&|fit| fit.residual.clone())));
        let mut residuals = Vec::new();
        for (place, regression) in regressions.into_iter().enumerate() {
            let mut noise = noises.row(place).to_vec();
            regression.gaps.set(&mut noise, 0.0);
            stats::normalise(&mut noise);
            let shapes = Shapes::of(&noise, wholes.row(place), &regression.gaps);
            let degrees_of_freedom = self.degrees_of_freedom() - regression.given.len() as f32;
            residuals.push(Residual {
                shapes: shapes.with_share(self.effective_share(&regression)),
                excess_variances: self.trends.excess_variances(&noise, &regression.gaps),
                scale: Scale::new(degrees_of_freedom.max(LEAST_DEGREES_OF_FREEDOM)),
                noise: (self.groups.is_some() || self.predictors_have_gaps).then_some(noise),
                autocovariances: autocovariances.as_ref().map(|all| all.row(place).to_vec()),
                regression,
            });
        }
        residuals
    }

    /// Of one lead, given the others.
    pub fn slope(&self, conditioning: &Conditioning, lead: usize) -> f32 {
        let fit = self.regress(&[Conditioning { freed: Some(lead), ..conditioning.clone() }]).remove(0);
        let axis = self.beyond_given(&[(&fit, lead)]).remove(0);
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

/// Near enough for the samples' covariance: a gap is taken to be what the fixed effects predict.
fn beyond_fixed_effects(values: &Observed, adjustment: &Adjustment, fixed: &Matrix) -> Matrix {
    let mut residuals = adjustment.weighted(values.zero_filled());
    remove_span(&mut residuals, fixed);
    if values.has_gaps() {
        residuals.update(|row, residual| values.gaps()[row].set(residual, 0.0));
        remove_span(&mut residuals, fixed);
    }
    residuals
}

/// Also leaves the responses' gaps out. That needs the variances, which start equal and are refined in turn.
fn fit_variances(rotation: &Rotation, responses: &mut Matrix, gaps: &[Gaps]) -> VarianceModel {
    let squares_of = |responses: &Matrix| responses.map_rows(|row| rotation.band_squares(row));
    leave_out_of_all(rotation, responses, &vec![1.0; rotation.bands.len()], gaps);
    let rough = VarianceModel::new(&rotation.bands, squares_of(responses).into_iter());
    if gaps.iter().all(Gaps::is_empty) {
        return rough;
    }
    leave_out_of_all(rotation, responses, &rough.typical, gaps);
    let missing_shares = gaps.iter().map(|gaps| gaps.len() as f32 / rotation.samples() as f32);
    let completed =
        izip!(squares_of(responses), missing_shares).map(|(squares, share)| rough.completed(squares, share));
    VarianceModel::new(&rotation.bands, completed)
}

/// In parallel.
fn leave_out_of_all(rotation: &Rotation, rotated: &mut Matrix, variances: &[f32], gaps: &[Gaps]) {
    let mut incomplete = rotated.rows_mut().zip(gaps).filter(|(_, gaps)| !gaps.is_empty()).collect_vec();
    incomplete.par_chunks_mut(ROWS_AT_ONCE).for_each(|rows| leave_out_of_rows(rotation, rows, variances));
}

/// The directions along which any response's noise may grow.
fn common_trends(terms: &Terms, design: &Design) -> Matrix {
    let directions = design.basis.rows().chain(terms.variance_axes.rows());
    let trends = orthonormal(directions.map(<[f32]>::to_vec).collect(), design.samples.len());
    // The first row is the mean.
    trends.slice(1..trends.height()).to_matrix()
}

impl Regression {
    /// `vectors` are the response and then the predictors, whitened and without the gaps.
    fn new(mut vectors: Vec<Vec<f32>>, whitening: Vec<f32>, gaps: Gaps) -> Self {
        let mut residual = vectors.remove(0);
        let total = dot(&residual, &residual);
        let mut given: Vec<Vec<f32>> = Vec::new();
        for mut axis in vectors {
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
        Self { whitening, gaps, residual, sum_of_squares, given }
    }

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
