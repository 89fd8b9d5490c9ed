//! Eigenvectors and principal components.

use super::{Matrix, random};
use tch::{Device, Kind};

/// At most `most` leading eigenvalues of a symmetric matrix, with their eigenvectors as rows.
/// Those that are negligible beside the first are dropped.
pub fn leading_eigen(symmetric: &Matrix, most: usize) -> (Vec<f32>, Matrix) {
    if symmetric.height() == 0 {
        return (Vec::new(), Matrix::default());
    }
    let (values, vectors) = symmetric.tensor(Device::Cpu).to_kind(Kind::Double).linalg_eigh("L");
    let (values, vectors) = (Matrix::from_tensor(&values), Matrix::from_tensor(&vectors.tr()));
    let values = values.data();
    let floor = (values[values.len() - 1] * 1e-5).max(1e-12);
    let kept: Vec<usize> = (0..values.len()).rev().take(most).filter(|&k| values[k] > floor).collect();
    (kept.iter().map(|&k| values[k]).collect(), vectors.select_rows(&kept))
}

/// Rows that map a point's kernel values to coordinates whose inner products are the kernel.
pub fn whitening(kernel: &Matrix, most: usize) -> Matrix {
    let (values, mut vectors) = leading_eigen(kernel, most);
    vectors.update(|k, row| row.iter_mut().for_each(|x| *x /= values[k].sqrt()));
    vectors
}

/// The leading right singular vectors of `data` as rows, by subspace iteration (Halko, Martinsson
/// and Tropp 2011). The time is linear in the size of `data`.
pub fn principal_axes(data: &Matrix, most: usize, rng: &mut random::Rng) -> Matrix {
    let tried = most + 16;
    if data.width() <= 2 * tried {
        return leading_eigen(&data.weigh(data), most).1;
    }
    let mut axes = random::normal_matrix(tried, data.width(), rng);
    for _ in 0..3 {
        let spanning = data.dots(&axes).weigh(data);
        axes = Matrix::from_tensor(&tch::Tensor::linalg_qr(&spanning.tensor(Device::Cpu).tr(), "reduced").0.tr());
    }
    let scores = data.dots(&axes);
    leading_eigen(&scores.weigh(&scores), most).1.times(&axes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::{dot, stats::normalise};

    #[test]
    fn finds_a_planted_axis_in_narrow_and_wide_data() {
        for width in [10, 200] {
            let rng = &mut random::stream(1, "test", width);
            let mut axis = random::normal_matrix(1, width, rng);
            normalise(axis.row_mut(0));
            let signal = random::normal_matrix(300, 1, rng).times(&axis);
            let data = Matrix::from_fn(300, width, |i, j| 9.0 * signal[(i, j)] + random::normal(rng));
            assert!(dot(principal_axes(&data, 3, rng).row(0), axis.row(0)).abs() > 0.99);
        }
    }
}
