//! Values that know their gaps. A step that wants plain numbers has to ask for the zeros by name.

use super::{Matrix, Rows, dot};
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use std::ops::Range;

/// The samples that something lacks. It takes no room where there are none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gaps {
    samples: FixedBitSet,
    count: usize,
}

impl Gaps {
    /// Where the values are NaN.
    pub fn of(values: &[f32]) -> Self {
        Self::new(values.iter().positions(|x| x.is_nan()).collect())
    }

    fn new(samples: FixedBitSet) -> Self {
        Self { count: samples.count_ones(..), samples }
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// In order.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.samples.ones()
    }

    pub fn contains(&self, sample: usize) -> bool {
        self.samples.contains(sample)
    }

    pub fn count_among(&self, samples: Range<usize>) -> usize {
        self.samples.count_ones(samples.start.min(self.samples.len())..samples.end.min(self.samples.len()))
    }

    /// The samples that either lacks.
    pub fn union(&self, other: &Self) -> Self {
        Self::new(&self.samples | &other.samples)
    }

    /// The others, among so many `samples`.
    pub fn complement(&self, samples: usize) -> Vec<usize> {
        (0..samples).filter(|&sample| !self.contains(sample)).collect()
    }

    /// Writes `value` into the gaps.
    pub fn set(&self, values: &mut [f32], value: f32) {
        self.iter().for_each(|sample| values[sample] = value);
    }

    pub fn sum_of_squares(&self, values: &[f32]) -> f32 {
        self.iter().map(|sample| values[sample] * values[sample]).sum()
    }
}

/// Features by samples.
#[derive(Default)]
pub struct Observed {
    zero_filled: Matrix,
    gaps: Vec<Gaps>,
}

/// Consecutive rows of an [`Observed`].
#[derive(Clone, Copy)]
pub struct ObservedRows<'a> {
    pub zero_filled: Rows<'a>,
    pub gaps: &'a [Gaps],
}

impl Observed {
    /// NaN marks the gaps.
    pub fn new(values: Matrix) -> Self {
        let gaps = values.map_rows(Gaps::of);
        Self::with_gaps(values, gaps)
    }

    /// What `values` hold in the `gaps` is dropped.
    pub fn with_gaps(mut values: Matrix, gaps: Vec<Gaps>) -> Self {
        values.update(|row, values| gaps[row].set(values, 0.0));
        Self { zero_filled: values, gaps }
    }

    /// Right for sums over the samples that are there, and for nothing else.
    pub fn zero_filled(&self) -> &Matrix {
        &self.zero_filled
    }

    /// With NaN in the gaps.
    pub fn row(&self, row: usize) -> Vec<f32> {
        let mut values = self.zero_filled.row(row).to_vec();
        self.gaps[row].set(&mut values, f32::NAN);
        values
    }

    pub fn gaps(&self) -> &[Gaps] {
        &self.gaps
    }

    pub fn has_gaps(&self) -> bool {
        self.gaps.iter().any(|gaps| !gaps.is_empty())
    }

    pub fn height(&self) -> usize {
        self.zero_filled.height()
    }

    pub fn width(&self) -> usize {
        self.zero_filled.width()
    }

    pub fn append(&mut self, more: Self) {
        self.zero_filled.append(&more.zero_filled);
        self.gaps.extend(more.gaps);
    }

    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let gaps = rows.iter().map(|&row| self.gaps[row].clone()).collect();
        Self { zero_filled: self.zero_filled.select_rows(rows), gaps }
    }

    pub fn select_columns(&self, columns: &[usize]) -> Self {
        if !self.has_gaps() {
            return Self { zero_filled: self.zero_filled.select_columns(columns), gaps: self.gaps.clone() };
        }
        let with_nan = Matrix::from_rows(self.width(), (0..self.height()).map(|row| self.row(row)));
        Self::new(with_nan.select_columns(columns))
    }

    pub fn slice(&self, rows: Range<usize>) -> ObservedRows<'_> {
        ObservedRows { zero_filled: self.zero_filled.slice(rows.clone()), gaps: &self.gaps[rows] }
    }

    pub fn all(&self) -> ObservedRows<'_> {
        self.slice(0..self.height())
    }

    /// Of two centred rows, in the samples that have both; 0 where there are none.
    pub fn correlation(&self, first: usize, second: usize) -> f32 {
        let shared_squares = |own: usize, other: usize| {
            let values = self.zero_filled.row(own);
            dot(values, values) - self.gaps[other].sum_of_squares(values)
        };
        let product = dot(self.zero_filled.row(first), self.zero_filled.row(second));
        let lengths = (shared_squares(first, second) * shared_squares(second, first)).sqrt();
        if lengths > 0.0 { (product / lengths).clamp(-1.0, 1.0) } else { 0.0 }
    }
}

impl ObservedRows<'_> {
    /// 1 where a value is present, and else 0.
    pub fn presence(self) -> Matrix {
        let mut presence = self.zero_filled.map(|_| 1.0);
        for (row, gaps) in presence.rows_mut().zip(self.gaps) {
            gaps.set(row, 0.0);
        }
        presence
    }

    pub fn has_gaps(self) -> bool {
        self.gaps.iter().any(|gaps| !gaps.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_correlate_fully_wherever_their_gaps_are() {
        let nan = f32::NAN;
        let rows = [[nan, -2.0, 1.0, 3.0, -2.0], [4.0, -2.0, 1.0, nan, -2.0], [1.0, nan, nan, nan, nan]];
        let observed = Observed::new(Matrix::from_rows(5, rows));
        assert!((observed.correlation(0, 1) - 1.0).abs() < 1e-6);
        assert_eq!(observed.correlation(0, 2), 0.0);
        assert_eq!(observed.gaps()[0].union(&observed.gaps()[1]).complement(5), [1, 2, 4]);
    }
}
