//! A view with samples as rows, any of which may be absent.

use super::presence::Presence;
use crate::numeric::Matrix;

/// A deviation below this share of the mean is rounding error, since an `f32` has about seven digits.
const RELATIVE_ROUNDING: f32 = 1e-6;
/// Below this, a deviation's square nears the smallest `f32`.
const LEAST_DEVIATION: f32 = 1e-18;

pub struct ViewTable {
    /// Samples by features; NaN where missing.
    pub values: Matrix,
    /// The row of each of the task's samples.
    pub rows: Vec<Option<usize>>,
}

impl ViewTable {
    /// `values` has the view's samples as columns.
    pub fn new(values: &Matrix, presence: &Presence, ids: &[&str]) -> Self {
        let mut values = values.transposed();
        if !presence.sparse.is_empty() {
            values = values.select_rows(&presence.columns);
        }
        Self { values, rows: ids.iter().map(|id| presence.ids.binary_search(id).ok()).collect() }
    }

    pub fn absent(features: usize, samples: usize) -> Self {
        Self { values: Matrix::zeros(0, features), rows: vec![None; samples] }
    }

    pub fn has(&self, sample: usize) -> bool {
        self.rows[sample].is_some()
    }

    pub fn row(&self, sample: usize) -> Option<&[f32]> {
        self.rows[sample].map(|row| self.values.row(row))
    }

    /// The rows of those of `samples` that have the view.
    pub fn rows_of(&self, samples: &[usize]) -> Vec<&[f32]> {
        samples.iter().filter_map(|&s| self.row(s)).collect()
    }
}

/// The mean of `value` down each column, over the cells that are present.
fn column_means(rows: &[&[f32]], width: usize, value: impl Fn(usize, f32) -> f32) -> Vec<f32> {
    let mut sums = vec![0.0; width];
    let mut counts = vec![0u32; width];
    for row in rows {
        for (j, (&x, sum, count)) in itertools::izip!(*row, &mut sums, &mut counts).enumerate() {
            // Without a branch, so that this is compiled to vector instructions.
            let term = value(j, x);
            *sum += f64::from(if x.is_nan() { 0.0 } else { term });
            *count += u32::from(!x.is_nan());
        }
    }
    sums.into_iter().zip(counts).map(|(sum, count)| (sum / f64::from(count.max(1))) as f32).collect()
}

/// What turns each feature into standard scores.
pub struct Moments {
    pub centres: Vec<f32>,
    /// One over the standard deviation; 0 for a constant feature.
    pub scales: Vec<f32>,
}

impl Moments {
    pub fn of(rows: &[&[f32]], width: usize) -> Self {
        let centres = column_means(rows, width, |_, x| x);
        let variances = column_means(rows, width, |j, x| (x - centres[j]).powi(2));
        let scale = |(variance, centre): (&f32, &f32)| {
            let deviation = variance.sqrt();
            let rounding_error = RELATIVE_ROUNDING * centre.abs() + LEAST_DEVIATION;
            if deviation > rounding_error { deviation.recip() } else { 0.0 }
        };
        let scales = variances.iter().zip(&centres).map(scale).collect();
        Self { centres, scales }
    }
}
