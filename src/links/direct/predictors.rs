//! What the tests of a mixed model need to know of its predictors.

use super::rotation::Rotation;
use super::tails::Shapes;
use crate::numeric::{Matrix, Resident, runs, stats};
use itertools::Itertools;
use rayon::prelude::*;
use tch::Device;

/// Predictors that one thread describes at a time, and that all do before their results are filed.
const PIECE: usize = 256;
const PIECES_AT_ONCE: usize = 32;

pub struct Predictors {
    /// By coordinates.
    pub rotated: Resident,
    /// By bands.
    pub squares: Matrix,
    /// By samples: each sample's share of the variance of a test.
    pub leverages: Matrix,
    /// Their signed roots, which only the tests of interactions need.
    pub test_weights: Matrix,
    pub shapes: Vec<Shapes>,
    pub are_interactions: bool,
}

/// Of some predictors.
struct Described {
    squares: Matrix,
    test_weights: Matrix,
    shapes: Vec<Shapes>,
}

/// A test is an inner product of the response's noise with V⁻¹ x. A typical V serves for its shape.
fn describe(rotated: &Matrix, rotation: &Rotation, typical_variances: &[f32]) -> Described {
    let precisions = typical_variances.iter().map(|variance| variance.recip()).collect_vec();
    let weighted = Matrix::from_rows(rotated.width(), rotated.rows().map(|row| rotation.scaled(row, &precisions)));
    let mut test_weights = rotation.restore(&weighted);
    test_weights.rows_mut().for_each(stats::normalise);
    let wholes = rotation.restore(rotated);
    Described {
        squares: Matrix::from_rows(rotation.bands.len(), rotated.rows().map(|row| rotation.band_squares(row))),
        shapes: test_weights.rows().zip(wholes.rows()).map(|(noise, whole)| Shapes::of(noise, whole)).collect(),
        test_weights,
    }
}

impl Predictors {
    pub fn new(
        rotated: Matrix,
        rotation: &Rotation,
        typical_variances: &[f32],
        are_interactions: bool,
        device: Device,
    ) -> Self {
        let samples = rotation.axes.width();
        let mut predictors = Self {
            squares: Matrix::with_room(rotated.height(), rotation.bands.len()),
            leverages: Matrix::with_room(rotated.height(), samples),
            test_weights: Matrix::with_room(if are_interactions { rotated.height() } else { 0 }, samples),
            shapes: Vec::new(),
            rotated: Resident::new(rotated, device),
            are_interactions,
        };
        predictors.describe_the_rest(rotation, typical_variances);
        predictors
    }

    pub fn append(&mut self, rotated: &Matrix, rotation: &Rotation, typical_variances: &[f32]) {
        self.rotated.append(rotated);
        self.describe_the_rest(rotation, typical_variances);
    }

    fn describe_the_rest(&mut self, rotation: &Rotation, typical_variances: &[f32]) {
        let rest = (self.shapes.len()..self.rotated.height()).collect_vec();
        for pieces in runs(rest.len(), PIECE).chunks(PIECES_AT_ONCE) {
            let rows = pieces.par_iter().map(|piece| self.rotated.select_rows(&rest[piece.clone()]));
            let described: Vec<Described> = rows.map(|rows| describe(&rows, rotation, typical_variances)).collect();
            for Described { squares, test_weights, shapes } in described {
                self.squares.append(&squares);
                self.leverages.append(&test_weights.map(|x| x * x));
                self.shapes.extend(shapes);
                if self.are_interactions {
                    self.test_weights.append(&test_weights);
                }
            }
        }
    }
}
