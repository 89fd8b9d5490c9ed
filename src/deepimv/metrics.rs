//! How good predictions are, given the labels.

use super::loss::{Batch, Origin};
use super::target::Kind;
use super::{Label, Target};
use crate::numeric::stats;
use indexmap::IndexMap;
use itertools::Itertools;
use tch::{Device, Tensor};

/// Keeps the log loss of a sure and wrong prediction finite.
const LEAST_PROBABILITY: f32 = 1e-7;

/// A sample's label, and what was predicted of it.
#[derive(Clone, Copy)]
pub struct Scored<'a> {
    pub label: Label,
    /// A probability for each class; or the number; or the log hazard ratio.
    pub values: &'a [f32],
}

/// The main metric comes first. One that is undefined on these samples is `None`.
pub type Metrics = IndexMap<String, Option<f64>>;

pub fn measure(target: &Target, scored: &[Scored]) -> Metrics {
    let figures = match &target.kind {
        Kind::Classes(classes) if classes.len() == 2 => vec![
            ("auroc", auroc(scored)),
            ("accuracy", accuracy(scored)),
            ("brier", binary_brier_score(scored)),
            ("log_loss", log_loss(scored)),
        ],
        Kind::Classes(_) => {
            vec![("accuracy", accuracy(scored)), ("brier", brier_score(scored)), ("log_loss", log_loss(scored))]
        }
        Kind::Number => {
            let squared_error = mean(scored, |one| (one.values[0] - one.label.value).powi(2));
            let deviation = stats::deviation(scored.iter().map(|one| one.label.value));
            let r_squared = 1.0 - squared_error / f64::from(deviation).powi(2);
            vec![("r_squared", r_squared), ("rmse", squared_error.sqrt())]
        }
        Kind::Survival => vec![("concordance", concordance(scored))],
    };
    figures.into_iter().map(|(name, value)| (name.to_owned(), value.is_finite().then_some(value))).collect()
}

/// The first of the classes with the highest probability.
pub fn likeliest(probabilities: &[f32]) -> usize {
    probabilities.iter().position_min_by(|a, b| b.total_cmp(a)).unwrap_or(0)
}

fn mean(scored: &[Scored], term: impl Fn(&Scored) -> f32) -> f64 {
    scored.iter().map(|one| f64::from(term(one))).sum::<f64>() / scored.len() as f64
}

fn accuracy(scored: &[Scored]) -> f64 {
    mean(scored, |one| f32::from(likeliest(one.values) == one.label.class()))
}

fn log_loss(scored: &[Scored]) -> f64 {
    mean(scored, |one| -one.values[one.label.class()].max(LEAST_PROBABILITY).ln())
}

/// Of the positive class alone, as is usual for two.
fn binary_brier_score(scored: &[Scored]) -> f64 {
    mean(scored, |one| (one.values[1] - one.label.value).powi(2))
}

/// Summed over the classes.
fn brier_score(scored: &[Scored]) -> f64 {
    mean(scored, |one| {
        let errors = one.values.iter().enumerate().map(|(class, p)| p - f32::from(class == one.label.class()));
        errors.map(|error| error.powi(2)).sum()
    })
}

/// Whether a metric is an error, of which less is better.
pub fn is_error(metric: &str) -> bool {
    matches!(metric, "brier" | "log_loss" | "rmse")
}

/// The least and the most that a main metric can be.
pub fn range(metric: &str) -> [f64; 2] {
    match metric {
        "auroc" | "accuracy" | "concordance" => [0.0, 1.0],
        "mean_correlation" => [-1.0, 1.0],
        _ => [f64::NEG_INFINITY, 1.0],
    }
}

/// The main metric of a prediction that knows nothing of the sample.
pub fn chance(target: &Target, labels: &[Label]) -> f64 {
    match &target.kind {
        Kind::Classes(classes) if classes.len() > 2 => {
            let commonest = labels.iter().counts_by(|label| label.class()).into_values().max().unwrap_or(0);
            commonest as f64 / labels.len().max(1) as f64
        }
        Kind::Number => 0.0,
        Kind::Classes(_) | Kind::Survival => 0.5,
    }
}

pub fn main_metric(target: &Target, scored: &[Scored]) -> Option<f64> {
    measure(target, scored)[0]
}

/// By the Mann-Whitney statistic.
fn auroc(scored: &[Scored]) -> f64 {
    let ranks = stats::ranks(&scored.iter().map(|one| one.values[1]).collect_vec());
    let mut positives = 0.0;
    let mut rank_sum = 0.0;
    for (one, rank) in scored.iter().zip(ranks) {
        if one.label.class() == 1 {
            positives += 1.0;
            rank_sum += f64::from(rank);
        }
    }
    let negatives = scored.len() as f64 - positives;
    (rank_sum - positives * (positives + 1.0) / 2.0) / (positives * negatives)
}

/// Harrell's C: of pairs in which one had the event while the other was still followed, the share
/// in which that one had the higher risk.
fn concordance(scored: &[Scored]) -> f64 {
    let risks = scored.iter().map(|one| one.values[0]).collect_vec();
    let ranks = stats::ranks(&risks);
    let label = |s: usize| scored[s].label;
    // At one time the censored come first, since they outlast the events.
    let latest_first = (0..scored.len())
        .sorted_by(|&a, &b| label(b).value.total_cmp(&label(a).value).then(label(a).event.cmp(&label(b).event)))
        .collect_vec();
    let mut outlasting = FenwickTree::new(scored.len());
    let mut concordant = 0.0;
    let mut pairs = 0.0;
    for tied in latest_first.chunk_by(|&a, &b| label(a) == label(b)) {
        for &s in tied.iter().filter(|&&s| label(s).event) {
            let rank = ranks[s] as usize;
            let lower = outlasting.count_up_to(rank.saturating_sub(1));
            let lower_or_equal = outlasting.count_up_to(rank);
            concordant += (lower + lower_or_equal) / 2.0;
            pairs += outlasting.count_up_to(scored.len());
        }
        for &s in tied {
            outlasting.insert(ranks[s] as usize);
        }
    }
    concordant / pairs
}

/// Counts ranks, which start at 1, in logarithmic time.
struct FenwickTree {
    counts: Vec<u32>,
}

impl FenwickTree {
    fn new(highest: usize) -> Self {
        Self { counts: vec![0; highest + 1] }
    }

    fn insert(&mut self, mut rank: usize) {
        while (1..self.counts.len()).contains(&rank) {
            self.counts[rank] += 1;
            rank += 1 << rank.trailing_zeros();
        }
    }

    fn count_up_to(&self, mut rank: usize) -> f64 {
        let mut count = 0;
        while rank > 0 {
            count += self.counts[rank];
            rank &= rank - 1;
        }
        count.into()
    }
}

/// A lower bound on the information in nats that the predictions hold about the target: how much
/// they lower the log loss from that of the best constant.
pub fn information(target: &Target, scored: &[Scored]) -> Option<f64> {
    let labels = scored.iter().map(|one| one.label).collect_vec();
    let metrics = measure(target, scored);
    let gain = match target.kind {
        Kind::Classes(_) => entropy(&labels) - metrics["log_loss"]?,
        Kind::Number => -0.5 * (1.0 - metrics["r_squared"]?).ln(),
        Kind::Survival => {
            let batch = Batch::new(target, &Origin::of(target, &labels), &labels, Device::Cpu);
            let risks = Tensor::from_slice(&scored.iter().map(|one| one.values[0]).collect_vec());
            let loss = |risks: &Tensor| batch.loss(&risks.unsqueeze(1), &risks.ones_like()).double_value(&[]);
            loss(&risks.zeros_like()) - loss(&risks)
        }
    };
    gain.is_finite().then_some(gain.max(0.0))
}

/// Of the classes, in nats.
fn entropy(labels: &[Label]) -> f64 {
    // Sorted, so that the order of a hash map cannot change the sum.
    let counts = labels.iter().counts_by(|label| label.class()).into_values().sorted();
    let shares = counts.map(|count| count as f64 / labels.len() as f64);
    shares.map(|share| -share * share.ln()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scored(value: f32, event: bool, values: &[f32]) -> Scored<'_> {
        Scored { label: Label { value, event }, values }
    }

    #[test]
    fn ties_count_half_and_censoring_removes_pairs() {
        let binary = [
            scored(1.0, true, &[0.1, 0.9]),
            scored(0.0, true, &[0.6, 0.4]),
            scored(1.0, true, &[0.6, 0.4]),
            scored(0.0, true, &[0.9, 0.1]),
        ];
        assert_eq!(auroc(&binary), 3.5 / 4.0);
        // The event at 1 against three others (right, right, tied); the one at 2 against one (wrong).
        let timed = [
            scored(1.0, true, &[3.0]),
            scored(1.5, false, &[0.0]),
            scored(2.0, true, &[1.0]),
            scored(2.0, false, &[3.0]),
        ];
        assert_eq!(concordance(&timed), 2.5 / 4.0);
    }
}
