//! How good predictions are. Each takes pairs of a label and the predicted values.

use super::target::Kind;
use super::{Label, Target};
use crate::numeric::stats;
use indexmap::IndexMap;
use itertools::Itertools;

pub type Scored<'a> = (Label, &'a [f32]);

/// The main metric comes first. One that is undefined on these samples is `None`.
pub type Metrics = IndexMap<String, Option<f64>>;

pub fn measure(target: &Target, scored: &[Scored]) -> Metrics {
    let mean = |term: &dyn Fn(&Scored) -> f32| {
        scored.iter().map(|one| f64::from(term(one))).sum::<f64>() / scored.len() as f64
    };
    let accuracy =
        || mean(&|(label, p)| f32::from(p.iter().position_min_by(|a, b| b.total_cmp(a)) == Some(label.class())));
    let log_loss = || mean(&|(label, p)| -p[label.class()].max(1e-7).ln());
    let figures = match &target.kind {
        Kind::Classes(classes) if classes.len() == 2 => {
            let brier = mean(&|(label, p)| (p[1] - label.value).powi(2));
            vec![("auroc", auroc(scored)), ("accuracy", accuracy()), ("brier", brier), ("log_loss", log_loss())]
        }
        Kind::Classes(_) => {
            let brier = mean(&|(label, p)| {
                p.iter().enumerate().map(|(class, p)| (p - f32::from(class == label.class())).powi(2)).sum()
            });
            vec![("accuracy", accuracy()), ("brier", brier), ("log_loss", log_loss())]
        }
        Kind::Number => {
            let error = mean(&|(label, value)| (value[0] - label.value).powi(2));
            let spread = stats::deviation(scored.iter().map(|one| one.0.value));
            vec![("r_squared", 1.0 - error / f64::from(spread).powi(2)), ("rmse", error.sqrt())]
        }
        Kind::Survival => vec![("concordance", concordance(scored))],
    };
    figures.into_iter().map(|(name, value)| (name.to_owned(), value.is_finite().then_some(value))).collect()
}

/// Whether a metric is an error, of which less is better.
pub fn is_error(metric: &str) -> bool {
    matches!(metric, "brier" | "log_loss" | "rmse")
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

fn auroc(scored: &[Scored]) -> f64 {
    let ranks = stats::ranks(&scored.iter().map(|(_, p)| p[1]).collect_vec());
    let positive = scored
        .iter()
        .zip(ranks)
        .filter(|((label, _), _)| label.class() == 1)
        .map(|(_, rank)| f64::from(rank))
        .collect_vec();
    let count = positive.len() as f64;
    (positive.iter().sum::<f64>() - count * (count + 1.0) / 2.0) / (count * (scored.len() as f64 - count))
}

/// Harrell's C: of pairs in which one had the event while the other was still followed, the share
/// in which that one had the higher risk.
fn concordance(scored: &[Scored]) -> f64 {
    let risks = scored.iter().map(|(_, risk)| risk[0]).collect_vec();
    let ranks = stats::ranks(&risks);
    let label = |s: usize| scored[s].0;
    let latest_first = (0..scored.len())
        .sorted_by(|&a, &b| label(b).value.total_cmp(&label(a).value).then(label(a).event.cmp(&label(b).event)))
        .collect_vec();
    let mut outlasting = FenwickTree::new(scored.len());
    let mut agreeing = 0.0;
    let mut pairs = 0.0;
    for tied in latest_first.chunk_by(|&a, &b| label(a) == label(b)) {
        for &s in tied.iter().filter(|&&s| label(s).event) {
            let rank = ranks[s] as usize;
            agreeing += (outlasting.count_up_to(rank.saturating_sub(1)) + outlasting.count_up_to(rank)) / 2.0;
            pairs += outlasting.count_up_to(scored.len());
        }
        tied.iter().for_each(|&s| outlasting.insert(ranks[s] as usize));
    }
    agreeing / pairs
}

/// Counts ranks, which start at 1, in logarithmic time.
struct FenwickTree(Vec<u32>);

impl FenwickTree {
    fn new(highest: usize) -> Self {
        Self(vec![0; highest + 1])
    }

    fn insert(&mut self, mut rank: usize) {
        while (1..self.0.len()).contains(&rank) {
            self.0[rank] += 1;
            rank += 1 << rank.trailing_zeros();
        }
    }

    fn count_up_to(&self, mut rank: usize) -> f64 {
        let mut count = 0;
        while rank > 0 {
            count += self.0[rank];
            rank &= rank - 1;
        }
        count.into()
    }
}

/// A lower bound on the information in nats that the predictions hold about the target: how much
/// they lower the log loss from that of the best constant.
pub fn information(target: &Target, scored: &[Scored]) -> Option<f64> {
    let labels = scored.iter().map(|one| one.0).collect_vec();
    let metrics = measure(target, scored);
    let gain = match target.kind {
        Kind::Classes(_) => {
            let shares = labels
                .iter()
                .counts_by(|label| label.class())
                .into_values()
                .sorted()
                .map(|count| count as f64 / labels.len() as f64);
            shares.map(|share| -share * share.ln()).sum::<f64>() - metrics["log_loss"]?
        }
        Kind::Number => -0.5 * (1.0 - metrics["r_squared"]?).ln(),
        Kind::Survival => {
            let batch =
                super::loss::Batch::new(target, &super::loss::Origin::of(target, &labels), &labels, tch::Device::Cpu);
            let risks = tch::Tensor::from_slice(&scored.iter().map(|one| one.1[0]).collect_vec());
            let loss = |risks: &tch::Tensor| batch.loss(&risks.unsqueeze(1), &risks.ones_like()).double_value(&[]);
            loss(&risks.zeros_like()) - loss(&risks)
        }
    };
    gain.is_finite().then_some(gain.max(0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_count_half_and_censoring_removes_pairs() {
        let label = |value, event| Label { value, event };
        let binary: [Scored; 4] = [
            (label(1.0, true), &[0.1, 0.9]),
            (label(0.0, true), &[0.6, 0.4]),
            (label(1.0, true), &[0.6, 0.4]),
            (label(0.0, true), &[0.9, 0.1]),
        ];
        assert_eq!(auroc(&binary), 3.5 / 4.0);
        // The event at 1 against three others (right, right, tied); the one at 2 against one (wrong).
        let timed: [Scored; 4] = [
            (label(1.0, true), &[3.0]),
            (label(1.5, false), &[0.0]),
            (label(2.0, true), &[1.0]),
            (label(2.0, false), &[3.0]),
        ];
        assert_eq!(concordance(&timed), 2.5 / 4.0);
    }
}
