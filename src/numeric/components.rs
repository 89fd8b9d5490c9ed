//! Eigenvectors, principal components and orthogonal projections.

use super::{Matrix, dot, random, stats};
use tch::{Device, Kind, Tensor};

/// An eigenvalue below this share of the first, or below the least, is rounding error.
const NEGLIGIBLE_SHARE: f32 = 1e-5;
const LEAST_EIGENVALUE: f32 = 1e-12;
/// Spare directions and a few iterations give the strong axes accurately.
const OVERSAMPLING: usize = 16;
const POWER_ITERATIONS: usize = 3;
/// A dozen axes no longer turn after so many.
const VARIMAX_ROUNDS: usize = 50;
/// A row of length 1 with a smaller squared length beyond the basis adds nothing to it.
const LEAST_NEW_SQUARE: f32 = 1e-6;

/// The eigenvalues of a symmetric matrix, largest first, with their eigenvectors as rows.
/// Single `precision` takes half the time, and gets wrong the eigenvalues below a millionth of the first.
pub fn eigen(symmetric: &Matrix, precision: Kind) -> (Vec<f32>, Matrix) {
    if symmetric.height() == 0 {
        return (Vec::new(), Matrix::default());
    }
    let (values, vectors) = symmetric.tensor(Device::Cpu).to_kind(precision).linalg_eigh("L");
    (Matrix::from_tensor(&values.flip([0])).data().to_vec(), Matrix::from_tensor(&vectors.tr().flip([0])))
}

/// At most `most` of them. Those that are negligible beside the first are dropped.
pub fn leading_eigen(symmetric: &Matrix, most: usize) -> (Vec<f32>, Matrix) {
    leading_eigen_in(Kind::Double, symmetric, most)
}

fn leading_eigen_in(precision: Kind, symmetric: &Matrix, most: usize) -> (Vec<f32>, Matrix) {
    let (mut values, vectors) = eigen(symmetric, precision);
    let floor = values.first().map_or(0.0, |first| (first * NEGLIGIBLE_SHARE).max(LEAST_EIGENVALUE));
    let count = most.min(values.partition_point(|&value| value > floor));
    values.truncate(count);
    (values, vectors.slice(0..count).to_matrix())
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
    let tried = most + OVERSAMPLING;
    if data.width() <= 2 * tried {
        let (_, axes) = leading_eigen(&data.transposed_times(data), most);
        return axes;
    }
    let mut subspace = random::normal_matrix(tried, data.width(), rng);
    for _ in 0..POWER_ITERATIONS {
        let spanning = data.dots(&subspace).transposed_times(data);
        let (orthonormal, _) = Tensor::linalg_qr(&spanning.tensor(Device::Cpu).tr(), "reduced");
        subspace = Matrix::from_tensor(&orthonormal.tr());
    }
    let scores = data.dots(&subspace);
    let (_, within_subspace) = leading_eigen(&scores.transposed_times(&scores), most);
    within_subspace.times(&subspace)
}

/// The same without a random start, on which the weaker axes depend. The time is cubic in the shorter side.
pub fn exact_principal_axes(data: &Matrix, most: usize) -> Matrix {
    if data.width() <= data.height() {
        let (_, axes) = leading_eigen_in(Kind::Float, &data.transposed_times(data), most);
        return axes;
    }
    let (squared_lengths, left_vectors) = leading_eigen_in(Kind::Float, &data.dots(data), most);
    let mut axes = left_vectors.times(data);
    axes.update(|k, axis| axis.iter_mut().for_each(|x| *x /= squared_lengths[k].sqrt()));
    axes
}

/// The orthogonal matrix, with a row for each new axis, that makes each axis's `loadings` either large or near 0
/// (Kaiser 1958). `loadings` is variables by axes.
pub fn varimax(loadings: &Matrix) -> Matrix {
    let loadings = loadings.tensor(Device::Cpu);
    let mut rotation = Tensor::eye(loadings.size()[1], (Kind::Float, Device::Cpu));
    for _ in 0..VARIMAX_ROUNDS {
        let rotated = loadings.matmul(&rotation);
        let squares = rotated.square();
        let gradient = loadings.tr().matmul(&(&rotated * (&squares - squares.mean_dim(0, true, None))));
        let (left, _, right) = gradient.svd(true, true);
        rotation = left.matmul(&right.tr());
    }
    Matrix::from_tensor(&rotation.tr())
}

/// Takes the part along a unit vector out of `profile`.
pub fn remove_axis(profile: &mut [f32], axis: &[f32]) {
    let along = dot(profile, axis);
    profile.iter_mut().zip(axis).for_each(|(x, a)| *x -= along * a);
}

/// Takes the span of the orthonormal rows of `basis` out of each row of `data`.
pub fn remove_span(data: &mut Matrix, basis: &Matrix) {
    data.subtract_by_pieces(|piece| piece.dots(basis).times(basis));
}

/// Gram-Schmidt, twice over for accuracy. Rows that add nothing are dropped.
pub fn orthonormal(rows: Vec<Vec<f32>>, width: usize) -> Matrix {
    let mut basis: Vec<Vec<f32>> = Vec::new();
    for mut row in rows {
        stats::normalise(&mut row);
        basis.iter().chain(&basis).for_each(|axis| remove_axis(&mut row, axis));
        if dot(&row, &row) > LEAST_NEW_SQUARE {
            stats::normalise(&mut row);
            basis.push(row);
        }
    }
    Matrix::from_rows(width, basis)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::stats::normalise;

    #[test]
    fn finds_a_planted_axis_in_narrow_and_wide_data() {
        for width in [10, 200, 400] {
            let rng = &mut random::stream(1, "test", width);
            let mut axis = random::normal_matrix(1, width, rng);
            normalise(axis.row_mut(0));
            let signal = random::normal_matrix(300, 1, rng).times(&axis);
            let data = Matrix::from_fn(300, width, |i, j| 9.0 * signal[(i, j)] + random::normal(rng));
            assert!(dot(principal_axes(&data, 3, rng).row(0), axis.row(0)).abs() > 0.98);
            assert!(dot(exact_principal_axes(&data, 3).row(0), axis.row(0)).abs() > 0.98);
        }
    }
}
