//! A sparse matrix by rows. Its product with a dense one is far faster than libtorch's.

use super::Matrix;
use multiversion::multiversion;

#[derive(Clone, Debug)]
pub struct Sparse {
    starts: Vec<usize>,
    entries: Vec<(usize, f32)>,
}

impl Sparse {
    pub fn from_rows<R: IntoIterator<Item = (usize, f32)>>(rows: impl IntoIterator<Item = R>) -> Self {
        let mut sparse = Self { starts: vec![0], entries: Vec::new() };
        for row in rows {
            sparse.entries.extend(row);
            sparse.starts.push(sparse.entries.len());
        }
        sparse
    }

    /// Ones at the given (row, column) positions.
    pub fn from_positions(height: usize, positions: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut rows = vec![Vec::new(); height];
        for (i, j) in positions {
            rows[i].push((j, 1.0));
        }
        Self::from_rows(rows)
    }

    pub fn height(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn row(&self, i: usize) -> &[(usize, f32)] {
        &self.entries[self.starts[i]..self.starts[i + 1]]
    }

    pub fn row_sums(&self) -> Vec<f32> {
        (0..self.height()).map(|i| self.row(i).iter().map(|(_, value)| value).sum()).collect()
    }

    /// The same pattern, with each value replaced by `value(row, column, old)`.
    pub fn map(&self, value: impl Fn(usize, usize, f32) -> f32) -> Self {
        let value = &value;
        Self::from_rows((0..self.height()).map(|i| self.row(i).iter().map(move |&(j, x)| (j, value(i, j, x)))))
    }

    pub fn with_self_loops(&self) -> Self {
        Self::from_rows((0..self.height()).map(|i| self.row(i).iter().copied().chain([(i, 1.0)])))
    }

    /// Adds row `i` of `self dense` to `out`.
    pub fn add_product_row(&self, i: usize, dense: &Matrix, out: &mut [f32]) {
        add_weighted_rows(self.row(i), dense, out);
    }

    pub fn times(&self, dense: &Matrix) -> Matrix {
        Matrix::build(self.height(), dense.width(), |i, out| self.add_product_row(i, dense, out))
    }
}

/// Adds the given rows of `dense`, each times its weight, to `out`.
#[multiversion(targets = "simd")]
pub fn add_weighted_rows(weights: &[(usize, f32)], dense: &Matrix, out: &mut [f32]) {
    for &(row, weight) in weights {
        out.iter_mut().zip(dense.row(row)).for_each(|(sum, x)| *sum += weight * x);
    }
}
