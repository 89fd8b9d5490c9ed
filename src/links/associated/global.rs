//! Factors, such as tissue or subtype, that much of both views follows. They associate nearly every
//! pair a little, so the best pairs are ordered by what is left without them.

use super::Evidence;
use crate::numeric::components::principal_axes;
use crate::numeric::{Matrix, dot, random, stats};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

const TRIED: usize = 8;
/// A factor is global when this share of each view's features follows it at p < 0.01.
const SHARE: f32 = 1.0 / 3.0;
const SIGNIFICANT: f32 = 2.58;

#[derive(Serialize, Deserialize)]
pub struct GlobalFactors {
    /// Features by factors: rank correlations.
    loadings: [Matrix; 2],
    /// The share of cross-view squared correlation, beyond chance, that the factors account for.
    pub share: f32,
}

impl GlobalFactors {
    /// A property of the data, so the run's seed has no part in it.
    pub(super) fn fit(evidence: &Evidence) -> Self {
        let chosen = evidence.sample(1 << 20, 0);
        let sampled = [0, 1].map(|side| evidence.correlations.ranks[side].select_rows(&chosen[side]));
        let balanced = sampled.each_ref().map(|side| side.map(|x| x * (100.0 / side.height() as f32).sqrt()));
        let stacked =
            Matrix::from_rows(evidence.correlations.design.samples.len(), balanced.iter().flat_map(Matrix::rows));
        let axes = principal_axes(&stacked, TRIED, &mut random::stream(0, "global factors", 0));
        let loadings = evidence.correlations.ranks.each_ref().map(|ranks| ranks.dots(&axes));
        // A handful of features always fits a factor that was made from them.
        let is_global = |k: &usize| {
            loadings.iter().all(|side| {
                let following = side.column(*k).filter(|&r| evidence.scale.deviate(r).abs() > SIGNIFICANT).count();
                following as f32 >= (SHARE * side.height() as f32).max(8.0)
            })
        };
        let global = (0..axes.height()).filter(is_global).collect_vec();
        let loadings = loadings.map(|side| side.select_columns(&global));

        let correlations = sampled[0].dots(&sampled[1]);
        let explained = loadings[0].select_rows(&chosen[0]).dots(&loadings[1].select_rows(&chosen[1]));
        let mean_square = |values: &mut dyn Iterator<Item = f32>| stats::mean(values.map(|x| x * x));
        let all = mean_square(&mut correlations.data().iter().copied());
        let left = mean_square(&mut correlations.data().iter().zip(explained.data()).map(|(r, part)| r - part));
        let chance = evidence.scale.degrees_of_freedom.recip();
        Self { loadings, share: if all > 1.5 * chance { ((all - left) / (all - chance)).clamp(0.0, 1.0) } else { 0.0 } }
    }

    pub fn count(&self) -> usize {
        self.loadings[0].width()
    }

    pub fn dominate(&self) -> bool {
        self.share >= 0.5
    }

    /// Partial correlations given the factors.
    pub(super) fn remove_from(&self, correlations: &Matrix, rows: &[usize]) -> Matrix {
        let first = self.loadings[0].select_rows(rows);
        let [a, b] = [&first, &self.loadings[1]]
            .map(|side| side.rows().map(|row| (1.0 - dot(row, row)).max(0.01).sqrt().recip()).collect_vec());
        let explained = first.all().dots(&self.loadings[1]);
        Matrix::from_fn(rows.len(), b.len(), |i, j| {
            ((correlations[(i, j)] - explained[(i, j)]) * a[i] * b[j]).clamp(-1.0, 1.0)
        })
    }
}
