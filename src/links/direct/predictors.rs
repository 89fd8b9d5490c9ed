//! What the tests of a mixed model need to know of its predictors.

use super::rotation::Rotation;
use super::tails::Shapes;
use super::variance_trends::VarianceTrends;
use crate::numeric::{Matrix, Resident, runs, stats};
use itertools::Itertools;
use rayon::prelude::*;
use std::ops::Range;
use tch::Device;

/// Predictors that one thread describes at a time, and that all do before their results are filed.
const PIECE: usize = 256;
const PIECES_AT_ONCE: usize = 8;

pub struct Predictors {
    /// By coordinates.
    pub rotated: Resident,
    /// By bands.
    pub squares: Matrix,
    /// By the coordinates of the variance trends.
    pub leverages: Matrix,
    /// By samples: each one's weight in a test. Only interactions need them.
    pub test_weights: Matrix,
    pub shapes: Vec<Shapes>,
    pub are_interactions: bool,
}

/// The noise of the average response.
#[derive(Clone, Copy)]
pub struct TypicalNoise<'a> {
    pub rotation: &'a Rotation,
    /// By bands.
    pub variances: &'a [f32],
    pub trends: &'a VarianceTrends,
}

/// Of some predictors.
struct Described {
    squares: Matrix,
    leverages: Matrix,
    test_weights: Matrix,
    shapes: Vec<Shapes>,
}

impl Predictors {
    pub fn new(rotated: Matrix, noise: TypicalNoise, are_interactions: bool, device: Device) -> Self {
        let count = rotated.height();
        let mut predictors = Self {
            squares: Matrix::with_room(count, noise.rotation.bands.len()),
            leverages: Matrix::with_room(count, noise.trends.coordinates()),
            test_weights: Matrix::with_room(if are_interactions { count } else { 0 }, noise.rotation.samples()),
            shapes: Vec::new(),
            rotated: Resident::new(rotated, device),
            are_interactions,
        };
        predictors.describe_from(0, noise);
        predictors
    }

    pub fn append(&mut self, rotated: &Matrix, noise: TypicalNoise) {
        let first_new = self.rotated.height();
        self.rotated.append(rotated);
        self.describe_from(first_new, noise);
    }

    fn describe_from(&mut self, first: usize, noise: TypicalNoise) {
        let pieces = runs(self.rotated.height() - first, PIECE);
        for pieces in pieces.chunks(PIECES_AT_ONCE) {
            let of_piece = |piece: &Range<usize>| self.describe(first + piece.start..first + piece.end, noise);
            let described: Vec<Described> = pieces.par_iter().map(of_piece).collect();
            for piece in described {
                self.squares.append(&piece.squares);
                self.leverages.append(&piece.leverages);
                self.shapes.extend(piece.shapes);
                if self.are_interactions {
                    self.test_weights.append(&piece.test_weights);
                }
            }
        }
    }

    /// A test is an inner product of the response's noise with V⁻¹ x. A typical V serves for its shape.
    fn describe(&self, predictors: Range<usize>, noise: TypicalNoise) -> Described {
        let rotation = noise.rotation;
        let rotated = self.rotated.slice(predictors).to_matrix();
        let precisions = noise.variances.iter().map(|variance| variance.recip()).collect_vec();
        let weighted = Matrix::from_rows(rotated.width(), rotated.rows().map(|row| rotation.scaled(row, &precisions)));
        let mut test_weights = rotation.restore(&weighted);
        test_weights.rows_mut().for_each(stats::normalise);
        let wholes = rotation.restore(&rotated);
        Described {
            squares: Matrix::from_rows(rotation.bands.len(), rotated.rows().map(|row| rotation.band_squares(row))),
            leverages: noise.trends.leverages(&test_weights),
            shapes: test_weights.rows().zip(wholes.rows()).map(|(noise, whole)| Shapes::of(noise, whole)).collect(),
            test_weights,
        }
    }
}
