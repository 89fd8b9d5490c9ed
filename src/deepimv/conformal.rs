//! Bounds that hold the truth for nine samples in ten, by conformal prediction (Vovk, Gammerman and Shafer 2005).
//!
//! The errors on samples that a model was not fitted to say how far a bound must reach. Errors grow
//! as views are missing, so those samples are first cut down: to the same view for a sample with
//! one, and else to as many views as it has.

use super::survival::{BaselineHazard, kaplan_meier};
use super::{Estimate, Kind, Label, Target};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub const COVERAGE: f64 = 0.9;
/// Fewer errors than this give too rough a quantile, and those of all samples are used instead.
pub const FEWEST_CASES: usize = 20;

/// A labelled sample, as predicted by a model that was not fitted to it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Case {
    pub label: Label,
    pub fold: usize,
    /// From each view alone, where the sample has it.
    pub alone: Vec<Option<Vec<f32>>>,
    /// From 1, 2, ... of its views, up to all that it has.
    pub by_count: Vec<Vec<f32>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Bounds {
    /// The classes that cannot be ruled out, likeliest first.
    pub classes: Vec<usize>,
    /// Of a number, or of the time of the event.
    pub low: Option<f32>,
    pub high: Option<f32>,
    /// The chance of being free of the event at each of the chosen times.
    pub survival: Vec<Option<f32>>,
}

impl Bounds {
    /// `None` without bounds, and for times, which censoring hides.
    pub fn hold(&self, label: Label) -> Option<bool> {
        match self.low.zip(self.high) {
            Some((low, high)) => Some((low..=high).contains(&label.value)),
            None => (!self.classes.is_empty()).then(|| self.classes.contains(&label.class())),
        }
    }
}

/// The error that a further sample stays within, with the chance [`COVERAGE`]. `None` where there are too few to say.
pub fn error_bound(errors: impl Iterator<Item = f32>) -> Option<f32> {
    let mut errors = errors.collect_vec();
    let rank = (COVERAGE * (errors.len() + 1) as f64).ceil() as usize;
    (rank <= errors.len()).then(|| *errors.select_nth_unstable_by(rank - 1, f32::total_cmp).1)
}

/// How to bound the samples that have certain views.
enum Rule {
    Classes {
        least_probability: f32,
    },
    Number {
        half_width: Option<f32>,
    },
    /// The bound is the time at which a sample's cumulative hazard reaches `limit`.
    Survival {
        hazard: BaselineHazard,
        limit: f32,
    },
}

impl Rule {
    fn new(target: &Target, labels: &[Label], predicted: &[&[f32]]) -> Self {
        let cases = labels.iter().zip(predicted);
        match target.kind {
            Kind::Classes(_) => {
                let bound = error_bound(cases.map(|(label, probabilities)| -probabilities[label.class()]));
                Self::Classes { least_probability: bound.map_or(0.0, |bound| -bound) }
            }
            Kind::Number => {
                Self::Number { half_width: error_bound(cases.map(|(label, value)| (value[0] - label.value).abs())) }
            }
            Kind::Survival => {
                let hazard = BaselineHazard::new(labels, &predicted.iter().map(|risk| risk[0]).collect_vec());
                // Cox-Snell residuals are censored as the times are, so Kaplan-Meier gives their quantile.
                let residuals =
                    cases.map(|(label, risk)| Label { value: hazard.cumulative(label.value, risk[0]), ..*label });
                let curve = kaplan_meier(&residuals.collect_vec());
                let crossing = curve.iter().find(|step| f64::from(step.survival) < COVERAGE).or(curve.last());
                Self::Survival { limit: crossing.map_or(0.0, |step| step.time), hazard }
            }
        }
    }

    fn bounds(&self, values: &[f32], times: &[f64]) -> Bounds {
        match self {
            Self::Classes { least_probability } => {
                let mut classes = (0..values.len()).sorted_by(|&a, &b| values[b].total_cmp(&values[a])).collect_vec();
                // An empty set would help nobody, so the likeliest class always stays.
                classes.truncate(values.iter().filter(|&p| p >= least_probability).count().max(1));
                Bounds { classes, ..Bounds::default() }
            }
            Self::Number { half_width } => Bounds {
                low: half_width.map(|reach| values[0] - reach),
                high: half_width.map(|reach| values[0] + reach),
                ..Bounds::default()
            },
            Self::Survival { hazard, limit } => Bounds {
                low: hazard.time_of(*limit, values[0]),
                survival: times.iter().map(|&time| hazard.survival(time as f32, values[0])).collect(),
                ..Bounds::default()
            },
        }
    }
}

pub struct Rules {
    alone: Vec<Rule>,
    by_count: Vec<Rule>,
}

impl Rules {
    /// `None` without cases.
    pub fn new(target: &Target, cases: &[&Case]) -> Option<Self> {
        let views = 0..cases.first()?.alone.len();
        let rule = |cut_down: &dyn Fn(&Case) -> Option<&Vec<f32>>| {
            let mut usable = cases.iter().filter_map(|case| Some((case.label, cut_down(case)?))).collect_vec();
            if usable.len() < FEWEST_CASES {
                usable = cases
                    .iter()
                    .filter_map(|case| Some((case.label, cut_down(case).or(case.by_count.last())?)))
                    .collect();
            }
            let (labels, predicted): (Vec<_>, Vec<_>) =
                usable.into_iter().map(|(label, values)| (label, &values[..])).unzip();
            Rule::new(target, &labels, &predicted)
        };
        Some(Self {
            alone: views.clone().map(|v| rule(&|case| case.alone[v].as_ref())).collect(),
            by_count: views.map(|more| rule(&|case| case.by_count.get(more))).collect(),
        })
    }

    pub fn bounds(&self, estimate: &Estimate, times: &[f64]) -> Bounds {
        let rule = match &estimate.views()[..] {
            [only] => &self.alone[*only],
            views => &self.by_count[views.len() - 1],
        };
        rule.bounds(&estimate.values, times)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bound_counts_the_new_sample_among_the_errors() {
        let bound = |count: u8| error_bound((1..=count).rev().map(f32::from));
        assert_eq!([bound(8), bound(9), bound(100)], [None, Some(9.0), Some(91.0)]);
    }
}
