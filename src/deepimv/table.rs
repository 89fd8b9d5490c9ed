//! A view with samples as rows, any of which may be absent.

use crate::numeric::Matrix;
use crate::study::View;
use itertools::Itertools;

pub struct ViewTable {
    /// Samples by features; NaN where missing.
    pub values: Matrix,
    /// The row of each of the task's samples.
    pub rows: Vec<Option<usize>>,
}

impl ViewTable {
    /// `values` has the view's samples as columns.
    pub fn new(values: &Matrix, view: &View, ids: &[&str]) -> Self {
        Self { values: values.transposed(), rows: ids.iter().map(|id| view.sample_position(id)).collect() }
    }

    pub fn absent(features: usize, samples: usize) -> Self {
        Self { values: Matrix::zeros(0, features), rows: vec![None; samples] }
    }

    pub fn has(&self, sample: usize) -> bool {
        self.rows[sample].is_some()
    }
}

/// The positions of the `ids` that are in any of the views, and the ids that are in none.
pub fn measured_samples<'a>(ids: &'a [String], views: &[&View]) -> (Vec<usize>, Vec<&'a String>) {
    ids.iter().enumerate().partition_map(|(s, id)| match views.iter().any(|view| view.sample_position(id).is_some()) {
        true => itertools::Either::Left(s),
        false => itertools::Either::Right(id),
    })
}
