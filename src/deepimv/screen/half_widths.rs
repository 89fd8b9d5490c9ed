//! Half the width of each target's conformal interval, by the views that a sample has.

use super::fit::Trial;
use crate::deepimv::conformal::{FEWEST_CASES, Miss, error_bound};
use crate::deepimv::table::ViewTable;
use crate::numeric::Matrix;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// Each list follows the targets, and has NaN where a target has too few errors to tell.
#[derive(Clone, Serialize, Deserialize)]
pub struct HalfWidths {
    /// From all samples, cut down to one view.
    alone: Vec<Vec<f32>>,
    /// From the samples that have exactly 2, 3, ... views.
    by_count: Vec<Vec<f32>>,
}

impl HalfWidths {
    pub fn new(trials: &[&Trial], responses: &Matrix, subjects: &[usize], tables: &[ViewTable]) -> Self {
        let of_all = absolute_errors(trials, responses, |trial| &trial.values, |_| true);
        let mut alone = Vec::new();
        for (view, table) in tables.iter().enumerate() {
            let of_alike = absolute_errors(trials, responses, |trial| &trial.alone[view], |s| table.has(s));
            alone.push(error_bounds(&of_alike, &of_all, subjects));
        }
        let views_of = |s: usize| tables.iter().filter(|table| table.has(s)).count();
        let mut by_count = Vec::new();
        for count in 2..=tables.len() {
            let of_alike = absolute_errors(trials, responses, |trial| &trial.values, |s| views_of(s) == count);
            by_count.push(error_bounds(&of_alike, &of_all, subjects));
        }
        Self { alone, by_count }
    }

    /// For a sample with these views.
    pub fn of(&self, views: &[usize]) -> &[f32] {
        match views {
            [only] => &self.alone[*only],
            several => &self.by_count[several.len() - 2],
        }
    }
}

struct Errors {
    samples: Vec<usize>,
    /// Those samples by targets; NaN where the response is missing.
    values: Matrix,
}

fn absolute_errors(
    trials: &[&Trial],
    responses: &Matrix,
    predicted: impl Fn(&Trial) -> &Matrix,
    is_wanted: impl Fn(usize) -> bool,
) -> Errors {
    let mut errors = Vec::new();
    let mut samples = Vec::new();
    for trial in trials {
        for (&sample, values) in trial.samples.iter().zip(predicted(trial).rows()) {
            if is_wanted(sample) {
                let observed = responses.row(sample);
                errors.extend(values.iter().zip(observed).map(|(value, observed)| (value - observed).abs()));
                samples.push(sample);
            }
        }
    }
    Errors { values: Matrix::new(samples.len(), responses.width(), errors), samples }
}

/// For each target: from the errors of samples that are alike, or where those are few, of all.
fn error_bounds(of_alike: &Errors, of_all: &Errors, subjects: &[usize]) -> Vec<f32> {
    let known = |errors: &Errors, target: usize| {
        let all = errors.values.column(target).zip(&errors.samples);
        all.filter(|(error, _)| !error.is_nan()).map(|(error, &s)| Miss { error, subject: subjects[s] }).collect_vec()
    };
    let bound = |target: usize| {
        let mut misses = known(of_alike, target);
        if misses.iter().unique_by(|miss| miss.subject).take(FEWEST_CASES).count() < FEWEST_CASES {
            misses = known(of_all, target);
        }
        error_bound(misses).unwrap_or(f32::NAN)
    };
    (0..of_all.values.width()).map(bound).collect()
}
