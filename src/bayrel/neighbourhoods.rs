//! Who lies near whom in BayReL's embeddings.

use super::Fit;
use crate::numeric::neighbours::nearest_of;
use crate::numeric::random::{self, Rng};
use crate::numeric::{Matrix, dot, stats};
use crate::study::Network;
use itertools::Itertools;

pub const NEIGHBOURS: usize = 12;

/// Of one view, from all fits side by side.
pub struct Embeddings {
    view: usize,
    /// Centred, and of length 1.
    pub(super) rows: Matrix,
    centre: Vec<f32>,
}

impl Embeddings {
    pub fn new(fits: &[Fit], view: usize) -> Self {
        let joined = Matrix::side_by_side(&fits.iter().map(|fit| &fit.embeddings[view].mean).collect_vec());
        let centre = (0..joined.width()).map(|j| stats::mean(joined.column(j))).collect_vec();
        Self { view, rows: on_sphere(joined, &centre), centre }
    }

    /// Dealt out to the features at random, to see what they contribute.
    pub fn shuffled(self, rng: &mut Rng) -> Self {
        let order = random::permutation(self.rows.height(), rng);
        Self { rows: self.rows.select_rows(&order), ..self }
    }

    /// The cosine of two features' embeddings.
    pub fn similarity(&self, first: usize, second: usize) -> f32 {
        dot(self.rows.row(first), self.rows.row(second))
    }

    /// For each of `features`, the others that lie nearest to its row of `places`, nearest first.
    fn nearest_others(&self, features: &[usize], places: &Matrix) -> Vec<Vec<usize>> {
        let found = nearest_of(features, places, &self.rows, NEIGHBOURS, |cosine| cosine);
        found.into_iter().map(|near| near.into_iter().map(|(feature, _)| feature).collect()).collect()
    }
}

fn on_sphere(mut embeddings: Matrix, centre: &[f32]) -> Matrix {
    embeddings.update(|_, row| {
        row.iter_mut().zip(centre).for_each(|(x, mean)| *x -= mean);
        stats::normalise(row);
    });
    embeddings
}

/// Of one view.
pub struct Neighbourhoods {
    embeddings: Embeddings,
    /// The features nearest to where each feature's prior neighbours alone would put it, which is
    /// evidence apart from its measurements. Empty for a feature that no given prior mentions.
    pub expected: Vec<Vec<usize>>,
}

impl Neighbourhoods {
    /// `given` holds the view's priors from outside the study.
    pub fn new(embeddings: Embeddings, fits: &[Fit], given: &Network) -> Self {
        let mut expected = vec![Vec::new(); embeddings.rows.height()];
        let of_fits = fits.iter().map(|fit| fit.embeddings[embeddings.view].from_outside.as_ref());
        if let Some(of_fits) = of_fits.collect::<Option<Vec<&Matrix>>>() {
            let from_outside = on_sphere(Matrix::side_by_side(&of_fits), &embeddings.centre);
            let mentioned = given.nodes().filter(|&node| given.neighbours(node).next().is_some()).collect_vec();
            for (&feature, near) in mentioned.iter().zip(embeddings.nearest_others(&mentioned, &from_outside)) {
                expected[feature] = near;
            }
        }
        Self { embeddings, expected }
    }

    /// The features whose embeddings are nearest to that of each of `features`, nearest first.
    pub fn nearest(&self, features: &[usize]) -> Vec<Vec<usize>> {
        self.embeddings.nearest_others(features, &self.embeddings.rows)
    }
}
