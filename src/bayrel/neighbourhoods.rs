//! Who lies near whom in BayReL's embeddings.

use super::Fit;
use crate::numeric::neighbours::nearest_of;
use crate::numeric::{Matrix, dot, random, stats};
use crate::study::Study;
use itertools::Itertools;

pub const NEIGHBOURS: usize = 12;

/// Of one view.
pub struct Neighbourhoods {
    /// Of length 1.
    embeddings: Matrix,
    /// The features nearest to where each feature's prior neighbours alone would put it, which is
    /// evidence apart from its measurements. Empty for a feature that no given prior mentions.
    pub expected: Vec<Vec<usize>>,
}

fn on_sphere(mut embeddings: Matrix, centre: &[f32]) -> Matrix {
    embeddings.update(|_, row| {
        row.iter_mut().zip(centre).for_each(|(x, mean)| *x -= mean);
        stats::normalise(row);
    });
    embeddings
}

/// A view's embeddings from all fits side by side, centred and of length 1; and the centre.
pub fn unit_embeddings(fits: &[Fit], view: usize) -> (Matrix, Vec<f32>) {
    let all = Matrix::side_by_side(&fits.iter().map(|fit| &fit.embeddings[view].mean).collect_vec());
    let centre = (0..all.width()).map(|j| stats::mean(all.column(j))).collect_vec();
    (on_sphere(all, &centre), centre)
}

impl Neighbourhoods {
    pub fn new(study: &Study, fits: &[Fit], view: usize) -> Self {
        let (embeddings, centre) = unit_embeddings(fits, view);
        Self::among(embeddings, &centre, study, fits, view)
    }

    /// With the embeddings dealt out to the features at random, to see what they contribute.
    pub fn shuffled(study: &Study, fits: &[Fit], view: usize, seed: u64) -> Self {
        let (embeddings, centre) = unit_embeddings(fits, view);
        let order = random::permutation(embeddings.height(), &mut random::stream(seed, "ablation", view));
        Self::among(embeddings.select_rows(&order), &centre, study, fits, view)
    }

    fn among(embeddings: Matrix, centre: &[f32], study: &Study, fits: &[Fit], view: usize) -> Self {
        let given = study.views[view].given_network();
        let mut expected = vec![Vec::new(); embeddings.height()];
        let outside: Option<Vec<&Matrix>> = fits.iter().map(|fit| fit.embeddings[view].from_outside.as_ref()).collect();
        if let Some(parts) = outside {
            let outside = on_sphere(Matrix::side_by_side(&parts), centre);
            let mentioned = (0..embeddings.height()).filter(|&i| given.neighbours(i).next().is_some()).collect_vec();
            for (&feature, near) in mentioned.iter().zip(nearest_others(&mentioned, &outside, &embeddings)) {
                expected[feature] = near;
            }
        }
        Self { embeddings, expected }
    }

    /// The features whose embeddings are nearest to that of each of `features`, nearest first.
    pub fn nearest(&self, features: &[usize]) -> Vec<Vec<usize>> {
        nearest_others(features, &self.embeddings, &self.embeddings)
    }

    /// The cosine of two features' embeddings.
    pub fn similarity(&self, first: usize, second: usize) -> f32 {
        dot(self.embeddings.row(first), self.embeddings.row(second))
    }
}

fn nearest_others(features: &[usize], places: &Matrix, embeddings: &Matrix) -> Vec<Vec<usize>> {
    let found = nearest_of(features, places, embeddings, NEIGHBOURS, |cosine| cosine);
    found.into_iter().map(|near| near.into_iter().map(|(feature, _)| feature).collect()).collect()
}
