//! Bounds that hold the truth for nine samples in ten, by conformal prediction (Vovk, Gammerman and Shafer 2005).
//!
//! The errors on samples that a model was not fitted to say how wide a bound must be. Errors grow as
//! views are missing, and samples that lack views are often unlike the others. So a sample is compared
//! with those that have as many views. Where these are few, or where a whole cohort lacks a view, it is
//! compared with all, cut down to its one view or to as many as it has.
//!
//! The errors of one subject are alike, so together they count as one (Lee, Barber and Willett 2023).

use super::logarithm::Logarithm;
use super::survival::{BaselineHazard, kaplan_meier};
use super::{Estimate, Kind, Label, Target};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub const COVERAGE: f64 = 0.9;
/// The errors of fewer subjects than this give too rough a quantile, and a wider choice of samples is used instead.
pub const FEWEST_CASES: usize = 20;
/// Of a sum of fractions, such as three thirds.
const ROUNDING: f64 = 1e-9;

/// A labelled sample, as predicted by a model that was not fitted to it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Case {
    pub label: Label,
    pub fold: usize,
    /// Equal for the cases of one subject. Older runs have none, and each of their cases stands alone.
    #[serde(default)]
    pub subject: Option<usize>,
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
    pub(super) fn undo(&mut self, logarithm: Logarithm) {
        self.low = self.low.map(|low| logarithm.undo(low));
        self.high = self.high.map(|high| logarithm.undo(high));
    }

    /// `None` without bounds, and for times, which censoring hides.
    pub fn hold(&self, label: Label) -> Option<bool> {
        if let (Some(low), Some(high)) = (self.low, self.high) {
            Some((low..=high).contains(&label.value))
        } else if self.classes.is_empty() {
            None
        } else {
            Some(self.classes.contains(&label.class()))
        }
    }
}

/// How far off one held-out prediction was.
#[derive(Clone, Copy)]
pub struct Miss {
    pub error: f32,
    pub subject: usize,
}

/// The error that a sample of a further subject stays within, with the chance [`COVERAGE`]. `None` where there are
/// too few subjects to say.
pub fn error_bound(mut misses: Vec<Miss>) -> Option<f32> {
    let mut sizes = vec![0u32; misses.iter().map(|miss| miss.subject).max()? + 1];
    for miss in &misses {
        sizes[miss.subject] += 1;
    }
    let subjects = sizes.iter().filter(|&&size| size > 0).count();
    let needed = COVERAGE * (subjects + 1) as f64 - ROUNDING;
    misses.sort_unstable_by(|a, b| a.error.total_cmp(&b.error));
    let mut covered = 0.0;
    for miss in misses {
        covered += f64::from(sizes[miss.subject]).recip();
        if covered >= needed {
            return Some(miss.error);
        }
    }
    None
}

/// The subject of each case.
fn subjects<'a>(cases: impl Iterator<Item = &'a Case>) -> impl Iterator<Item = usize> {
    cases.enumerate().map(|(place, case)| case.subject.unwrap_or(place))
}

fn are_enough<'a>(cases: impl Iterator<Item = &'a Case>) -> bool {
    subjects(cases).unique().count() >= FEWEST_CASES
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
    /// From the cases that have a prediction.
    fn learn(target: &Target, cases: &[&Case], predicted: impl Fn(&Case) -> Option<&Vec<f32>>) -> Self {
        let (cases, values): (Vec<&Case>, Vec<&[f32]>) =
            cases.iter().filter_map(|&case| Some((case, predicted(case)?.as_slice()))).unzip();
        let labels = cases.iter().map(|case| case.label).collect_vec();
        Self::new(target, &labels, &subjects(cases.into_iter()).collect_vec(), &values)
    }

    /// Where too few cases have that prediction, the others add theirs from all their views.
    fn learn_topped_up(target: &Target, cases: &[&Case], predicted: impl Fn(&Case) -> Option<&Vec<f32>>) -> Self {
        if are_enough(cases.iter().copied().filter(|case| predicted(case).is_some())) {
            Self::learn(target, cases, predicted)
        } else {
            Self::learn(target, cases, |case| predicted(case).or(case.with_all_views()))
        }
    }

    fn new(target: &Target, labels: &[Label], subjects: &[usize], predicted: &[&[f32]]) -> Self {
        let cases = labels.iter().zip(predicted);
        let bound = |error: fn(&Label, &[f32]) -> f32| {
            let errors = cases.clone().map(|(label, values)| error(label, values));
            error_bound(errors.zip(subjects).map(|(error, &subject)| Miss { error, subject }).collect())
        };
        match target.kind {
            Kind::Classes(_) => {
                let bound = bound(|label, probabilities| -probabilities[label.class()]);
                Self::Classes { least_probability: bound.map_or(0.0, |bound| -bound) }
            }
            Kind::Number => Self::Number { half_width: bound(|label, value| (value[0] - label.value).abs()) },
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
                low: half_width.map(|half_width| values[0] - half_width),
                high: half_width.map(|half_width| values[0] + half_width),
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

impl Rules {
    /// `None` without cases. `has_every_view` is about the cohort that is to be bounded, taken as a whole.
    pub fn new(target: &Target, cases: &[&Case], has_every_view: bool) -> Option<Self> {
        let views = cases.first()?.alone.len();
        let mut alike = Vec::new();
        let mut by_count = Vec::new();
        for count in 1..=views {
            let with_exactly = cases.iter().copied().filter(|case| case.by_count.len() == count).collect_vec();
            let are_usable = has_every_view && are_enough(with_exactly.iter().copied());
            alike.push(are_usable.then(|| Rule::learn(target, &with_exactly, Case::with_all_views)));
            by_count.push(Rule::learn_topped_up(target, cases, |case| case.by_count.get(count - 1)));
        }
        let of_view = |view: usize| Rule::learn_topped_up(target, cases, |case| case.alone[view].as_ref());
        Some(Self { alike, alone: (0..views).map(of_view).collect(), by_count })
    }

    pub fn bounds(&self, estimate: &Estimate, times: &[f64]) -> Bounds {
        let views = estimate.views();
        let cut_down = match views[..] {
            [only] => &self.alone[only],
            _ => &self.by_count[views.len() - 1],
        };
        let rule = self.alike[views.len() - 1].as_ref().unwrap_or(cut_down);
        let mut bounds = rule.bounds(&estimate.values);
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
    fn the_bound_counts_the_new_subject_among_the_others() {
        // However often each subject is measured.
        for repeats in [1, 3] {
            let bound = |subjects: u8| {
                let misses = (1..=subjects).rev().map(|k| Miss { error: k.into(), subject: k.into() });
                error_bound(misses.flat_map(|miss| vec![miss; repeats]).collect())
            };
            assert_eq!([bound(8), bound(9), bound(100)], [None, Some(9.0), Some(91.0)]);
        }
    }
}
