//! From a view's features to a fixed number of inputs, fitted on training samples only.
//!
//! Features are standardised and clipped. The inputs are their principal components, plain or under
//! the paper's polynomial kernel (x·y / d + 1)³, and the few features that relate to the target
//! beyond doubt and beyond the main components: a lone driver is lost among the components.

use super::table::{Moments, ViewTable};
use super::{FrontEndKind, Settings};
use crate::numeric::components::{principal_axes, whitening};
use crate::numeric::random::{self, Rng};
use crate::numeric::{Matrix, stats};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tch::{Device, Tensor};

/// Standard scores are cut off here, so that one outlier cannot decide.
pub const CLIP: f32 = 4.0;
/// What these already carry does not count for screening.
const MAIN_COMPONENTS: usize = 10;
/// A small view has fewer main components, or they would carry all of every feature.
const FEATURES_PER_MAIN_COMPONENT: usize = 4;
/// The chance that screening lets in any feature of a view that is unrelated to the target.
const SCREENING_LEVEL: f64 = 0.05;
/// Lifts a screened feature above the input noise.
const SCREENED_GAIN: f64 = 2.0;
/// The kernel is taken against at most this many training samples (Nyström), which keeps it linear.
const LANDMARKS: usize = 1000;
/// The axes are estimated from at most this many training samples.
const MOST_FOR_AXES: usize = 20_000;
/// Keeps a view without any variance from a division by zero.
const LEAST_SIZE: f32 = 1e-12;
/// Samples that are standardised at a time, which bounds the memory.
const PIECE: usize = 1024;

#[derive(Clone, Serialize, Deserialize)]
pub struct FrontEnd {
    centres: Vec<f32>,
    /// 0 for a constant feature.
    scales: Vec<f32>,
    kernel: Option<Kernel>,
    /// One row for each component.
    axes: Matrix,
    screened: Vec<i64>,
    width: usize,
}

#[derive(Clone, Serialize, Deserialize)]
struct Kernel {
    landmarks: Matrix,
    centres: Matrix,
}

impl Kernel {
    /// (x·y / d + 1)³ of each sample x with each landmark y.
    fn values(landmarks: &Matrix, standardised: &Tensor) -> Tensor {
        let products = standardised.matmul(&landmarks.tensor(Device::Cpu).tr());
        (products / landmarks.width() as f64 + 1.0).pow_tensor_scalar(3)
    }
}

impl FrontEnd {
    /// `signals` has a row for each of `train`: what a feature should correlate with to be screened in.
    pub fn fit(table: &ViewTable, train: &[usize], signals: &Matrix, settings: &Settings, rng: &mut Rng) -> Self {
        let present = train.iter().positions(|&s| table.has(s)).collect_vec();
        let samples = present.iter().map(|&place| train[place]).collect_vec();
        let features = table.values.width();
        let Moments { centres, scales } = Moments::of(&table.rows_of(&samples), features);
        let width = settings.components + settings.screened;
        let mut front =
            Self { centres, scales, kernel: None, axes: Matrix::zeros(0, features), screened: Vec::new(), width };
        if samples.len() < 2 {
            return front;
        }
        let standardised = front.standardise(table, &samples);
        let mut deviates = normal_deviates(&signals.select_rows(&present), &standardised);
        let for_axes = if samples.len() > MOST_FOR_AXES {
            standardised.select_rows(&random::subset(samples.len(), MOST_FOR_AXES, rng))
        } else {
            standardised
        };
        let basis = match settings.front_end {
            FrontEndKind::Pca => {
                front.axes = principal_axes(&for_axes, settings.components, rng);
                remove_main_components(&mut deviates, &front.axes);
                for_axes
            }
            FrontEndKind::KernelPca => front.fit_kernel_axes(for_axes, settings.components, rng),
        };
        front.screened = screen(&deviates, settings.screened);
        // Components keep their relative sizes, so that noise and weight decay shrink the weak ones.
        let mean_square = stats::mean(basis.dots(&front.axes).data().iter().map(|x| x * x));
        let size = mean_square.sqrt().max(LEAST_SIZE);
        front.axes = front.axes.map(|x| x / size);
        front
    }

    /// Sets the kernel and the axes. Returns the samples' centred kernel values, which the axes apply to.
    fn fit_kernel_axes(&mut self, standardised: Matrix, components: usize, rng: &mut Rng) -> Matrix {
        let landmarks = standardised.select_rows(&random::subset(standardised.height(), LANDMARKS, rng));
        let among_landmarks = Kernel::values(&landmarks, &landmarks.tensor(Device::Cpu));
        let coordinates = whitening(&Matrix::from_tensor(&among_landmarks), LANDMARKS);
        let values = Kernel::values(&landmarks, &standardised.tensor(Device::Cpu));
        drop(standardised);
        let centres = values.mean_dim(0, true, None);
        let centred = Matrix::from_tensor(&(values - &centres));
        self.axes = principal_axes(&centred.dots(&coordinates), components, rng).times(&coordinates);
        self.kernel = Some(Kernel { landmarks, centres: Matrix::from_tensor(&centres) });
        centred
    }

    /// Zero for a missing value and for a sample that lacks the view.
    pub fn standardise(&self, table: &ViewTable, samples: &[usize]) -> Matrix {
        Matrix::build(samples.len(), self.centres.len(), |i, row| {
            let Some(source) = table.rows[samples[i]] else { return };
            for (z, x, centre, scale) in itertools::izip!(row, table.values.row(source), &self.centres, &self.scales) {
                *z = if x.is_nan() { 0.0 } else { ((x - centre) * scale).clamp(-CLIP, CLIP) };
            }
        })
    }

    /// `[samples, features]` to `[samples, width]`; differentiable, for the attributions.
    pub fn project(&self, standardised: &Tensor) -> Tensor {
        let basis = match &self.kernel {
            Some(kernel) => Kernel::values(&kernel.landmarks, standardised) - kernel.centres.tensor(Device::Cpu),
            None => standardised.shallow_clone(),
        };
        let components = basis.matmul(&self.axes.tensor(Device::Cpu).tr());
        let screened = standardised.index_select(1, &Tensor::from_slice(&self.screened)) * SCREENED_GAIN;
        let inputs = Tensor::cat(&[components, screened], 1);
        let unfilled = self.width as i64 - inputs.size()[1];
        inputs.constant_pad_nd([0, unfilled])
    }

    /// The inputs at some `fractions` of the way from the training mean to each sample, one below the other.
    pub fn path(&self, standardised: &Tensor, fractions: &[f64]) -> Tensor {
        let points = if self.kernel.is_some() {
            fractions.iter().map(|&fraction| self.project(&(standardised * fraction))).collect_vec()
        } else {
            // The projection is linear, so one serves the whole path.
            let end = self.project(standardised);
            fractions.iter().map(|&fraction| &end * fraction).collect_vec()
        };
        Tensor::cat(&points, 0)
    }

    /// Zero for a sample that lacks the view.
    pub fn inputs(&self, table: &ViewTable, samples: &[usize]) -> Matrix {
        let mut pieces = Vec::new();
        for piece in samples.chunks(PIECE) {
            let standardised = self.standardise(table, piece).tensor(Device::Cpu);
            pieces.push(Matrix::from_tensor(&self.project(&standardised)));
        }
        let mut inputs = Matrix::from_rows(self.width, pieces.iter().flat_map(Matrix::rows));
        for row in samples.iter().positions(|&s| !table.has(s)) {
            inputs.row_mut(row).fill(0.0);
        }
        inputs
    }
}

/// Signals by features: √samples times their correlation, which is standard normal by chance.
fn normal_deviates(signals: &Matrix, standardised: &Matrix) -> Matrix {
    let mut signals = signals.transposed();
    signals.update(|_, row| stats::standardise(row));
    signals.times(standardised)
}

/// Leaves of each signal's deviates what the first `axes` do not carry.
fn remove_main_components(deviates: &mut Matrix, axes: &Matrix) {
    let count = MAIN_COMPONENTS.min(axes.height()).min(deviates.width() / FEATURES_PER_MAIN_COMPONENT);
    let main = axes.select_rows(&(0..count).collect_vec());
    let carried = deviates.dots(&main).times(&main);
    deviates.update(|signal, row| {
        for (z, part) in row.iter_mut().zip(carried.row(signal)) {
            *z -= part;
        }
    });
}

/// The features with the largest normal deviate for any signal, if beyond a two-sided Bonferroni bound.
fn screen(deviates: &Matrix, most: usize) -> Vec<i64> {
    let tests = deviates.data().len() as f64;
    let bound = -stats::normal_quantile(SCREENING_LEVEL / 2.0 / tests) as f32;
    let largest_of = |feature: usize| deviates.column(feature).map(f32::abs).fold(0.0, f32::max);
    let largest = (0..deviates.width()).map(largest_of).collect_vec();
    let mut passing = largest.iter().positions(|&z| z > bound).collect_vec();
    passing.sort_by(|&a, &b| largest[b].total_cmp(&largest[a]));
    passing.into_iter().take(most).map(|feature| feature as i64).collect()
}
