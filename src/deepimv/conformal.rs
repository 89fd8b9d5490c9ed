//! Bounds that hold the truth for nine samples in ten, by conformal prediction (Vovk, Gammerman and Shafer 2005).
//!
//! The errors on samples that a model was not fitted to say how far a bound must reach. Errors grow as
//! views are missing, and samples that lack views are often unlike the others. So a sample is compared
//! with those that have as many views. Where these are few, or where a whole cohort lacks a view, it is
//! compared with all, cut down to its one view or to as many as it has.

use super::survival::{BaselineHazard, kaplan_meier};
use super::{Estimate, Kind, Label, Target};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub const COVERAGE: f64 = 0.9;
/// Fewer errors than this give too rough a quantile, and a wider choice of samples is used instead.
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

impl Case {
    fn with_all_views(&self) -> Option<&Vec<f32>> {
        self.by_count.last()
    }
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

    fn bounds(&self, values: &[f32]) -> Bounds {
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
            Self::Survival { hazard, limit } => Bounds { low: hazard.time_of(*limit, values[0]), ..Bounds::default() },
        }
    }
}

pub struct Rules {
    /// From the cases that have exactly 1, 2, ... views, where there are enough.
    alike: Vec<Option<Rule>>,
    /// From the cases cut down to one view.
    alone: Vec<Rule>,
    /// From the cases cut down to 1, 2, ... views.
    by_count: Vec<Rule>,
}

/// A case's prediction from certain views, if it has those.
type Predicted<'a> = &'a dyn Fn(&Case) -> Option<&Vec<f32>>;

impl Rules {
    /// `None` without cases. `has_every_view` is about the cohort that is to be bounded, taken as a whole.
    pub fn new(target: &Target, cases: &[&Case], has_every_view: bool) -> Option<Self> {
        let views = 0..cases.first()?.alone.len();
        let are_enough = |predicted: Predicted| cases.iter().filter_map(|case| predicted(case)).count() >= FEWEST_CASES;
        let rule = |predicted: Predicted| {
            let usable = cases.iter().filter_map(|case| Some((case.label, &predicted(case)?[..])));
            let (labels, values): (Vec<_>, Vec<_>) = usable.unzip();
            Rule::new(target, &labels, &values)
        };
        let if_enough = |predicted: Predicted| (has_every_view && are_enough(predicted)).then(|| rule(predicted));
        let topped_up = |predicted: Predicted| match are_enough(predicted) {
            true => rule(predicted),
            false => rule(&|case| predicted(case).or(case.with_all_views())),
        };
        let alike = |more: usize| if_enough(&|case| case.with_all_views().filter(|_| case.by_count.len() == more + 1));
        Some(Self {
            alike: views.clone().map(alike).collect(),
            alone: views.clone().map(|v| topped_up(&|case| case.alone[v].as_ref())).collect(),
            by_count: views.map(|more| topped_up(&|case| case.by_count.get(more))).collect(),
        })
    }

    pub fn bounds(&self, estimate: &Estimate, times: &[f64]) -> Bounds {
        let views = estimate.views();
        let more = views.len() - 1;
        let cut_down = if more == 0 { &self.alone[views[0]] } else { &self.by_count[more] };
        let mut bounds = self.alike[more].as_ref().unwrap_or(cut_down).bounds(&estimate.values);
        // A whole curve needs more samples than one quantile does.
        if let Rule::Survival { hazard, .. } = cut_down {
            bounds.survival = times.iter().map(|&time| hazard.survival(time as f32, estimate.values[0])).collect();
        }
        bounds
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
