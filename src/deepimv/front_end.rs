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
/// Lifts a screened feature above the input noise.
const SCREENED_GAIN: f64 = 2.0;
/// The kernel is taken against at most this many training samples (Nyström), which keeps it linear.
const LANDMARKS: usize = 1000;
/// The axes are estimated from at most this many training samples.
const MOST_FOR_AXES: usize = 20_000;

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
    fn values(landmarks: &Matrix, standardised: &Tensor) -> Tensor {
        (standardised.matmul(&landmarks.tensor(Device::Cpu).tr()) / landmarks.width() as f64 + 1.0).pow_tensor_scalar(3)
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
        let mut signals = signals.select_rows(&present).transposed();
        signals.update(|_, row| stats::standardise(row));
        let mut deviates = signals.times(&standardised);
        let mut basis = if samples.len() > MOST_FOR_AXES {
            standardised.select_rows(&random::subset(samples.len(), MOST_FOR_AXES, rng))
        } else {
            standardised
        };
        front.axes = match settings.front_end {
            FrontEndKind::Pca => principal_axes(&basis, settings.components, rng),
            FrontEndKind::KernelPca => {
                let landmarks = basis.select_rows(&random::subset(basis.height(), LANDMARKS, rng));
                let kernel = |rows: &Matrix| Kernel::values(&landmarks, &rows.tensor(Device::Cpu));
                let coordinates = whitening(&Matrix::from_tensor(&kernel(&landmarks)), LANDMARKS);
                let values = kernel(&basis);
                let centres = values.mean_dim(0, true, None);
                basis = Matrix::from_tensor(&(values - &centres));
                front.kernel = Some(Kernel { landmarks, centres: Matrix::from_tensor(&centres) });
                principal_axes(&basis.dots(&coordinates), settings.components, rng).times(&coordinates)
            }
        };
        if front.kernel.is_none() {
            let main =
                front.axes.select_rows(&(0..MAIN_COMPONENTS.min(front.axes.height()).min(features / 4)).collect_vec());
            let covered = deviates.dots(&main).times(&main);
            deviates.update(|k, row| row.iter_mut().zip(covered.row(k)).for_each(|(z, part)| *z -= part));
        }
        front.screened = screen(&deviates, settings.screened);
        // Components keep their relative sizes, so that noise and weight decay shrink the weak ones.
        let size = stats::mean(basis.dots(&front.axes).data().iter().map(|x| x * x)).sqrt().max(1e-12);
        front.axes = front.axes.map(|x| x / size);
        front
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
        let inputs = Tensor::cat(
            &[components, standardised.index_select(1, &Tensor::from_slice(&self.screened)) * SCREENED_GAIN],
            1,
        );
        inputs.constant_pad_nd([0, self.width as i64 - inputs.size()[1]])
    }

    /// The inputs at some `fractions` of the way from the training mean to each sample, one below the other.
    pub fn path(&self, standardised: &Tensor, fractions: &[f64]) -> Tensor {
        // Without a kernel the projection is linear, so one serves the whole path.
        let end = self.kernel.is_none().then(|| self.project(standardised));
        let point = |&fraction: &f64| match &end {
            Some(end) => end * fraction,
            None => self.project(&(standardised * fraction)),
        };
        Tensor::cat(&fractions.iter().map(point).collect_vec(), 0)
    }

    /// Zero for a sample that lacks the view.
    pub fn inputs(&self, table: &ViewTable, samples: &[usize]) -> Matrix {
        let piece = |samples: &[usize]| {
            Matrix::from_tensor(&self.project(&self.standardise(table, samples).tensor(Device::Cpu)))
        };
        let mut inputs =
            Matrix::from_rows(self.width, samples.chunks(1024).map(piece).collect_vec().iter().flat_map(Matrix::rows));
        samples.iter().positions(|&s| !table.has(s)).for_each(|i| inputs.row_mut(i).fill(0.0));
        inputs
    }
}

/// The features with the largest normal deviate for any signal, if beyond a Bonferroni bound of 0.05.
fn screen(deviates: &Matrix, most: usize) -> Vec<i64> {
    let bound = -stats::normal_quantile(0.025 / deviates.data().len() as f64) as f32;
    let strongest = (0..deviates.width()).map(|j| (deviates.column(j).map(f32::abs).fold(0.0, f32::max), j as i64));
    strongest.filter(|(z, _)| *z > bound).sorted_by(|a, b| b.0.total_cmp(&a.0)).take(most).map(|(_, j)| j).collect()
}
