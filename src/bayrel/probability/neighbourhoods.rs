//! Who lies near whom in BayReL's embeddings.

use crate::bayrel::{Ablation, Fit, Settings};
use crate::numeric::neighbours::nearest;
use crate::numeric::{Matrix, random, stats};
use crate::study::Study;
use itertools::Itertools;

pub const NEIGHBOURS: usize = 12;

/// Of one view; nearest first.
pub struct Neighbourhoods {
    /// By each feature's own embedding.
    pub own: Vec<Vec<usize>>,
    /// By where its prior neighbours alone would put it, which is evidence apart from its
    /// measurements. Empty for a feature that no given prior mentions.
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

pub fn neighbourhoods(study: &Study, fits: &[Fit], settings: &Settings) -> Vec<Neighbourhoods> {
    let of_view = |v: usize| {
        let (mut keys, centre) = unit_embeddings(fits, v);
        if settings.ablation == Ablation::Embeddings {
            keys = keys
                .select_rows(&random::permutation(keys.height(), &mut random::stream(settings.seed, "ablation", v)));
        }
        let near = |queries: &Matrix| {
            nearest(queries, &keys, NEIGHBOURS, |x| x)
                .into_iter()
                .map(|row| row.into_iter().map(|(key, _)| key).collect_vec())
                .collect_vec()
        };
        let outside: Option<Vec<&Matrix>> = fits.iter().map(|fit| fit.embeddings[v].from_outside.as_ref()).collect();
        let mut expected = match outside {
            Some(parts) => near(&on_sphere(Matrix::side_by_side(&parts), &centre)),
            None => vec![Vec::new(); keys.height()],
        };
        let given = study.views[v].given_network();
        expected
            .iter_mut()
            .enumerate()
            .filter(|(i, _)| given.neighbours(*i).next().is_none())
            .for_each(|(_, near)| near.clear());
        Neighbourhoods { own: near(&keys), expected }
    };
    (0..study.views.len()).map(of_view).collect()
}
