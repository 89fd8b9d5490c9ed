//! Which modules of two views are linked, and what that says of each pair of their members.

use super::Evidence;
use crate::bayrel::Neighbourhoods;
use crate::links::modules::{Modules, link_probabilities};
use crate::links::profiles::Profiles;
use crate::numeric::{Matrix, random};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// The modules are fitted from this many starts, and the probabilities averaged.
const STARTS: usize = 3;
/// A pair's true statistic strays at least this far (as a variance) from what its modules predict.
const LEAST_STRAY: f32 = 0.25;
/// About one module in eight has a member that looks sure and follows by chance alone. That is a
/// larger share of a small module.
const CHANCE_MEMBERS: f32 = 0.12;
const NEGLIGIBLE: f32 = 1e-4;

/// Both products are factored by view: features by the second view's linked modules.
#[derive(Serialize, Deserialize)]
pub struct ThroughModules {
    /// Their product is Σ P(i follows k) P(k and l are linked) P(j follows l).
    linking: [Matrix; 2],
    /// The same, with each term times the correlation that it implies.
    predicting: [Matrix; 2],
    stray: f32,
}

impl ThroughModules {
    pub(super) fn none(evidence: &Evidence) -> Self {
        let empty = evidence.features().map(|features| Matrix::zeros(features, 0));
        Self { linking: empty.clone(), predicting: empty, stray: LEAST_STRAY }
    }

    pub(super) fn fit(evidence: &Evidence, neighbourhoods: [&Neighbourhoods; 2], blocks: usize, seed: u64) -> Self {
        let starts = (0..STARTS).map(|start| {
            let fit = |side: usize| {
                let rng = &mut random::stream(seed, "modules", 2 * start + side);
                Modules::fit(
                    &evidence.profiles[side].scores,
                    neighbourhoods[side],
                    evidence.scale.degrees_of_freedom,
                    rng,
                )
            };
            let (first, second) = rayon::join(|| fit(0), || fit(1));
            Self::between(&first, &second, evidence, blocks)
        });
        let starts = starts.collect_vec();
        let joined = |factors: fn(&Self) -> &[Matrix; 2]| {
            [0, 1].map(|side| Matrix::side_by_side(&starts.iter().map(|start| &factors(start)[side]).collect_vec()))
        };
        let mut links = Self {
            linking: joined(|start| &start.linking),
            predicting: joined(|start| &start.predicting),
            stray: LEAST_STRAY,
        };
        links.stray = links.measure_stray(evidence);
        links
    }

    /// One start's share of the mean.
    fn between(first: &Modules, second: &Modules, evidence: &Evidence, blocks: usize) -> Self {
        let [first_signals, second_signals] =
            [(first, 0), (second, 1)].map(|(modules, side)| signals(modules, &evidence.profiles[side]));
        let linked = link_probabilities(&first_signals.statistics(&second_signals, evidence.scale), blocks);
        let used = (0..linked.width()).filter(|&l| linked.column(l).any(|p| p > 10.0 * NEGLIGIBLE)).collect_vec();
        let linked = linked.map(|p| p / STARTS as f32);
        let correlations = first.signals.dots(&second.signals);
        let [first_shares, second_shares] = [first, second].map(true_member_shares);
        let linked = Matrix::from_fn(linked.height(), linked.width(), |k, l| {
            linked[(k, l)] * first_shares[k] * second_shares[l]
        });
        let implied = Matrix::from_fn(linked.height(), linked.width(), |k, l| linked[(k, l)] * correlations[(k, l)]);
        Self {
            linking: [first.membership.times(&linked.select_columns(&used)), second.membership.select_columns(&used)],
            predicting: [first.loadings.times(&implied.select_columns(&used)), second.loadings.select_columns(&used)],
            stray: LEAST_STRAY,
        }
    }

    /// The chance of a link through modules, and that times the predicted correlation.
    fn products(&self, rows: &[usize]) -> [Matrix; 2] {
        [&self.linking, &self.predicting].map(|[first, second]| first.select_rows(rows).all().dots(second))
    }

    /// The variance of the statistics about their predictions, beyond sampling noise.
    fn measure_stray(&self, evidence: &Evidence) -> f32 {
        let [first, second] = evidence.features();
        let rows = (0..first).step_by((first * second).div_ceil(1 << 20)).collect_vec();
        let [linked, predicted] = self.products(&rows);
        let statistics = evidence.statistics(&rows);
        let mut weight = 1.0;
        let mut squares = 0.0;
        for (&z, &p, &r) in itertools::izip!(statistics.data(), linked.data(), predicted.data()) {
            if p > NEGLIGIBLE && !z.is_nan() {
                weight += f64::from(p);
                squares += f64::from(p * (z - evidence.scale.deviate(r / p)).powi(2));
            }
        }
        ((squares / weight) as f32 - 1.0).max(LEAST_STRAY)
    }

    /// Modules count for a pair only as far as its own statistic leaves the direction certain.
    pub(super) fn probabilities(&self, evidence: &Evidence, rows: &[usize], statistics: &Matrix) -> Matrix {
        let [linked, predicted] = self.products(rows);
        let probability = |(&z, &p, &r): (&f32, &f32, &f32)| {
            if p <= NEGLIGIBLE || z.is_nan() {
                return 0.0;
            }
            let expected = evidence.scale.deviate(r / p);
            let stray = self.stray.max((z - expected).powi(2) - 1.0);
            let own_weight = stray / (1.0 + stray);
            let sureness = z.signum() * (expected + own_weight * (z - expected)) / (2.0 * own_weight).sqrt();
            p.min(1.0) * libm::erff(sureness).max(0.0)
        };
        let cells = itertools::izip!(statistics.data(), linked.data(), predicted.data());
        Matrix::new(rows.len(), statistics.width(), cells.map(probability).collect())
    }
}

fn true_member_shares(modules: &Modules) -> Vec<f32> {
    let size = |k: usize| modules.membership.column(k).sum::<f32>().max(1.0);
    (0..modules.membership.width()).map(|k| 1.0 - CHANCE_MEMBERS / size(k)).collect()
}

/// A signal varies in the samples in which its members do.
fn signals(modules: &Modules, members: &Profiles) -> Profiles {
    let spread = members.spread.as_ref().map(|spread| {
        let mut pooled = modules.loadings.map(|loading| loading * loading).transposed_times(spread);
        pooled.update(|_, row| {
            let total = row.iter().sum::<f32>().max(1e-12);
            row.iter_mut().for_each(|share| *share /= total);
        });
        pooled
    });
    Profiles::from_scores(modules.signals.clone(), spread)
}
