//! Which samples have a view. A model takes a gap for the training mean, so a sample that is mostly gaps would
//! pass for an average one, and get the narrow bounds of a measured one. It does not have the view.

use crate::account::Input;
use crate::numeric::{Matrix, stats};
use crate::study::View;
use itertools::Itertools;

/// A well-measured sample has as many values as this share of the samples. In proteomics, that is far from all.
const WELL_MEASURED: f64 = 0.9;

/// Of each sample. `values` is features by samples.
fn value_counts(values: &Matrix) -> Vec<usize> {
    let mut counts = vec![0; values.width()];
    for row in values.rows() {
        for (count, x) in counts.iter_mut().zip(row) {
            *count += usize::from(!x.is_nan());
        }
    }
    counts
}

/// Half as many as a well-measured sample has, in the view that is trained on.
pub fn fewest_values(view: &View) -> usize {
    let counts = value_counts(&view.values).into_iter().map(|count| count as f32);
    (stats::quantile(counts, WELL_MEASURED) as usize).div_ceil(2).max(1)
}

/// A view's samples, by their number of values.
pub struct Presence<'a> {
    /// The columns of those that have the view.
    pub columns: Vec<usize>,
    /// Their ids, sorted.
    pub ids: Vec<&'a str>,
    /// The ids of the others.
    pub sparse: Vec<&'a str>,
}

impl<'a> Presence<'a> {
    /// `values` has a column for each of `samples`.
    pub fn new(values: &Matrix, samples: &'a [String], fewest: usize) -> Self {
        let counts = value_counts(values);
        let (columns, sparse): (Vec<usize>, Vec<usize>) = (0..samples.len()).partition(|&s| counts[s] >= fewest);
        let ids_of = |columns: &[usize]| columns.iter().map(|&s| samples[s].as_str()).collect_vec();
        Self { ids: ids_of(&columns), sparse: ids_of(&sparse), columns }
    }

    /// In a view that is trained on.
    pub fn in_training(view: &'a View) -> Self {
        Self::new(&view.values, &view.samples, fewest_values(view))
    }

    pub fn report(&self, view: &str, input: &mut Input) {
        input.count(&format!("samples that lack most values of view {view}, predicted without it"), &self.sparse);
    }
}

/// The positions of the `ids` that have any of the views, and the ids that have none.
pub fn measured_samples<'a>(ids: &'a [String], views: &[&Presence]) -> (Vec<usize>, Vec<&'a String>) {
    let mut measured = Vec::new();
    let mut viewless = Vec::new();
    for (sample, id) in ids.iter().enumerate() {
        if views.iter().any(|view| view.ids.binary_search(&id.as_str()).is_ok()) {
            measured.push(sample);
        } else {
            viewless.push(id);
        }
    }
    (measured, viewless)
}
